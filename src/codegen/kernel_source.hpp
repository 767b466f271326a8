// A scan as one translation unit, which both back ends compile.
#pragma once

#include <string>

#include "scan/scan.hpp"

namespace dynscan {

struct KernelSource {
  std::string text;
  int registers = 0;  // about how many values the inner loop keeps
  int value_bytes = 8;
};

KernelSource generate_kernel(const Scan& scan);

}  // namespace dynscan
