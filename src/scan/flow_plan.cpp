#include "scan/flow_plan.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "model/derivative.hpp"
#include "model/magnitudes.hpp"
#include "model/small_values.hpp"

namespace dynscan {
namespace {

// A step ends a hair past an angle's end. Results stay within the range, and the state goes round.
Nodes plan_angles(Scan& scan) {
  System& system = scan.system;
  Graph& g = system.graph;
  const Node zero = g.number(0);
  Nodes wrapped;
  for (std::size_t i = 0; i < system.dimension(); ++i) {
    const Node x = g.leaf(Op::state, static_cast<int>(i));
    const Node full = system.circumferences[i];
    wrapped.push_back(x);
    if (full == no_node) continue;
    const Node almost_full =
        g.multiply(full, g.number(1 - (scan.single_precision ? FLT_EPSILON : DBL_EPSILON)));
    system.observed[i] = g.call(Op::min, g.call(Op::max, x, zero), almost_full);
    // Just below zero, the remainder would round to zero, and the angle would meet the same end again.
    const Node rest = g.call(Op::mod, x, full);
    const Node at_zero = g.compare(Op::equal, rest, zero);
    const Node round = g.select(g.combine(Op::both, at_zero, g.compare(Op::less, x, zero)), full, rest);
    wrapped.back() = g.select(g.compare(Op::equal, x, full), x, round);
  }
  return wrapped;
}

void plan_surfaces(Scan& scan, KernelSettings& settings) {
  System& system = scan.system;
  Graph& g = system.graph;
  const std::size_t dimension = system.dimension();
  Nodes guards;
  KernelSettings::Integers directions;
  KernelSettings::Integers start_sides;
  Nodes reset(dimension, g.number(0));
  for (const Event& event : system.events) {
    const Node number = g.number(static_cast<double>(guards.size()));
    const Node chosen = g.compare(Op::equal, g.leaf(Op::event), number);
    for (std::size_t i = 0; i < dimension; ++i)
      reset[i] = guards.empty() ? event.reset[i] : g.select(chosen, event.reset[i], reset[i]);
    guards.push_back(event.zero);
    directions.push_back(event.direction);
    start_sides.push_back((g[event.zero].depends & on_state) != 0 ? -event.direction : 0);
  }
  // An array cannot be empty.
  directions.push_back(0);
  start_sides.push_back(0);
  guards.insert(guards.end(), system.guards.begin(), system.guards.end());
  settings.set_integer("event_count", system.events.size());
  settings.set_integer("guard_count", guards.size());
  settings.set_integer("mode_count", system.modes.size());
  settings.set("event_direction", directions);
  settings.set("start_side", start_sides);
  if (guards.empty()) return;
  settings.functions.insert(settings.functions.end(),
                            {{"guards", guards},
                             {"guard_rates", directional_derivatives(g, guards, dimension)},
                             {"guard_noise", sensitivities(g, guards, dimension)},
                             {"modes", system.modes.empty() ? Nodes{g.number(0)} : system.modes},
                             {"reset", reset},
                             {"reset_rate", directional_derivatives(g, reset, dimension)},
                             {"wrap", plan_angles(scan)}});
}

// kernels/flow/tolerance.hpp tells how these are used.
void plan_tolerances(Scan& scan, KernelSettings& settings) {
  System& system = scan.system;
  Graph& g = system.graph;
  const Flow& flow = scan.flow;
  settings.set("rtol", flow.rtol);
  std::vector<double> atol;
  for (const std::optional<double>& own : flow.atol) atol.push_back(own.value_or(-1));
  // Kernels of large systems loop over the variables, and would have to look each value up.
  if (std::adjacent_find(atol.begin(), atol.end(), std::not_equal_to()) == atol.end()) atol.resize(1, 1);
  const bool follows_orbit = *std::min_element(atol.begin(), atol.end()) <= 0;
  settings.set("atol", atol);
  settings.set("one_atol", atol.size() == 1);
  settings.set("atol_follows_orbit", follows_orbit);
  const Fading fading = follows_orbit ? find_fading(system) : Fading{};
  settings.set("has_fading", !fading.variables.empty());
  if (!fading.variables.empty()) {
    KernelSettings::Integers fades(system.dimension());
    for (const std::size_t i : fading.variables) fades[i] = 1;
    settings.set("fades", fades);
    settings.functions.push_back({"fading_slope", {fading.steepest}});
  }
  if (!follows_orbit || system.source) return;
  const double time_weight = scan.single_precision ? DBL_EPSILON / FLT_EPSILON : 1;
  Nodes sizes = magnitudes(g, system.equations, time_weight);
  for (std::size_t i = 0; flow.method == Flow::Method::rosenbrock && i < system.dimension(); ++i)
    sizes.push_back(own_slope(system, i));
  settings.functions.push_back({"rate_magnitudes", finite_or_zero(g, sizes)});
}

// A population is a variable that is a factor of its own rate, so that any remnant of it can grow back.
void plan_populations(Scan& scan, KernelSettings& settings) {
  System& system = scan.system;
  KernelSettings::Integers populations;
  Nodes growth;
  for (std::size_t i = 0; scan.flow.adaptive && i < system.dimension(); ++i) {
    if (!vanishes_with(system.graph, system.equations[i], {i})) continue;
    const Node slope = own_slope(system, i);
    if (system.graph.fixed_value(slope).value_or(1) == 0) continue;
    populations.push_back(static_cast<std::int64_t>(i));
    growth.push_back(slope);
  }
  settings.set_integer("population_count", populations.size());
  if (populations.empty()) return;
  settings.set("population", populations);
  settings.functions.push_back({"population_growth", growth});
}

void plan_section(Scan& scan, KernelSettings& settings) {
  const Flow& flow = scan.flow;
  settings.set("has_section", flow.section != Flow::Section::none);
  settings.set("sampled", flow.sampled);
  if (flow.section_zero == no_node) return;
  settings.set("section_of_maxima", flow.section == Flow::Section::maxima);
  settings.set("section_direction", std::int64_t{flow.section_direction});
  settings.functions.push_back({"section", {flow.section_zero, flow.section_peak}});
  settings.functions.push_back(
      {"section_noise", sensitivities(scan.system.graph, {flow.section_zero}, scan.system.dimension())});
}

}  // namespace

void plan_flow(Scan& scan) {
  System& system = scan.system;
  Graph& g = system.graph;
  const Flow& flow = scan.flow;
  KernelSettings& settings = scan.plan.stepper;
  settings.set("adaptive", flow.adaptive);
  settings.set("steady", scan.steady());
  plan_tolerances(scan, settings);
  plan_populations(scan, settings);
  settings.set_integer("max_steps", flow.max_steps);
  settings.set("forward", g.fixed_value(flow.time).value_or(0) > 0);
  settings.set("ragged", flow.adaptive || !system.smooth() || g.depends({flow.time, flow.dt}) != 0);
  const bool timed = flow.sampled || flow.section == Flow::Section::every;
  settings.functions.push_back(
      {"course",
       {flow.start, flow.time, flow.transient, flow.dt, timed ? flow.interval : g.number(INFINITY)},
       KernelSettings::Function::Kind::exact});
  if (flow.method == Flow::Method::rosenbrock) {
    // An infinite slope, as that of a root at 0, would make both the step and its error 0. With 0 in its
    // place, the step is explicit in that term, and its error is estimated as usual.
    const Nodes by_time = derivatives(g, system.equations, Nodes(system.dimension(), no_node), g.number(1));
    settings.functions.push_back(
        {"jacobian", finite_or_zero(g, jacobian(g, system.equations, system.dimension()))});
    settings.functions.push_back({"ageing", finite_or_zero(g, by_time)});
  }
  plan_surfaces(scan, settings);
  plan_section(scan, settings);
}

}  // namespace dynscan
