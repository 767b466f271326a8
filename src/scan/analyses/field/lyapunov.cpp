// A field's leading Lyapunov exponents.
#include "kernels/analyses/field/lyapunov.hpp"

#include <algorithm>

#include "scan/analyses/shared.hpp"

namespace dynscan {
namespace {

// Also within the means that the equations use.
bool jumps_with_field(const System& system) {
  const Field& field = system.field();
  Nodes terms = system.equations;
  for (const std::size_t index : leaves_of(field, system.graph, system.equations)) {
    if (field.leaves[index].kind == dyn::leaf_mean)
      terms.push_back(field.mean_terms[field.leaves[index].index]);
  }
  const std::vector<std::size_t> read = leaves_of(field, system.graph, jumps_in(system.graph, terms));
  return std::any_of(read.begin(), read.end(),
                     [&](std::size_t index) { return field.leaves[index].kind == dyn::leaf_value; });
}

// All but those that a boundary holds.
u64 count_free_values(const System& system) {
  u64 total = 0;
  for (std::size_t variable = 0; variable < system.dimension(); ++variable) {
    u64 sites = 1;
    for (const Field::Axis& axis : system.field().axes) {
      const auto holds = [&](const Field::End& end) { return !end.held.empty() && end.held[variable]; };
      sites *= static_cast<u64>(axis.sites - std::count_if(axis.ends.begin(), axis.ends.end(), holds));
    }
    total += sites;
  }
  return total;
}

}  // namespace

void plan_field_lyapunov(Setting& options, Planner& planner) {
  constexpr u64 most_exponents = 256;
  System& system = planner.scan.system;
  Field& field = system.field();
  options.as_map({"exponents", "every", "base", "error", "kaplan_yorke", "transient"});
  if (field.agents) options.fail("a lattice with agents has no Lyapunov exponents, as their moves are jumps");
  if (field.cells != Field::Cells::real || field.block_passes != 0)
    options.fail("Lyapunov exponents need real cells, and no block rule");
  if (field.continuous && jumps_with_field(system)) {
    options.fail(std::string(field.network ? "the network's" : "the PDE's") +
                 " right-hand side may jump with the field, and its exponents would then be wrong; write it "
                 "with abs, min, max or tanh");
  }
  const u64 free_values = count_free_values(system);
  field.vectors = options.get("exponents", "1").count(1, std::min(free_values, most_exponents));

  KernelPart part{.type = "FieldLyapunov", .header = "field/lyapunov.hpp"};
  planner.set_begin(part, options);
  // A stable step of RK4 shrinks no direction much, while a map's can.
  double every = field.continuous ? (planner.scan.single_precision ? 8 : 16) : field.vectors == 1 ? 4 : 1;
  if (field.continuous && field.vectors == 1) every *= 4;
  Setting* own = options.find("every");
  part.settings.set(dyn::FieldLyapunovKeys::longest_round, static_cast<u64>(every));
  part.settings.set(dyn::FieldLyapunovKeys::round_time, own != nullptr ? own->positive_number() : 0.0);
  part.settings.set(dyn::FieldLyapunovKeys::has_round_time, own != nullptr);

  part.settings.set(dyn::FieldLyapunovKeys::whole_spectrum, field.vectors == free_values);
  part.settings.set(dyn::FieldLyapunovKeys::last_from_volume, false);
  plan_exponents(options, field.vectors, part, planner);
  planner.scan.plan.parts.push_back(part);
}

}  // namespace dynscan
