// An orbit between launches. Its record is a row of doubles, which hold every Real and every count
// exactly and do not depend on the back end or the number of lanes. Each part of an orbit lists its
// values once, in `serialise(visit)`.
#pragma once

#include "kernels/lanes.hpp"

namespace dyn {

enum class Transfer { count, save, load };

template <Transfer Direction>
struct RecordVisitor {
  static constexpr bool saves = Direction == Transfer::save;
  static constexpr bool loads = Direction == Transfer::load;

  double* const* records;  // one for each lane
  Mask lanes;              // those to save
  u32 position = 0;

  template <class T>
  DYN_INLINE void value(T& field) {
    if constexpr (Direction == Transfer::save) {
      for_each_lane(lanes, [&](int i) { records[i][position] = lane(field, i); });
    } else if constexpr (Direction == Transfer::load) {
      for (int i = 0; i < lane_count; ++i) set_lane(field, i, records[i][position]);
    }
    ++position;
  }
  DYN_INLINE void value(Mask& field) {
    Real number = Direction == Transfer::save ? select(field, Real(1), Real(0)) : Real(0);
    value(number);
    if constexpr (Direction == Transfer::load) field = number != Real(0);
  }
#if !DYN_GPU
  DYN_INLINE void value(double& field) {
    Wide number = Direction == Transfer::save ? field : 0.0;
    value(number);
    if constexpr (Direction == Transfer::load) field = lane(number, 0);
  }
#endif
  // A count that all lanes of a group share.
  DYN_INLINE void value(u64& field) {
    Wide number = Direction == Transfer::save ? static_cast<double>(field) : 0.0;
    value(number);
    if constexpr (Direction == Transfer::load) field = static_cast<u64>(lane(number, 0));
  }
  template <class T, int N>
  DYN_INLINE void value(T (&array)[N]) {
    DYN_UNROLL_VECTORS
    for (int i = 0; i < N; ++i) value(array[i]);
  }

  template <class... T>
  DYN_INLINE void operator()(T&... field) {
    (value(field), ...);
  }
};

}  // namespace dyn
