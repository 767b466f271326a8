// A flow map: orbits that another program has computed, from the points of a mesh.
#include <cmath>

#include "kinds/kinds.hpp"

namespace dynscan {

void read_orbit(FlowMap& map, const OrbitRequest& request) {
  Setting& time = request.orbit.as_map({"time"}).require("time", "8");
  map.time = time.number();
  if (!std::isnormal(map.time))
    time.fail("the time is 0; give the time over which the flow map was computed, which may be negative");
}

void set_begin(const FlowMap& /*map*/, const BeginRequest& /*request*/) {
  throw std::logic_error("a flow map has no steps at which an analysis could begin");
}

void plan_stepper(const FlowMap& /*map*/, const Setting& /*section*/, Scan& scan) {
  scan.plan.orbit_type = "GivenOrbit";
  scan.plan.headers = {"orbit/given.hpp"};
  scan.plan.orbit_steps = 1;
}

}  // namespace dynscan
