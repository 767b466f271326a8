#include "kernels/analyses/megno.hpp"

#include "scan/analyses/list.hpp"

namespace dynscan {

void plan_megno(Setting& options, Planner& planner) {
  options.as_map({"transient"});
  KernelPart part = planner.tangent_user("Megno", "megno.hpp", options, 1);
  constexpr int logarithm_and_sums = 40;
  part.cost += logarithm_and_sums;
  part.settings.set(dyn::MegnoKeys::megno_result,
                    planner.add_result({"megno",
                                        "time average of the mean exponential growth factor of nearby orbits",
                                        {"MEGNO"},
                                        planner.scan.real_type()}));
  planner.scan.plan.parts.push_back(part);
}

}  // namespace dynscan
