// Why the equations of finite elements were not solved.
#pragma once

#include "diagnosis/cause.hpp"
#include "diagnosis/point_model.hpp"
#include "kernels/launch.hpp"

namespace dynscan {

// None for a failure of another kind. `when` tells about when it happened, and `partial_term` is a term of
// the equations that is not defined for all states; either may be empty.
std::optional<Cause> why_unsolved(dyn::Failure failure, PointModel& model, const std::string& when,
                                  const std::string& partial_term);

}  // namespace dynscan
