#include <cmath>

#include "data/plan_data.hpp"
#include "kernels/launch.hpp"
#include "kernels/orbit/system.hpp"
#include "model/faults.hpp"

namespace dynscan {
namespace {

// The calls of data that decide something by a comparison. NaN would pass there for an answer.
Nodes compared_calls(const Scan& scan) {
  const System& system = scan.system;
  const Graph& g = system.graph;
  Nodes compared = conditions_in(g, system.equations);
  if (const Ode* ode = std::get_if<Ode>(&system.kind)) {
    compared.insert(compared.end(), ode->modes.begin(), ode->modes.end());
    for (const Event& event : ode->events) compared.push_back(event.zero);
    if (ode->section == Ode::Section::zero) compared.push_back(ode->section_zero);
  }
  for (const KernelPart& part : scan.plan.parts) {
    if (!part.header.ends_with("first_time.hpp")) continue;
    for (const KernelSettings::Function& function : part.settings.functions)
      compared.insert(compared.end(), function.outputs.begin(), function.outputs.end());
  }
  Nodes calls = g.needed_by(compared);
  std::erase_if(calls, [&](Node node) { return g[node].op != Op::gridded || g[node].value != 0; });
  return calls;
}

}  // namespace

void plan_faults(Scan& scan) {
  using Keys = dyn::SystemKeys;
  System& system = scan.system;
  Graph& g = system.graph;
  KernelSettings& settings = scan.plan.stepper;
  settings.set(Keys::has_metric, system.sphere.has_value());
  if (system.sphere) settings.set(Keys::metric, sphere_metric(system));

  // A series has no stages to examine.
  const bool can_tell = system.is<Map>() || (system.is<Ode>() && system.ode().method != Ode::Method::taylor);
  if (!can_tell) return settings.set(Keys::has_faults, false);
  Nodes terms = compared_calls(scan);
  // Where this does not hold, the first equation is made NaN, so that the stepper notices.
  Node sound = g.truth(true);
  for (const Node call : terms) sound = g.combine(Op::both, sound, g.compare(Op::equal, call, call));
  terms.insert(terms.end(), system.equations.begin(), system.equations.end());
  Node fault = data_fault(g, terms);
  const Node none = g.number(0);
  if (system.sphere) {
    const Node at_pole = is_at_pole(system, scan.single_precision);
    fault = first_fault(g, g.select(at_pole, g.number(dyn::marker_of(dyn::failure_pole)), none), fault);
    sound = g.combine(Op::both, sound, g.invert(at_pole));
  }
  const Node start_fault = data_fault(g, system.initial);
  const bool has_faults = fault != no_node || start_fault != no_node;
  settings.set(Keys::has_faults, has_faults);
  if (!has_faults) return;
  settings.set(Keys::fault, {fault != no_node ? fault : none});
  settings.set(Keys::start_fault, {start_fault != no_node ? start_fault : none});
  system.equations[0] = g.select(sound, system.equations[0], g.number(NAN));
}

}  // namespace dynscan
