// What an ODE's kernel is told.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>

#include "data/plan_data.hpp"
#include "kernels/flow/symplectic.hpp"
#include "kernels/orbit/flow.hpp"
#include "kinds/clock.hpp"
#include "kinds/history.hpp"
#include "kinds/noise.hpp"
#include "kinds/shared_terms.hpp"
#include "kinds/taylor.hpp"
#include "model/derivative.hpp"
#include "model/magnitudes.hpp"
#include "model/polynomials.hpp"
#include "model/small_values.hpp"

namespace dynscan {
namespace {

constexpr std::size_t most_surfaces = 128;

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
  Integers directions;
  Integers start_sides;
  Nodes reset(dimension, g.number(0));
  for (const Event& event : system.ode().events) {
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
  guards.insert(guards.end(), system.ode().guards.begin(), system.ode().guards.end());
  settings.set(dyn::FlowKeys::event_count, system.ode().events.size());
  settings.set(dyn::FlowKeys::guard_count, guards.size());
  settings.set(dyn::FlowKeys::mode_count, system.ode().modes.size());
  settings.set(dyn::FlowKeys::event_direction, directions);
  settings.set(dyn::FlowKeys::start_side, start_sides);
  if (guards.empty()) return;
  Integers tame;
  for (const Node guard : guards)
    tame.push_back(system.ode().has_short_steps() && is_polynomial(g, guard, most_tame_degree) ? 1 : 0);
  settings.set(dyn::FlowKeys::guard_is_tame, tame);
  settings.set(dyn::FlowKeys::guards, guards);
  settings.set(dyn::FlowKeys::guard_rates, directional_derivatives(g, guards, dimension));
  settings.set(dyn::FlowKeys::guard_noise, sensitivities(g, guards, dimension));
  settings.set(dyn::FlowKeys::modes, system.ode().modes.empty() ? Nodes{g.number(0)} : system.ode().modes);
  settings.set(dyn::FlowKeys::reset, reset);
  settings.set(dyn::FlowKeys::reset_rate, directional_derivatives(g, reset, dimension));
  settings.set(dyn::FlowKeys::wrap, plan_angles(scan));
}

// kernels/flow/tolerance.hpp tells how these are used.
void plan_tolerances(Scan& scan, KernelSettings& settings) {
  System& system = scan.system;
  Graph& g = system.graph;
  const Ode& ode = scan.system.ode();
  settings.set(dyn::FlowKeys::rtol, ode.rtol);
  settings.set(dyn::FlowKeys::per_rtol, 1 / ode.rtol);
  settings.set(dyn::FlowKeys::floor_share, ode.rtol / 100);
  std::vector<std::optional<double>> given = ode.atol;
  // Kernels of large systems loop over the variables, and would have to look each value up. The
  // cells of gridded data set tolerances too, and must not decide the shape where they happen to be square.
  if (std::adjacent_find(given.begin(), given.end(), std::not_equal_to()) == given.end() &&
      !(ode.adaptive && calls_gridded_data(g, system.equations)))
    given.resize(1, 1.0);
  Integers kinds;
  std::vector<double> atol;
  for (const std::optional<double>& own : given) {
    kinds.push_back(!own ? dyn::atol_auto : *own == 0 ? dyn::atol_zero : dyn::atol_given);
    atol.push_back(own.value_or(0));
  }
  const bool follows_orbit = *std::min_element(atol.begin(), atol.end()) == 0;
  settings.set(dyn::FlowKeys::one_atol, atol.size() == 1);
  settings.set(dyn::FlowKeys::atol_kind, kinds);
  settings.set(dyn::FlowKeys::atol, atol);
  settings.set(dyn::FlowKeys::atol_follows_orbit, follows_orbit);
  const Fading fading = follows_orbit && !system.is_delayed() ? find_fading(system) : Fading{};
  settings.set(dyn::FlowKeys::has_fading, !fading.variables.empty());
  if (!fading.variables.empty()) {
    Integers fades(system.dimension());
    for (const std::size_t i : fading.variables) fades[i] = 1;
    settings.set(dyn::FlowKeys::fades, fades);
    settings.set(dyn::FlowKeys::fading_slope, {fading.steepest});
  }
  if (!follows_orbit || system.source) return;
  const double time_weight = scan.single_precision ? DBL_EPSILON / FLT_EPSILON : 1;
  Nodes sizes = magnitudes(g, system.equations, time_weight);
  for (std::size_t i = 0; ode.method == Ode::Method::rosenbrock && i < system.dimension(); ++i)
    sizes.push_back(own_slope(system, i));
  settings.set(dyn::FlowKeys::rate_magnitudes, finite_or_zero(g, sizes));
}

// A population is a variable that is a factor of its own rate, so that any remnant of it can grow back.
void plan_populations(Scan& scan, KernelSettings& settings) {
  System& system = scan.system;
  Integers populations;
  Nodes growth;
  for (std::size_t i = 0; scan.system.ode().adaptive && i < system.dimension(); ++i) {
    if (!vanishes_with(system.graph, system.equations[i], {i})) continue;
    const Node slope = own_slope(system, i);
    if (system.graph.number_of(slope).value_or(1) == 0) continue;
    populations.push_back(static_cast<std::int64_t>(i));
    growth.push_back(slope);
  }
  settings.set(dyn::FlowKeys::population_count, populations.size());
  if (populations.empty()) return;
  settings.set(dyn::FlowKeys::population, populations);
  settings.set(dyn::FlowKeys::population_growth, growth);
}

void plan_section(Scan& scan, KernelSettings& settings) {
  const Ode& ode = scan.system.ode();
  settings.set(dyn::FlowKeys::has_section, ode.section != Ode::Section::none);
  settings.set(dyn::FlowKeys::sampled, ode.sampled);
  // A large system's steps would take too much room in a backlog.
  constexpr std::size_t most_variables = 32;
  Graph& g = scan.system.graph;
  const std::size_t dimension = scan.system.dimension();
  const bool tame =
      ode.section_zero != no_node && ode.has_short_steps() &&
      is_polynomial(g, ode.section_peak, ode.section == Ode::Section::maxima ? 1 : most_tame_degree);
  settings.set(dyn::FlowKeys::section_is_tame, tame);
  settings.set(dyn::FlowKeys::may_defer_crossings, tame && ode.smooth() && dimension <= most_variables &&
                                                       !ode.has_history && !ode.iterates_stages());
  if (tame)
    settings.set(dyn::FlowKeys::section_rate, directional_derivatives(g, {ode.section_peak}, dimension));
  if (ode.section_zero == no_node) return;
  settings.set(dyn::FlowKeys::section_of_maxima, ode.section == Ode::Section::maxima);
  settings.set(dyn::FlowKeys::section_direction, ode.section_direction);
  settings.set(dyn::FlowKeys::section, {ode.section_zero, ode.section_peak});
  settings.set(dyn::FlowKeys::section_noise, sensitivities(g, {ode.section_zero}, dimension));
}

void plan_course(const Ode& ode, Scan& scan) {
  Graph& g = scan.system.graph;
  const Times& times = ode.times;
  const bool timed = ode.sampled || ode.section == Ode::Section::every;
  const auto size = [&](Node time) { return g.call(Op::abs, time); };
  scan.plan.stepper.set(dyn::FlowKeys::course,
                        {times.start, size(times.time), size(times.transient), size(times.dt),
                         timed ? size(times.interval) : g.number(INFINITY), times.time});
  const auto time = g.fixed_value(times.time);
  const auto dt = g.fixed_value(times.dt);
  scan.plan.stepper.set(dyn::FlowKeys::forward, time > 0.0);
  const double step = std::min<double>(dt.value_or(0), scan.single_precision ? FLT_MAX : DBL_MAX);
  const auto share = [&](double factor) {
    return scan.single_precision ? static_cast<float>(step) * static_cast<float>(factor) : step * factor;
  };
  scan.plan.stepper.set(dyn::FlowKeys::has_usual_step, time > 0.0 && dt.has_value());
  scan.plan.stepper.set(dyn::FlowKeys::usual_whole, share(1));
  scan.plan.stepper.set(dyn::FlowKeys::usual_half, share(0.5));
  scan.plan.stepper.set(dyn::FlowKeys::usual_sixth, share(1.0 / 6));
  if (ode.method == Ode::Method::symplectic) {
    std::vector<double> stages;
    for (int s = 1; s <= 7; ++s) stages.push_back(share(dyn::splitting_factor(s)));
    scan.plan.stepper.set(dyn::SymplecticKeys::usual_stages, stages);
  }
  if (time && dt) scan.plan.orbit_steps = std::abs(*time / *dt);
}

// Fixed steps of RK4 keep four arrays of the state and of its tangent vectors.
bool has_small_step(const Ode& ode, const Scan& scan) {
  constexpr u64 most_values = 10;
  u64 copies = 1;
  for (const KernelPart& part : scan.plan.parts) copies += part.tangent_vectors;
  const bool has_few_stages = ode.method == Ode::Method::rk4 || ode.method >= Ode::Method::symplectic;
  // A delay keeps a few knots at hand, with their weights.
  constexpr u64 values_of_delay = 8;
  const u64 of_delays = ode.has_history ? values_of_delay * scan.system.graph.delays().size() : 0;
  return has_few_stages && !ode.iterates_stages() && !(ode.has_history && copies > 1) &&
         copies * scan.system.dimension() + of_delays <= most_values;
}

// A scan too small to fill a GPU gives each orbit a thread for each tangent vector.
u64 crew_size(const Ode& ode, const Scan& scan) {
  constexpr u64 idle_threads = 16'384;  // About a warp for each scheduler of a large GPU.
  // All threads of a crew store results, which suits only an analysis that stores nothing else.
  if (!ode.steady() || ode.section_zero != no_node || scan.plan.parts.size() != 1) return 1;
  const u64 crew = std::bit_ceil(scan.plan.parts[0].tangent_vectors);
  return crew <= 32 && scan.layout.units() <= idle_threads / crew ? crew : 1;
}

// Returns the method's type.
std::string plan_method(const Ode& ode, const Setting& section, Scan& scan) {
  using Method = Ode::Method;
  Plan& plan = scan.plan;
  if (ode.has_history && (ode.method == Method::taylor || ode.method == Method::symplectic))
    section.fail("taylor and symplectic cannot take delays; use orbit.method: tsit5, or rk4 with orbit.dt");
  const bool is_symplectic = ode.method == Method::symplectic;
  plan.stepper.set(dyn::FlowKeys::rejoins_grid,
                   is_symplectic && !ode.guards.empty() && ode.events.empty() && ode.modes.empty());
  if (!is_symplectic) {
    const Names types{"Rk4", "Tsit5", "Rosenbrock", fmt::format("Taylor<{}>", taylor_order(ode.rtol)),
                      "",    "Heun",  "Euler"};
    return types[static_cast<std::size_t>(ode.method)];
  }
  plan.headers.emplace_back("flow/symplectic.hpp");
  if (ode.iterates_stages()) return "Gauss";
  plan.stepper.set(dyn::SymplecticKeys::is_momentum, Integers(ode.momenta.begin(), ode.momenta.end()));
  return "Splitting<ScanSystem>";
}

}  // namespace

void plan_stepper(const Ode& ode, const Setting& section, Scan& scan) {
  System& system = scan.system;
  Graph& g = system.graph;
  Plan& plan = scan.plan;
  plan.orbit_type = "FlowOrbit";
  plan.headers = {"orbit/flow.hpp"};
  if (const std::size_t surfaces = ode.events.size() + ode.guards.size(); surfaces > most_surfaces) {
    section.fail(fmt::format(
        "the system has {} events, switches and angles; an ODE may have {}{}", surfaces, most_surfaces,
        ode.method == Ode::Method::taylor ? ". For taylor, abs, min and max are switches too" : ""));
  }
  system.ode().has_history = !delays_in_use(scan).empty();
  plan.stepper_types = {
      {"Method", plan_method(ode, section, scan)},
      {"Section", ode.section_zero != no_node ? "ZeroSection<ScanSystem>" : "TimedSection<ScanSystem>"}};
  plan.step_cost = 8 * (plan.step_cost + 4 * static_cast<int>(system.dimension()));
  plan.registers *= 2;
  // Locating surfaces and looking up the past keep many values too. With more lanes side by side than this
  // allows, a CPU's kernel takes several times as long to compile, and is no faster.
  if (!ode.smooth() || ode.has_history) plan.registers = std::max(plan.registers, ode.has_history ? 24 : 16);
  plan_noise(section, scan);
  plan.crew = crew_size(ode, scan);
  plan_transients(plan);
  KernelSettings& settings = plan.stepper;
  settings.set(dyn::FlowKeys::adaptive, ode.adaptive);
  settings.set(dyn::FlowKeys::steady, ode.steady());
  settings.set(dyn::FlowKeys::has_small_step, ByTarget<bool>{false, has_small_step(ode, scan)});
  plan_tolerances(scan, settings);
  plan_populations(scan, settings);
  settings.set(dyn::FlowKeys::max_steps, static_cast<double>(ode.max_steps));
  settings.set(dyn::FlowKeys::ragged, ode.adaptive || !ode.smooth() || plan.stops_early || ode.settles ||
                                          g.depends({ode.times.time, ode.times.dt}) != 0);
  plan_course(ode, scan);
  if (ode.method == Ode::Method::rosenbrock) {
    // An infinite slope, as that of a root at 0, would make both the step and its error 0. With 0 in its
    // place, the step is explicit in that term, and its error is estimated as usual.
    const Nodes by_time = derivatives(g, system.equations, Nodes(system.dimension(), no_node), g.number(1));
    settings.set(dyn::FlowKeys::jacobian,
                 finite_or_zero(g, jacobian(g, system.equations, system.dimension())));
    settings.set(dyn::FlowKeys::time_derivative, finite_or_zero(g, by_time));
  }
  if (ode.method == Ode::Method::taylor) {
    plan.headers.emplace_back("flow/taylor.hpp");
    plan.step_cost *= taylor_order(ode.rtol) / 2;
    plan_series(system, section, settings);
  }
  plan_surfaces(scan, settings);
  plan_section(scan, settings);
  plan_shared_terms(scan);
}

}  // namespace dynscan
