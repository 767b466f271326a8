#include "diagnosis/flow_map_failures.hpp"

#include <fmt/core.h>

namespace dynscan {

std::vector<Finding> explain_flow_map_failures(const Tally& tally) {
  std::vector<Finding> findings;
  const auto tell = [&](dyn::Failure failure, std::string_view cause) {
    const FailedPoints& failed = tally.failures[failure];
    if (failed.count == 0) return;
    findings.push_back({fmt::format("no exponent (status {}) for {}{} at point {}: {}",
                                    int{status_of(failure)}, counted(failed.count, "point"),
                                    failed.count == 1 ? "" : ", the first", failed.first, cause)});
  };
  tell(dyn::failure_derivative,
       "its neighbours do not span the space. It is in no face, or only in flat ones; check the faces");
  tell(dyn::failure_missing_value,
       "its end, or too many of its neighbours' ends, are not finite in the flow map");
  return findings;
}

}  // namespace dynscan
