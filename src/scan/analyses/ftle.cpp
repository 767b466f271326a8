#include "kernels/analyses/ftle.hpp"
#include "scan/analyses/list.hpp"

namespace dynscan {

void plan_ftle(Setting& options, Planner& planner) {
  options.as_map({"transient"});
  KernelPart part = planner.tangent_user("Ftle", "ftle.hpp", options, planner.scan.system.dimension());
  part.settings.set(dyn::FtleKeys::ftle_result,
                    planner.add_result({"ftle",
                                        "finite-time Lyapunov exponent",
                                        {"finite-time Lyapunov exponent", "exponents"},
                                        planner.scan.real_type()}));
  planner.scan.plan.parts.push_back(part);
}

}  // namespace dynscan
