// An ODE: its times, its method and its section. ode_stepper.cpp has what its kernel is told.
#include <fmt/core.h>

#include <cfloat>
#include <cmath>

#include "config/read_system.hpp"
#include "kinds/clock.hpp"
#include "kinds/history.hpp"
#include "kinds/noise.hpp"
#include "kinds/settling.hpp"
#include "kinds/symplectic.hpp"
#include "model/derivative.hpp"
#include "model/noise.hpp"
#include "model/switches.hpp"
#include "scan/analyses/drift.hpp"

namespace dynscan {
namespace {

std::optional<double> read_one_atol(Setting& atol, const Scan& scan) {
  if (atol.kind == Setting::Kind::scalar && atol.text.value == "auto") return std::nullopt;
  if (atol.number() < 0) atol.fail(atol.title() + " is negative; it must be auto, 0 or more");
  return atol.number() == 0 ? 0 : std::max<double>(atol.number(), scan.single_precision ? FLT_MIN : DBL_MIN);
}

// One value for all variables, or a map that names some and leaves the others to auto.
void read_atol(Setting& atol, Scan& scan) {
  const Names& variables = scan.system.variables;
  const bool each = atol.kind == Setting::Kind::map;
  scan.system.ode().atol.assign(variables.size(), each ? std::nullopt : read_one_atol(atol, scan));
  if (!each) return;
  for (Setting& entry : atol.as_map(variables).items)
    scan.system.ode().atol[index_of(variables, entry.key.value).value_or(0)] = read_one_atol(entry, scan);
}

void read_method(Setting& orbit, Scan& scan) {
  Ode& ode = scan.system.ode();
  const bool has_dt = orbit.find("dt") != nullptr;
  const bool noisy = !scan.system.noises.empty();
  Setting& method = orbit.get("method", noisy ? "heun" : has_dt ? "rk4" : "tsit5");
  ode.method = static_cast<Ode::Method>(
      method.choice({"rk4", "tsit5", "rosenbrock", "taylor", "symplectic", "heun", "euler"}));
  const bool suits_noise = index_of(Names{"heun", "euler", "rk4"}, method.word().value).has_value();
  if (noisy && !suits_noise)
    method.fail(method.word().value +
                " cannot take white noise; use heun, euler or rk4, with a fixed orbit.dt");
  Setting* tolerance = orbit.find("rtol") != nullptr ? orbit.find("rtol") : orbit.find("atol");
  if (suits_noise || ode.method == Ode::Method::symplectic) {
    if (noisy && !has_dt) orbit.fail("white noise needs fixed steps; add their length, as in dt: 0.01");
    orbit.require("dt", "0.01");
    if (tolerance != nullptr) {
      tolerance->fail_at_key(fmt::format("{} takes fixed steps, so {} has no effect; remove it{}",
                                         method.word().value, tolerance->title(),
                                         noisy ? "" : ", or add method: tsit5"));
    }
  }
  if (ode.method == Ode::Method::rosenbrock && scan.system.dimension() > largest_implicit_state) {
    method.fail(fmt::format("rosenbrock solves dense linear systems of at most {} variables; use tsit5",
                            largest_implicit_state));
  }
  if ((ode.method == Ode::Method::rosenbrock || ode.method == Ode::Method::taylor) && scan.system.source)
    method.fail(method.word().value +
                " needs derivatives, which a system file does not have; use tsit5 or rk4");
  ode.adaptive = !has_dt || tolerance != nullptr || ode.method == Ode::Method::taylor;
  ode.max_steps = orbit.get("max_steps", "1e8").count(1);
  if (!ode.adaptive) return;
  Setting& rtol = orbit.get("rtol", scan.single_precision ? "1e-5" : "1e-8");
  ode.rtol = rtol.positive_number();
  const double finest = scan.single_precision ? FLT_EPSILON / 2 : DBL_EPSILON / 2;
  if (ode.rtol < finest) {
    rtol.fail(fmt::format("{} is {}, below what the scan's precision resolves; raise it to {:.0e} or more{}",
                          rtol.title(), ode.rtol, 2 * finest,
                          scan.single_precision ? ", or use precision: double" : ""));
  }
  read_atol(orbit.get("atol", "auto"), scan);
}

void read_maxima(const Setting& name, Scan& scan) {
  System& system = scan.system;
  scan.system.ode().section_peak = system.observed[name.choice(system.observables)];
  scan.system.ode().section_zero = derivatives(system.graph, {scan.system.ode().section_peak},
                                               system.equations, system.graph.number(1))[0];
  scan.system.ode().section_direction = -1;
}

void read_section(Setting& section, Scan& scan, Scope& scope) {
  Ode& ode = scan.system.ode();
  section.as_map({"zero", "direction", "maxima", "every"});
  const bool zero = section.find("zero") != nullptr;
  if (section.items.size() - (section.find("direction") != nullptr && zero ? 1 : 0) != 1 ||
      (!zero && section.find("direction") != nullptr)) {
    section.fail("a section is one of {zero: x, direction: up}, {maxima: x} and {every: 2*pi}");
  }
  if (zero) {
    ode.section = Ode::Section::zero;
    ode.section_peak = ode.section_zero = read_zero(section, scan.system, scope);
    ode.section_direction = read_direction(section);
  } else if (const Setting* maxima = section.find("maxima")) {
    ode.section = Ode::Section::maxima;
    read_maxima(*maxima, scan);
    if (uses_noise(scan.system.graph, {ode.section_zero})) {
      maxima->fail(
          fmt::format("white noise moves {0}, so it has maxima at every scale; use a threshold, as in "
                      "{{zero: {0} - 1, direction: up}}",
                      maxima->word().value));
    }
  } else {
    ode.section = Ode::Section::every;
    ode.times.interval = read_interval(*section.find("every"), scan, scope);
  }
}

}  // namespace

void read_orbit(Ode& ode, const OrbitRequest& request) {
  const auto& [orbit, section, scan, scope] = request;
  Graph& graph = scan.system.graph;
  if (const Setting* steps = orbit.find("steps"))
    steps->fail_at_key("an ODE's orbit is measured in time; write time: 100 in place of steps");
  orbit.as_map({"time", "transient", "start", "dt", "method", "rtol", "atol", "max_steps", "sample", "bound",
                "settle", "calculus", "conserved", "max_delay", "history_steps"});
  ode.settles = read_settle(orbit);
  Setting& time = orbit.require("time", "100");
  ode.times.time = read_time(time, scan, scope);
  if (graph.fixed_value(ode.times.time) == 0.0) time.fail("orbit.time is 0; give the orbit a length");
  ode.times.transient = read_flow_transient(orbit.get("transient", "0"), scan, scope);
  ode.times.start = read_time(orbit.get("start", "0"), scan, scope);
  read_method(orbit, scan);
  read_calculus(orbit, scan.system);
  read_history_limits(orbit, scan, scope);
  read_conserved(orbit, scan.system, scope);
  ode.has_history = scan.system.is_delayed();
  if ((ode.has_history || !scan.system.noises.empty()) && graph.fixed_value(ode.times.time).value_or(0) < 0)
    time.fail("an orbit with delays or white noise cannot run backward; make orbit.time positive");
  expose_switches(scan.system);
  if (ode.method == Ode::Method::symplectic) ode.momenta = find_momenta(scan.system);
  Setting* dt = orbit.find("dt");
  ode.times.dt = dt != nullptr ? read_interval(*dt, scan, scope) : graph.number(INFINITY);

  constexpr double default_samples = 10'000;
  Setting* sample = orbit.find("sample");
  if (sample != nullptr && section != nullptr)
    sample->fail_at_key("with a section, analyses see its points; remove orbit.sample, or the section");
  ode.times.interval = sample != nullptr ? read_interval(*sample, scan, scope)
                       : dt != nullptr   ? ode.times.dt
                                         : graph.divide(ode.times.time, graph.number(default_samples));
  if (section != nullptr) read_section(*section, scan, scope);
}

void set_begin(const Ode& ode, const BeginRequest& request) {
  begin_by_time(ode.times, ode.section_zero == no_node, request);
}

}  // namespace dynscan
