// A PDE, or a network of ODEs: a field that flows, in fixed steps. They are those of RK4, or with finite
// elements implicit ones.
#include "kinds/elements.hpp"
#include "kinds/field_stepper.hpp"
#include "model/elements/elements.hpp"

namespace dynscan {
namespace {

void read_explicit_orbit(const Pde& pde, Setting& orbit, const std::string& subject) {
  for (const char* key : {"rtol", "atol", "steps"}) {
    if (const Setting* other = orbit.find(key))
      other->fail_at_key(subject + " takes fixed steps of rk4 over a time; write {time: 100, dt: 0.01}");
  }
  if (const Setting* steady = orbit.find("steady"); steady != nullptr && !pde.field.network)
    steady->fail_at_key("only finite elements solve for a steady state; add elements: p1 to system.domain");
  orbit.as_map({"time", "transient", "start", "dt", "method", "sample", "bound"});
  if (Setting& method = orbit.get("method", "rk4"); pde.field.network && method.word().value != "rk4")
    method.fail("a network takes fixed steps of rk4; remove orbit.method, and give orbit.dt");
}

}  // namespace

void read_orbit(Pde& pde, const OrbitRequest& request) {
  const auto& [orbit, section, scan, scope] = request;
  Times& times = pde.times;
  const std::string subject = pde.field.network ? "a network" : "a PDE";
  refuse_section(request);
  if (!pde.elements) read_explicit_orbit(pde, orbit, subject);
  if (pde.elements && read_implicit_orbit(pde, orbit, scan.system.graph)) return;
  if (pde.elements)
    pde.elements->implicit_euler = orbit.get("method", "sdirk3").choice({"sdirk3", "implicit_euler"}) == 1;
  else
    orbit.get("method", "rk4").choice({"rk4"});
  Setting& time = orbit.require("time", "100");
  times.time = read_time(time, scan, scope);
  if (scan.system.graph.fixed_value(times.time).value_or(1) <= 0)
    time.fail(subject + " runs forward; make orbit.time greater than 0");
  times.transient = read_flow_transient(orbit.get("transient", "0"), scan, scope);
  times.start = read_time(orbit.get("start", "0"), scan, scope);
  times.dt = read_interval(orbit.require("dt", "0.01"), scan, scope);
  times.interval =
      orbit.find("sample") != nullptr ? read_interval(*orbit.find("sample"), scan, scope) : times.dt;
}

void set_begin(const Pde& pde, const BeginRequest& request) { begin_by_time(pde.times, true, request); }

void plan_stepper(const Pde& pde, const Setting& section, Scan& scan) {
  pde.elements ? plan_elements(section, scan) : plan_field(section, false, scan);
}

}  // namespace dynscan
