#include "scan/analyses/list.hpp"

namespace dynscan {

void plan_ftle(Setting& options, Planner& planner) {
  const System& system = planner.scan.system;
  options.as_map({"transient"});
  KernelPart part{.type = system.flow ? "FlowFtle" : "Ftle", .header = "ftle.hpp"};
  planner.set_begin(part, options);
  const auto dimension = static_cast<int>(system.dimension());
  part.cost = dimension * (planner.add_variational_equations(part, options, system.dimension(), false) +
                           2 * dimension + 4);
  part.settings.set("ftle_result",
                    planner.add_result({"ftle", "finite-time Lyapunov exponent", planner.scan.real_type()}));
  planner.scan.plan.parts.push_back(part);
}

}  // namespace dynscan
