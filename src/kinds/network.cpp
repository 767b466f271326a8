// What a network's kernel is told beyond that of any field.
#include <algorithm>

#include "kernels/field/network.hpp"
#include "kinds/field_stepper.hpp"
#include "model/data_array.hpp"

namespace dynscan {
namespace {

// Calls visit(node, partner, weight) for the entries that are not 0, each node's in the order of its
// partners.
template <class F>
void each_link(const Coupling& coupling, F&& visit) {
  const DataArray& matrix = *coupling.matrix;
  const bool sparse = matrix.is_sparse();
  for (u64 row = 0; row < matrix.rows; ++row) {
    const u64 first = sparse ? matrix.row_starts[row] : row * matrix.columns;
    const u64 end = sparse ? matrix.row_starts[row + 1] : first + matrix.columns;
    for (u64 place = first; place < end; ++place) {
      const u64 column = sparse ? matrix.entry_columns[place] : place - first;
      const double weight = matrix.values[place];
      if (weight != 0) coupling.transposed ? visit(column, row, weight) : visit(row, column, weight);
    }
  }
}

// As CouplingBlock describes it.
template <class Scalar>
void lay_out(const Coupling& coupling, std::vector<DataBlock>& blocks) {
  constexpr u64 width = dyn::turn_bytes / sizeof(Scalar);
  const u64 nodes = coupling.matrix->rows;
  std::vector<dyn::u32> links(divide_up(nodes, 32) * 32);
  if (coupling.follows_links) each_link(coupling, [&](u64 node, u64, double) { ++links[node]; });
  std::vector<u64> starts{0};
  for (auto first = links.begin(); first != links.end(); first += width)
    starts.push_back(starts.back() +
                     (coupling.follows_links ? *std::max_element(first, first + width) : nodes));

  const u64 places = starts.back() * width;
  Scalar* weights = blocks.emplace_back().fill_with_zeros<Scalar>(places);
  auto* partners = blocks.emplace_back().fill_with_zeros<dyn::u32>(coupling.follows_links ? places : 0);
  std::ranges::copy(starts, blocks.emplace_back().fill_with_zeros<dyn::u32>(starts.size()));
  std::ranges::copy(links, blocks.emplace_back().fill_with_zeros<Scalar>(links.size()));
  std::vector<u64> placed(nodes);
  each_link(coupling, [&](u64 node, u64 partner, double weight) {
    const u64 turn = coupling.follows_links ? placed[node]++ : partner;
    const u64 place = (starts[node / width] + turn) * width + node % width;
    weights[place] = static_cast<Scalar>(weight);
    if (coupling.follows_links) partners[place] = static_cast<dyn::u32>(partner);
  });
}

// A gathered term comes one level after the last of those that it reads. All fixed ones come before any
// other.
Integers levels_of(const Field& field, const Graph& graph) {
  Integers levels(field.gathered.size());
  for (std::size_t i = 0; i < levels.size(); ++i) {
    for (const std::size_t index : leaves_of(field, graph, {field.mean_terms[i]})) {
      const Leaf& read = field.leaves[index];
      if (read.kind == dyn::leaf_mean && field.gathered[read.index].fixed == field.gathered[i].fixed)
        levels[i] = std::max(levels[i], levels[read.index] + 1);
    }
  }
  return levels;
}

// Pairs off the moving values that sums read along links. Each pair takes two more arrays.
Integers twins_of(const Field& field, const Graph& graph, u64& arrays) {
  Integers twins(field.gathered.size(), -1);
  int single = -1;
  for (std::size_t sum = 0; sum < twins.size(); ++sum) {
    if (field.gathered[sum].coupling < 0) continue;
    for (const Node node : graph.needed_by({field.mean_terms[sum]})) {
      if (graph[node].op != Op::state || field.leaves[graph[node].index].kind != dyn::leaf_partner) continue;
      const Leaf& read = field.leaves[field.leaves[graph[node].index].index];
      if (read.kind != dyn::leaf_mean || !moves(field, read) || twins[read.index] >= 0 ||
          read.index == single)
        continue;
      if (single >= 0) {
        twins[single] = static_cast<std::int64_t>(2 * arrays);
        twins[read.index] = twins[single] + 1;
        arrays += 2;
      }
      single = single >= 0 ? -1 : read.index;
    }
  }
  return twins;
}

}  // namespace

NetworkNeeds plan_network(Scan& scan) {
  using Keys = dyn::NetworkKeys;
  const System& system = scan.system;
  const Field& field = system.field();
  KernelSettings& settings = scan.plan.stepper;
  const std::int64_t in_step = means_of(field, system.graph, system.equations);
  NetworkNeeds needs;
  Integers kinds, arrays, couplings;
  std::int64_t fixed = 0;
  std::array<u64, 2> used{};  // the arrays of moving and of fixed terms
  for (const Gathered& how : field.gathered) {
    const std::int64_t bit = std::int64_t{1} << kinds.size();
    fixed |= how.fixed ? bit : 0;
    kinds.push_back(how.kind);
    couplings.push_back(how.coupling);
    arrays.push_back(how.is_for_each_node() ? static_cast<std::int64_t>(used[how.fixed ? 1 : 0]++) : -1);
    if (how.kind != dyn::gathered_sum || how.fixed || (in_step & bit) == 0) continue;
    const DataArray* links = how.coupling < 0 ? nullptr : field.couplings[how.coupling].matrix.get();
    needs.pairs += links == nullptr     ? field.sites() * field.sites()
                   : links->is_sparse() ? links->values.size()
                                        : links->values.size() / 8;
  }
  Integers twins = twins_of(field, system.graph, used[0]);
  needs.arrays = used[1] + used[0] * (1 + field.vectors);
  Integers levels = levels_of(field, system.graph);
  // An array cannot be empty.
  for (Integers* list : {&kinds, &arrays, &couplings, &levels, &twins}) list->push_back(-1);
  settings.set(Keys::gathered_kind, kinds);
  settings.set(Keys::gathered_array, arrays);
  settings.set(Keys::gathered_coupling, couplings);
  settings.set(Keys::gathered_level, levels);
  settings.set(Keys::gathered_twin, twins);
  settings.set(Keys::levels, std::ranges::max(levels) + 1);
  settings.set(Keys::fixed_means, fixed);
  settings.set(Keys::moving_arrays, used[0]);
  settings.set(Keys::fixed_arrays, used[1]);
  settings.set(Keys::couplings, field.couplings.size());
  const auto make = [all = field.couplings, single = scan.single_precision] {
    std::vector<DataBlock> blocks;
    for (const Coupling& coupling : all) (single ? lay_out<float> : lay_out<double>)(coupling, blocks);
    return blocks;
  };
  if (!field.couplings.empty())
    settings.set(Keys::coupling_data, {dyn::blocks_in_coupling * field.couplings.size(), make});
  return needs;
}

}  // namespace dynscan
