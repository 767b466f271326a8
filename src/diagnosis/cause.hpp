// Why one orbit failed, in words.
#pragma once

#include <string>

namespace dynscan {

struct Cause {
  std::string what;
  std::string advice;  // two points with the same advice have the same cause
  bool is_fault = true;
};

}  // namespace dynscan
