// Probes and integrals of a PDE's last field.
#include <fmt/core.h>

#include <cmath>

#include "kernels/analyses/field/integrals.hpp"
#include "kernels/analyses/field/probes.hpp"
#include "model/elements/elements.hpp"
#include "scan/analyses/shared.hpp"

namespace dynscan {
namespace {

constexpr std::size_t most_probes = 1000;
constexpr std::size_t most_integrals = 32;

// How far outside a probe may lie, as a share of a cell. A mesh's flat sides cut off the curve that they
// stand for.
constexpr double margin_of_box = 1e-9;
constexpr double margin_of_mesh = 0.1;

KernelPart last_field_part(std::string type, std::string header, const Setting& options, Planner& planner) {
  System& system = planner.scan.system;
  if (!system.is<Pde>() || system.field().network)
    options.fail_at_key(options.key.value +
                        " is only for PDEs, which have a domain; use last_states or statistics");
  return {.type = std::move(type), .header = std::move(header), .after = system.graph.number(0)};
}

// A coordinate of a box, and what a probe's position along it is told to the kernel in.
struct Extent {
  std::string name;
  Node origin, length;
  Node spacing = no_node;
};

std::vector<Extent> extents_of(System& system) {
  std::vector<Extent> extents;
  if (const Elements* elements = system.elements()) {
    for (int i = 0; i < elements->dimension; ++i)
      extents.push_back({elements->coordinates[i], elements->origins[i], elements->lengths[i]});
    return extents;
  }
  const Field& field = system.field();
  for (int i = field.first_axis(); i < 3; ++i) {
    const Field::Axis& axis = field.axes[i];
    extents.push_back({axis.name, axis.from, system.graph.subtract(axis.to, axis.from), axis.spacing});
  }
  return extents;
}

bool has_mesh_file(const System& system) {
  return system.elements() != nullptr && !system.elements()->is_box;
}

// One that depends on the point is left to the kernel.
void refuse_outside(const Setting& probe, const Nodes& position, const std::vector<Extent>& extents,
                    const System& system) {
  const Graph& g = system.graph;
  std::vector<double> known;
  for (std::size_t i = 0; i < position.size(); ++i) {
    const auto value = g.fixed_value(position[i]);
    const auto origin = g.fixed_value(extents[i].origin), length = g.fixed_value(extents[i].length);
    if (!value) continue;
    if (!std::isfinite(*value)) probe.fail("a probe's position must be finite; check for a division by zero");
    known.push_back(*value);
    if (has_mesh_file(system) || !origin || !length ||
        std::abs((*value - *origin) / *length - 0.5) <= 0.5 + 1e-14)
      continue;
    probe.fail(fmt::format("the probe at {} = {} lies outside the domain, which reaches from {} to {}",
                           extents[i].name, *value, *origin, *origin + *length));
  }
  if (!has_mesh_file(system) || known.size() < position.size()) return;
  const double margin = system.elements()->curved ? 0.5 : margin_of_mesh;
  if (depth_in(system.elements()->domain()->mesh, known) < -margin)
    probe.fail("the probe lies outside the mesh");
}

// With finite differences, that of a site at an end is halved.
Node volume_of_site(System& system) {
  Field& field = system.field();
  Graph& g = system.graph;
  Node volume = g.number(1);
  for (int i = field.first_axis(); i < 3; ++i) {
    const Field::Axis& axis = field.axes[i];
    volume = g.multiply(volume, axis.spacing);
    if (axis.edge == dyn::edge_periodic) continue;
    // Reading the boundary has made this leaf, unless nothing there needed it.
    const Leaf wanted{dyn::leaf_coordinate, i};
    auto leaf = std::ranges::find(field.leaves, wanted);
    if (leaf == field.leaves.end()) leaf = field.leaves.insert(leaf, wanted);
    const Node index = g.leaf(Op::state, static_cast<int>(leaf - field.leaves.begin()));
    const Node is_first = g.compare(Op::equal, index, g.number(0));
    const Node at_end =
        g.combine(Op::either, is_first, g.compare(Op::equal, index, g.number(axis.sites - 1)));
    volume = g.select(at_end, g.multiply(g.number(0.5), volume), volume);
  }
  return volume;
}

}  // namespace

void plan_field_probes(Setting& options, Planner& planner) {
  KernelPart part = last_field_part("FieldProbes", "field/probes.hpp", options, planner);
  System& system = planner.scan.system;
  Graph& g = system.graph;
  const std::vector<Extent> extents = extents_of(system);
  const std::string example = "[[" + join(Names(extents.size(), "0.5")) + "]]";
  Setting& at = options.as_map({"at"}).require("at", example).as_list(example);
  if (at.items.empty() || at.items.size() > most_probes)
    at.fail(fmt::format("{} takes 1 to {} positions, as in {}", at.title(), grouped(most_probes), example));
  Nodes positions;
  for (Setting& probe : at.items) {
    Nodes position;
    const auto read = [&](Setting& value) {
      position.push_back(planner.scope.fixed(value.expression(), at.title()));
    };
    if (probe.kind == Setting::Kind::scalar) read(probe);
    if (probe.kind == Setting::Kind::list) std::ranges::for_each(probe.items, read);
    if (position.size() != extents.size())
      probe.fail(
          fmt::format("each probe needs {}, as in at: {}", counted(extents.size(), "coordinate"), example));
    refuse_outside(probe, position, extents, system);
    for (std::size_t i = 0; i < position.size(); ++i) {
      // A node of its own keeps the kernel's text the same where two numbers happen to be equal.
      const Node own = g.parameter(position[i]);
      const Extent& extent = extents[i];
      positions.push_back(
          extent.spacing == no_node ? own : g.divide(g.subtract(own, extent.origin), extent.spacing));
    }
  }
  part.settings.set(dyn::FieldProbeKeys::probes, at.items.size());
  part.settings.set(dyn::FieldProbeKeys::coordinates, extents.size());
  part.settings.set(dyn::FieldProbeKeys::positions, positions);
  part.settings.set(dyn::FieldProbeKeys::margin, has_mesh_file(system) ? margin_of_mesh : margin_of_box);
  part.settings.set(
      dyn::FieldProbeKeys::probes_result,
      planner.add_result({"probes",
                          "the last field at chosen positions; NaN outside the domain",
                          {"probe"},
                          planner.scan.real_type(),
                          {{.name = "probe", .size = at.items.size()}, planner.variable_dimension()}}));
  planner.scan.plan.parts.push_back(part);
}

void plan_field_integrals(Setting& options, Planner& planner) {
  KernelPart part = last_field_part("FieldIntegrals", "field/integrals.hpp", options, planner);
  System& system = planner.scan.system;
  const std::string example = "{mass: u, energy: u^2}";
  if (options.as_open_map(example, true).items.empty() || options.items.size() > most_integrals)
    options.fail(fmt::format("integrals takes 1 to {} named terms, as in {}", most_integrals, example));
  Names names;
  Nodes integrands;
  for (Setting& entry : options.items) {
    if (!is_name(entry.key.value)) entry.fail_at_key("an integral's name has letters, digits and '_'");
    names.push_back(entry.key.value);
    integrands.push_back(read_flow_term(entry.expression(), entry.title(), system.graph, planner.scope));
  }
  if (system.elements() == nullptr) {
    const Node volume = volume_of_site(system);
    for (Node& term : integrands) term = system.graph.multiply(term, volume);
  }
  part.settings.set(dyn::FieldIntegralKeys::integrals, names.size());
  part.settings.set(dyn::FieldIntegralKeys::integrands, integrands);
  part.settings.set(dyn::FieldIntegralKeys::integrand_means,
                    means_of(system.field(), system.graph, integrands));
  part.settings.set(
      dyn::FieldIntegralKeys::integrals_result,
      planner.add_result(
          {"integrals",
           "integrals over the domain, in the last field",
           {"integral"},
           planner.scan.real_type(),
           {{.name = "integral", .size = names.size(), .role = "component", .labels = names}}}));
  planner.scan.plan.parts.push_back(part);
}

}  // namespace dynscan
