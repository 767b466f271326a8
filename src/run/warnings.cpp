#include "run/warnings.hpp"

#include <fmt/core.h>

#include "run/doubts.hpp"

namespace dynscan {
namespace {

std::string reasons_to_give_up(const Scan& scan) {
  Names reasons;
  const Flow& flow = scan.flow;
  if (scan.system.flow && flow.adaptive) {
    reasons.push_back(std::string("the step shrank to nothing or orbit.max_steps ran out") +
                      (flow.method == Flow::Method::rosenbrock
                           ? ""
                           : " (if the model is stiff, try orbit.method: rosenbrock)"));
  }
  if (!scan.system.smooth()) reasons.emplace_back("they chattered or slid along an event or a switch");
  if (scan.system.has_rates() &&
      scan.system.graph.depends({flow.time, flow.transient, flow.dt, flow.interval}) != 0) {
    reasons.emplace_back("the parameters gave times that leave nothing to measure");
  }
  if (scan.result_index("lyapunov") >= 0 || scan.result_index("ftle") >= 0)
    reasons.emplace_back("a derivative was not finite");
  return reasons.empty() ? "an analysis's transient was as long as the orbit" : join(reasons, ", or ");
}

}  // namespace

Names warnings_for(const Scan& scan, const Tally& tally) {
  Names warnings;
  if (tally.status[dyn::status_gave_up] != 0)
    warnings.push_back("where orbits gave up (status 3), " + reasons_to_give_up(scan));
  if (tally.status[dyn::status_unstable_cycle] != 0) {
    warnings.emplace_back(
        "where orbits ended on an unstable cycle (status 4), it is no attractor: rounding or an exact start "
        "put "
        "them there, or the period's tolerance took a near return for one. Try other starts or parameters");
  }
  for (std::string& doubt : describe_doubts(scan, tally)) warnings.push_back(std::move(doubt));
  return warnings;
}

}  // namespace dynscan
