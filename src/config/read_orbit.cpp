#include "config/read_orbit.hpp"

#include <fmt/core.h>

#include <cfloat>
#include <cmath>

#include "config/read_system.hpp"
#include "model/derivative.hpp"
#include "scan/planner.hpp"

namespace dynscan {
namespace {

// A step or an interval. Backward, it may have either sign.
Node read_interval(Setting& setting, Scan& scan, Scope& scope) {
  const Node node = read_time(setting, scan, scope);
  const auto value = scan.system.graph.fixed_value(node);
  const auto time = scan.system.graph.fixed_value(scan.flow.time);
  if (value && (*value == 0 || (*value < 0 && time > 0.0))) {
    setting.fail(fmt::format("{} is {}; it must be greater than 0. To run backward, make orbit.time negative",
                             setting.title(), *value));
  }
  if (value && time && std::abs(*time / *value) >= 0x1p52) {
    setting.fail(fmt::format("{} is {}, which double precision cannot add up to a time of {}; lengthen it",
                             setting.title(), *value, *time));
  }
  return node;
}

std::optional<double> read_one_atol(Setting& atol, const Scan& scan) {
  if (atol.kind == Setting::Kind::scalar && atol.text.value == "auto") return std::nullopt;
  if (atol.number() < 0) atol.fail(atol.title() + " is negative; it must be auto, 0 or more");
  return atol.number() == 0 ? 0 : std::max<double>(atol.number(), scan.single_precision ? FLT_MIN : DBL_MIN);
}

// One value for all variables, or a map that names some and leaves the others to auto.
void read_atol(Setting& atol, Scan& scan) {
  const Names& variables = scan.system.variables;
  const bool each = atol.kind == Setting::Kind::map;
  scan.flow.atol.assign(variables.size(), each ? std::nullopt : read_one_atol(atol, scan));
  if (!each) return;
  for (Setting& entry : atol.as_map(variables).items)
    scan.flow.atol[index_of(variables, entry.key.value).value_or(0)] = read_one_atol(entry, scan);
}

void read_method(Setting& orbit, Scan& scan) {
  Flow& flow = scan.flow;
  const bool has_dt = orbit.find("dt") != nullptr;
  Setting& method = orbit.get("method", has_dt ? "rk4" : "tsit5");
  flow.method = static_cast<Flow::Method>(method.choice({"rk4", "tsit5", "rosenbrock"}));
  Setting* tolerance = orbit.find("rtol") != nullptr ? orbit.find("rtol") : orbit.find("atol");
  if (flow.method == Flow::Method::rk4) {
    orbit.require("dt", "0.01");
    if (tolerance != nullptr) {
      tolerance->fail_at_key(fmt::format(
          "rk4 takes fixed steps, so {} has no effect; remove it, or add method: tsit5", tolerance->title()));
    }
  }
  if (flow.method == Flow::Method::rosenbrock && scan.system.dimension() > largest_implicit_state) {
    method.fail(fmt::format("rosenbrock solves dense linear systems of at most {} variables; use tsit5",
                            largest_implicit_state));
  }
  if (flow.method == Flow::Method::rosenbrock && scan.system.source)
    method.fail("rosenbrock needs derivatives, which a system file does not have; use tsit5 or rk4");
  flow.adaptive = !has_dt || tolerance != nullptr;
  flow.max_steps = orbit.get("max_steps", "1e8").count(1);
  if (!flow.adaptive) return;
  Setting& rtol = orbit.get("rtol", scan.single_precision ? "1e-5" : "1e-8");
  flow.rtol = rtol.positive_number();
  const double finest = scan.single_precision ? FLT_EPSILON / 2 : DBL_EPSILON / 2;
  if (flow.rtol < finest) {
    rtol.fail(fmt::format("{} is {}, below what the scan's precision resolves; raise it to {:.0e} or more{}",
                          rtol.title(), flow.rtol, 2 * finest,
                          scan.single_precision ? ", or use precision: double" : ""));
  }
  read_atol(orbit.get("atol", "auto"), scan);
}

void read_maxima(const Setting& name, Scan& scan) {
  System& system = scan.system;
  scan.flow.section_peak = system.observed[name.choice(system.observables)];
  scan.flow.section_zero =
      derivatives(system.graph, {scan.flow.section_peak}, system.equations, system.graph.number(1))[0];
  scan.flow.section_direction = -1;
}

void read_section(Setting& section, Scan& scan, Scope& scope) {
  Flow& flow = scan.flow;
  section.as_map({"zero", "direction", "maxima", "every"});
  const bool zero = section.find("zero") != nullptr;
  if (section.items.size() - (section.find("direction") != nullptr && zero ? 1 : 0) != 1 ||
      (!zero && section.find("direction") != nullptr)) {
    section.fail("a section is one of {zero: x, direction: up}, {maxima: x} and {every: 2*pi}");
  }
  if (zero) {
    flow.section = Flow::Section::zero;
    flow.section_peak = flow.section_zero = read_zero(section, scan.system, scope);
    flow.section_direction = read_direction(section);
  } else if (const Setting* maxima = section.find("maxima")) {
    flow.section = Flow::Section::maxima;
    read_maxima(*maxima, scan);
  } else {
    flow.section = Flow::Section::every;
    flow.interval = read_interval(*section.find("every"), scan, scope);
  }
}

void read_flow(Setting& orbit, Setting* section, Scan& scan, Scope& scope) {
  Flow& flow = scan.flow;
  Graph& graph = scan.system.graph;
  if (const Setting* steps = orbit.find("steps"))
    steps->fail_at_key("an ODE's orbit is measured in time; write time: 100 in place of steps");
  orbit.as_map(
      {"time", "transient", "start", "dt", "method", "rtol", "atol", "max_steps", "sample", "bound"});
  Setting& time = orbit.require("time", "100");
  flow.time = read_time(time, scan, scope);
  if (graph.fixed_value(flow.time) == 0.0) time.fail("orbit.time is 0; give the orbit a length");
  flow.transient = read_flow_transient(orbit.get("transient", "0"), scan, scope);
  flow.start = read_time(orbit.get("start", "0"), scan, scope);
  read_method(orbit, scan);
  Setting* dt = orbit.find("dt");
  flow.dt = dt != nullptr ? read_interval(*dt, scan, scope) : graph.number(INFINITY);

  constexpr double default_samples = 10'000;
  Setting* sample = orbit.find("sample");
  if (sample != nullptr && section != nullptr)
    sample->fail_at_key("with a section, analyses see its points; remove orbit.sample, or the section");
  flow.interval = sample != nullptr ? read_interval(*sample, scan, scope)
                  : dt != nullptr   ? flow.dt
                                    : graph.divide(flow.time, graph.number(default_samples));
  if (section != nullptr) read_section(*section, scan, scope);
}

void read_pde_orbit(Setting& orbit, Scan& scan, Scope& scope) {
  Flow& flow = scan.flow;
  for (const char* key : {"rtol", "atol", "steps"}) {
    if (const Setting* other = orbit.find(key))
      other->fail_at_key("a PDE takes fixed steps of rk4 over a time; write {time: 100, dt: 0.01}");
  }
  orbit.as_map({"time", "transient", "start", "dt", "method", "sample", "bound"});
  orbit.get("method", "rk4").choice({"rk4"});
  Setting& time = orbit.require("time", "100");
  flow.time = read_time(time, scan, scope);
  if (scan.system.graph.fixed_value(flow.time).value_or(1) <= 0)
    time.fail("a PDE runs forward; make orbit.time greater than 0");
  flow.transient = read_flow_transient(orbit.get("transient", "0"), scan, scope);
  flow.start = read_time(orbit.get("start", "0"), scan, scope);
  flow.dt = read_interval(orbit.require("dt", "0.01"), scan, scope);
  flow.interval =
      orbit.find("sample") != nullptr ? read_interval(*orbit.find("sample"), scan, scope) : flow.dt;
}

// Its steps are times too, so that both kinds of field have one clock.
void read_lattice_orbit(Setting& orbit, Scan& scan) {
  Graph& graph = scan.system.graph;
  if (const Setting* time = orbit.find("time"))
    time->fail_at_key("a lattice's orbit is measured in steps; write steps: 10000");
  orbit.as_map({"steps", "transient", "sample", "bound"});
  scan.steps = orbit.require("steps", "10000").count(1, largest_count / 2);
  scan.transient = read_transient(orbit.get("transient", "0"), scan.steps);
  scan.flow.start = graph.number(0);
  scan.flow.dt = graph.number(1);
  scan.flow.time = graph.number(static_cast<double>(scan.steps));
  scan.flow.interval = graph.number(static_cast<double>(orbit.get("sample", "1").count(1, scan.steps)));
}

}  // namespace

void read_orbit(Setting& root, Scan& scan, Scope& scope) {
  Setting& orbit = root.require("orbit", scan.system.has_rates() ? "{time: 100}" : "{steps: 10000}");
  Setting* section = root.find("section");
  if (scan.system.flow) {
    read_flow(orbit, section, scan, scope);
  } else if (scan.system.field) {
    if (section != nullptr)
      section->fail_at_key("a field has no section; to see it at intervals, set orbit.sample");
    scan.system.field->continuous ? read_pde_orbit(orbit, scan, scope) : read_lattice_orbit(orbit, scan);
  } else {
    if (section != nullptr)
      section->fail_at_key("only an ODE has a section; a map's analyses see every step");
    if (const Setting* time = orbit.find("time"))
      time->fail_at_key("a map's orbit is measured in steps; write steps: 10000, or type: ode");
    orbit.as_map({"steps", "transient", "bound"});
    scan.steps = orbit.require("steps", "10000").count(1);
    scan.transient = read_transient(orbit.get("transient", "0"), scan.steps);
  }
  scan.bound = std::min<double>(orbit.get("bound", "1e10").positive_number(),
                                scan.single_precision ? FLT_MAX : DBL_MAX);
  // Beyond this, whole numbers are not exact, or do not fit a result.
  if (scan.system.field && scan.system.field->cells == Field::Cells::integer)
    scan.bound = std::min(scan.bound, scan.single_precision ? 0x1p24 : 0x1p31 - 1);
}

}  // namespace dynscan
