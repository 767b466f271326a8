// An orbit's times. Kernels count the time that has elapsed, which grows whichever way `t` runs.
#pragma once

#include "kernels/lanes.hpp"

namespace dyn {

// Times that rounding alone sets apart count as the same: the 500th of periods T ends an orbit of 500 T.
constexpr double time_slack = 1 + 0x1p-48;

struct Course {
  Wide start, length;
  Wide transient;
  Wide dt;        // the fixed step, or the longest adaptive one
  Wide interval;  // between samples, or stroboscopic points
  Real heading;   // 1 forward, -1 backward

  DYN_INLINE Wide time(const Wide& elapsed) const { return fma(widen(heading), elapsed, start); }
  DYN_INLINE Wide intervals_in(const Wide& elapsed) const {
    return floor(elapsed * Wide(time_slack) / interval);
  }
};

}  // namespace dyn
