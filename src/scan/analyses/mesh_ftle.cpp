#include "kernels/analyses/mesh_ftle.hpp"

#include <cmath>

#include "scan/analyses/list.hpp"

namespace dynscan {

void plan_mesh_ftle(Setting& options, Planner& planner) {
  using Keys = dyn::MeshFtleKeys;
  options.as_map({});
  const FlowMap& map = std::get<FlowMap>(planner.scan.system.kind);
  KernelPart part{.type = "MeshFtle", .header = "mesh_ftle.hpp", .cost = 200, .registers = 30};
  part.settings.set(Keys::ftle_result, planner.add_result({"ftle",
                                                           "finite-time Lyapunov exponent of the flow map",
                                                           {"finite-time Lyapunov exponent", "exponents"},
                                                           planner.scan.real_type()}));
  part.settings.set(Keys::length, std::abs(map.time));
  part.settings.set(Keys::mesh_data, map.data);
  planner.scan.plan.parts.push_back(part);
}

}  // namespace dynscan
