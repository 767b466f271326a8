#pragma once

#include <chrono>

namespace dynscan {

// Seconds on a clock that never jumps.
inline double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

inline std::chrono::duration<double> seconds(double count) { return std::chrono::duration<double>(count); }

}  // namespace dynscan
