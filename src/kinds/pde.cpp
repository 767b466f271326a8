// A PDE: a field that flows, in fixed steps of RK4.
#include "kinds/field_stepper.hpp"

namespace dynscan {

void read_orbit(Pde& pde, const OrbitRequest& request) {
  const auto& [orbit, section, scan, scope] = request;
  Times& times = pde.times;
  refuse_section(request);
  for (const char* key : {"rtol", "atol", "steps"}) {
    if (const Setting* other = orbit.find(key))
      other->fail_at_key("a PDE takes fixed steps of rk4 over a time; write {time: 100, dt: 0.01}");
  }
  orbit.as_map({"time", "transient", "start", "dt", "method", "sample", "bound"});
  orbit.get("method", "rk4").choice({"rk4"});
  Setting& time = orbit.require("time", "100");
  times.time = read_time(time, scan, scope);
  if (scan.system.graph.fixed_value(times.time).value_or(1) <= 0)
    time.fail("a PDE runs forward; make orbit.time greater than 0");
  times.transient = read_flow_transient(orbit.get("transient", "0"), scan, scope);
  times.start = read_time(orbit.get("start", "0"), scan, scope);
  times.dt = read_interval(orbit.require("dt", "0.01"), scan, scope);
  times.interval =
      orbit.find("sample") != nullptr ? read_interval(*orbit.find("sample"), scan, scope) : times.dt;
}

void set_begin(const Pde& pde, const BeginRequest& request) { begin_by_time(pde.times, true, request); }

void plan_stepper(const Pde& /*pde*/, const Setting& section, Scan& scan) {
  plan_field(section, false, scan);
}

}  // namespace dynscan
