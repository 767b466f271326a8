// A lattice, or a network of maps: a field that takes steps.
#include "kinds/field_stepper.hpp"

namespace dynscan {

void read_orbit(Lattice& lattice, const OrbitRequest& request) {
  Setting& orbit = request.orbit;
  Graph& graph = request.scan.system.graph;
  refuse_section(request);
  if (const Setting* time = orbit.find("time"))
    time->fail_at_key(lattice.field.network
                          ? "a network with orbit.steps is a map; for an ODE, remove the steps"
                          : "a lattice's orbit is measured in steps; write steps: 10000");
  lattice.steps = read_steps(orbit.as_map({"steps", "transient", "sample", "bound"}), largest_count / 2);
  const u64 sample = orbit.get("sample", "1").count(1, lattice.steps.count);
  lattice.times = {.start = graph.number(0),
                   .time = graph.number(static_cast<double>(lattice.steps.count)),
                   .dt = graph.number(1),
                   .interval = graph.number(static_cast<double>(sample))};
}

void set_begin(const Lattice& lattice, const BeginRequest& request) {
  begin_by_steps(lattice.steps, request);
  request.part.after = request.scan.system.graph.number(static_cast<double>(request.part.begin.step));
}

void plan_stepper(const Lattice& lattice, const Setting& section, Scan& scan) {
  plan_field(section, !lattice.field.agents && plan_bit_slices(scan), scan);
}

}  // namespace dynscan
