// What one call of a system file is given.
#pragma once

#include "kernels/lanes/precision.hpp"

namespace dyn {

// The names have a prefix that the file's own macros cannot have.
struct SourceCall {
  Scalar* dyn_state;
  Scalar* dyn_nstate;
  const Scalar* dyn_param;
  long dyn_i;
  double dyn_t;
  char dyn_symbol = '?';
};

}  // namespace dyn
