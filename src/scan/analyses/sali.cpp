#include "kernels/analyses/sali.hpp"

#include "scan/analyses/list.hpp"

namespace dynscan {

void plan_sali(Setting& options, Planner& planner) {
  options.as_map({"transient"});
  if (planner.scan.system.dimension() < 2)
    options.fail("sali compares two directions, so it needs at least 2 variables; use lyapunov");
  KernelPart part = planner.tangent_user("Sali", "sali.hpp", options, 2);
  part.settings.set(dyn::SaliKeys::sali_result,
                    planner.add_result({"sali",
                                        "smaller alignment index at the orbit's end",
                                        {"SALI", "logarithmic"},
                                        planner.scan.real_type()}));
  planner.scan.plan.parts.push_back(part);
}

}  // namespace dynscan
