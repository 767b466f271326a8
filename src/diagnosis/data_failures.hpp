// Words for the failures that kernels/orbit/faults.hpp describes. They need only the axes of the data, so an
// output can explain itself when its data are gone.
#pragma once

#include "diagnosis/point_model.hpp"
#include "kernels/launch.hpp"

namespace dynscan {

struct FaultText {
  std::string what;
  std::string advice;
};

bool is_fault(dyn::Failure failure);

// `when` is empty, or as in " soon after t = 3". `afresh` is false for an orbit that goes on from another.
FaultText explain_fault(dyn::Failure failure, PointModel& model, bool afresh, const std::string& when);

}  // namespace dynscan
