#include "kinds/field_stepper.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "kernels/field/base.hpp"
#include "model/derivative.hpp"

namespace dynscan {
namespace {

void plan_leaves(Scan& scan) {
  const System& system = scan.system;
  const Field& field = system.field();
  KernelSettings& settings = scan.plan.stepper;
  Integers kinds, indices, offsets;
  for (const Leaf& leaf : field.leaves) {
    kinds.push_back(leaf.kind);
    indices.push_back(leaf.index);
    offsets.insert(offsets.end(), leaf.offset.begin(), leaf.offset.end());
  }
  settings.set(dyn::FieldKeys::leaves, field.leaves.size());
  settings.set(dyn::FieldKeys::leaf_kind, kinds);
  settings.set(dyn::FieldKeys::leaf_index, indices);
  settings.set(dyn::FieldKeys::leaf_offset, offsets);
  Integers in_step(field.leaves.size()), reach(3);
  for (const std::size_t index : leaves_of(field, system.graph, system.equations)) {
    const Leaf& leaf = field.leaves[index];
    in_step[index] = 1;
    for (std::size_t axis = 0; axis < 3 && leaf.kind == dyn::leaf_value; ++axis)
      reach[axis] = std::max<std::int64_t>(reach[axis], std::abs(leaf.offset[axis]));
  }
  settings.set(dyn::FieldKeys::leaf_in_step, in_step);
  settings.set(dyn::FieldKeys::reach, reach);

  // An array cannot be empty.
  std::vector<u64> corners, shapes, starts;
  u64 start = 0;
  for (const Axis& axis : scan.axes) start += axis.table.size();
  for (const Pattern& pattern : field.patterns.empty() ? std::vector<Pattern>(1) : field.patterns) {
    corners.insert(corners.end(), pattern.corner.begin(), pattern.corner.end());
    shapes.insert(shapes.end(), pattern.shape.begin(), pattern.shape.end());
    starts.push_back(std::exchange(start, start + pattern.values.size()));
  }
  settings.set(dyn::FieldKeys::pattern_corner, corners);
  settings.set(dyn::FieldKeys::pattern_shape, shapes);
  settings.set(dyn::FieldKeys::pattern_start, starts);
  settings.set(dyn::FieldKeys::order_key, dyn::random_key(scan.seed, dyn::order_place));
}

void plan_functions(Scan& scan) {
  System& system = scan.system;
  const Field& field = system.field();
  Graph& g = system.graph;
  KernelSettings& settings = scan.plan.stepper;
  Integers variables;
  for (const Node term : field.mean_terms) {
    const bool plain =
        g[term].op == Op::state && static_cast<std::size_t>(g[term].index) < system.dimension();
    variables.push_back(plain ? g[term].index : -1);
  }
  variables.push_back(-1);
  settings.set(dyn::FieldKeys::means, field.mean_terms.size());
  settings.set(dyn::FieldKeys::mean_variable, variables);
  settings.set(dyn::FieldKeys::step_means, means_of(field, g, system.equations));
  settings.set(dyn::FieldKeys::observe_means, means_of(field, g, system.observed));
  settings.set(dyn::FieldKeys::block_means, means_of(field, g, field.block_rule));
  const unsigned held_by = g.depends(field.held_state);
  settings.set(dyn::FieldKeys::held_values_move, (held_by & on_time) != 0);
  settings.set(dyn::FieldKeys::held_values_vary, (held_by & (on_time | on_point)) != 0);
  const Times& times = system.times();
  settings.set(dyn::FieldKeys::course, {times.start, times.time, times.dt, times.interval});
  settings.set(dyn::FieldKeys::beyond_edge, field.beyond_edge);
  settings.set(dyn::FieldKeys::is_free, field.is_free);
  settings.set(dyn::FieldKeys::held_state, field.held_state);
  settings.set(dyn::FieldKeys::mean_terms, field.mean_terms);
  settings.set(dyn::FieldKeys::block_rule, field.block_rule);
  if (field.vectors == 0) return;
  Nodes direction;
  for (const Leaf& leaf : field.leaves) {
    direction.push_back(moves(field, leaf) ? g.leaf(Op::tangent, static_cast<int>(direction.size()))
                                           : no_node);
  }
  settings.set(dyn::FieldKeys::tangent, fuse_products(g, derivatives(g, system.equations, direction)));
  if (!field.mean_terms.empty())
    settings.set(dyn::FieldKeys::mean_tangent, derivatives(g, field.mean_terms, direction));
}

}  // namespace

void refuse_section(const OrbitRequest& request) {
  if (request.section != nullptr)
    request.section->fail_at_key("a field has no section; to see it at intervals, set orbit.sample");
}

void plan_field(const Setting& section, bool sliced, Scan& scan) {
  scan.plan.runs_fields = true;
  plan_transients(scan.plan);
  const System& system = scan.system;
  const Field& field = system.field();
  KernelSettings& settings = scan.plan.stepper;
  Integers shape, edges;
  for (const Field::Axis& axis : field.axes) {
    shape.push_back(axis.sites);
    edges.push_back(axis.edge);
  }
  settings.set(dyn::FieldKeys::shape, shape);
  settings.set(dyn::FieldKeys::edge, edges);
  settings.set(dyn::FieldKeys::rank, field.rank);
  settings.set(dyn::FieldKeys::continuous, field.continuous);
  settings.set(dyn::FieldKeys::network, field.network);
  settings.set(dyn::FieldKeys::integer_cells, field.cells == Field::Cells::integer);
  settings.set(dyn::FieldKeys::has_site_rule, field.has_site_rule);
  settings.set(dyn::FieldKeys::has_block_rule, field.block_passes != 0);
  settings.set(dyn::FieldKeys::block_passes, field.block_passes);
  settings.set(dyn::FieldKeys::vectors, field.vectors);
  settings.set(dyn::FieldKeys::has_agents, field.agents != nullptr);

  settings.set(dyn::FieldKeys::sliced, sliced);
  plan_leaves(scan);
  plan_functions(scan);

  const u64 cells = field.padded_sites() / (sliced ? 32 : 1);
  const u64 state = cells * system.dimension() * (1 + field.vectors);
  constexpr u64 most_cells = u64{1} << 30;
  const NetworkNeeds network = field.network ? plan_network(scan) : NetworkNeeds{};
  if (state > most_cells)
    section.fail(fmt::format("the field has {} values with its tangent vectors; it may have {}",
                             grouped(state), grouped(most_cells)));
  const u64 state_bytes = state * (sliced || scan.single_precision ? 4 : 8);
  const u64 buffers = field.continuous ? 4 : 2;
  const u64 gathered_bytes = network.arrays * cells * (scan.single_precision ? 4 : 8);
  scan.plan.field_bytes += (buffers + 2) * state_bytes + gathered_bytes;
  const u64 in_a_pass = plan_team(cells, buffers * state_bytes + gathered_bytes, network.pairs, sliced, scan);
  const u64 sweeps = std::max<u64>(field.block_passes, field.has_site_rule ? 1 : 0);
  const u64 work =
      state * sweeps + network.pairs * (1 + field.vectors) + (field.agents ? plan_agents(scan) : 0);
  settings.set(dyn::FieldKeys::pause_steps,
               std::bit_floor(std::clamp<u64>((u64{1} << 24) / work, in_a_pass, 512)));
}

}  // namespace dynscan
