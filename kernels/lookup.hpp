// How generated functions read arrays.
#pragma once

#include "kernels/arrays.hpp"
#include "kernels/data/calls.hpp"
#include "kernels/lanes.hpp"

namespace dyn {

// `view` is one of those in arrays.hpp. They work in double precision, whatever the scan's.
#if DYN_GPU
template <class View, class T>
DYN_INLINE T look_up(const View& view, const T& a, const T& b = T(0)) {
  return static_cast<T>(view(a, b));
}
#else
template <class View, class T>
__attribute__((noinline, pure)) Lanes<T> look_up(const View view, const Lanes<T> a,
                                                 const Lanes<T> b = Lanes<T>(0)) {
  // With fixed steps, all lanes ask for the same time.
  if (!any(a != Lanes<T>(lane(a, 0)) || b != Lanes<T>(lane(b, 0))))
    return static_cast<T>(view(lane(a, 0), lane(b, 0)));
  Lanes<T> found;
  for (int i = 0; i < lane_count; ++i) set_lane(found, i, view(lane(a, i), lane(b, i)));
  return found;
}
#endif

}  // namespace dyn
