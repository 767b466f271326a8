#include "kernels/analyses/winding.hpp"

#include <fmt/core.h>

#include "scan/analyses/shared.hpp"

namespace dynscan {
namespace {

// The variable, the size of its turn, and for a map its next value before that wraps.
Nodes angle_terms(const Setting& of, System& system) {
  Graph& graph = system.graph;
  const std::size_t variable = of.choice(system.variables);
  const Node angle = graph.leaf(Op::state, static_cast<int>(variable));
  Node full = system.circumferences[variable];
  Node next = system.is<Ode>() ? angle : system.equations[variable];
  // Both `periodic` and the equation itself may wrap it.
  for (; graph[next].op == Op::mod; next = graph[next].operands[0]) {
    const Node modulus = graph[next].operands[1];
    if ((graph[modulus].depends & on_orbit) != 0 || (full != no_node && modulus != full)) break;
    full = modulus;
  }
  if (full == no_node) {
    of.fail(
        fmt::format("{0} is no angle, so it has no turns; give its period, as in system.periodic: {{{0}: "
                    "2*pi}}, or use around: [x, y]",
                    of.text.value));
  }
  if (system.source && !system.is<Ode>()) {
    of.fail(
        "a system file does not tell how far an angle went before it wrapped; write the map as "
        "equations, or use `around`");
  }
  return {angle, full, next};
}

Nodes plane_terms(Setting& around, Planner& planner) {
  System& system = planner.scan.system;
  if (around.as_list("[x, y]").items.size() != 2)
    around.fail(around.title() + " must be the two coordinates of a plane, as in [x, y] or [x - 1, y]");
  Nodes terms;
  for (Setting& item : around.items) {
    terms.push_back(system.is<Ode>()
                        ? read_flow_term(item.expression(), item.title(), system.graph, planner.scope)
                        : planner.scope.real(item.expression(), item.title()));
  }
  if (terms[0] == terms[1] || (system.graph.depends(terms) & on_orbit) == 0)
    around.fail(around.title() + " cannot go round; it needs two different terms of the variables");
  return terms;
}

// In turns. A map's angle need come back less closely than its state must for a period, since a weakly
// locked orbit converges slowly; in single precision more closely, or chance returns would count.
double read_lap_tolerance(Setting& options, const Scan& scan) {
  const PeriodTolerance tolerance = read_period_tolerance(options, scan);
  if (tolerance.value >= 0.5)
    options.find("tolerance")->fail("the tolerance is in turns, and must be below 0.5");
  if (!tolerance.relative || scan.system.is<Ode>()) return tolerance.value;
  return scan.single_precision ? 1e-5 : 1e-7;
}

}  // namespace

void plan_winding(Setting& options, Planner& planner) {
  using Keys = dyn::WindingKeys;
  Scan& scan = planner.scan;
  System& system = scan.system;
  const bool flow = system.is<Ode>();
  options.as_map({"of", "around", "max", "tolerance", "transient"});
  Setting* around = options.find("around");
  if ((around != nullptr) == (options.find("of") != nullptr))
    options.fail("winding is either {of: theta}, for an angle, or {around: [x, y]}, for a point in a plane");

  KernelPart part{.type = flow ? "FlowWinding" : "Winding",
                  .header = "winding.hpp",
                  .cost = around != nullptr ? 60 : 12,
                  .registers = 4};
  planner.set_begin(part, options);
  KernelSettings& settings = part.settings;
  settings.set(Keys::around, around != nullptr);
  settings.set(Keys::angle,
               around != nullptr ? plane_terms(*around, planner) : angle_terms(*options.find("of"), system));
  const bool long_steps = flow && around != nullptr && system.ode().adaptive;
  settings.set(Keys::pieces, !long_steps ? 1 : system.ode().has_short_steps() ? 2 : 8);
  settings.set(Keys::longest_lap, static_cast<double>(options.get("max", "64").count(1, longest_sequence)));
  settings.set(Keys::tolerance, read_lap_tolerance(options, scan));
  settings.set(Keys::winding_result,
               planner.add_result({"winding",
                                   "turns per step or unit time",
                                   {.long_name = "winding number", .ancillary = "winding_p winding_q"},
                                   scan.real_type()}));
  settings.set(Keys::winding_p_result, planner.add_result({"winding_p",
                                                           "the turns in a lap, where the winding is locked",
                                                           {"turns in a lap", "numerator aside"},
                                                           ValueType::i32}));
  settings.set(Keys::winding_q_result,
               planner.add_result({"winding_q",
                                   "the steps or section points in a lap; 0 where the winding is not locked",
                                   {"length of a lap", "counts denominator aside", {{0, "not_locked"}}},
                                   ValueType::i32}));
  scan.plan.parts.push_back(part);
}

}  // namespace dynscan
