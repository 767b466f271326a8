// How generated functions call gridded data. They pass a lambda that makes the Grid from the kernel's
// arguments, so that its members are read where they are needed, and never copied.
#pragma once

#include "kernels/data/grid.hpp"

namespace dyn {

template <int Count>
struct Wides {
  Wide value[Count];
};

template <class Make>
using GridOf = decltype(Make()());

template <class Make>
DYN_INLINE auto place_of_lane(const Wides<GridOf<Make>::rank>& arguments, int index) {
  typename GridOf<Make>::Place at;
  DYN_UNROLL_STAGES
  for (int k = 0; k < GridOf<Make>::rank; ++k) {
    at.x[k] = lane(arguments.value[k], index);
    at.cell[k] = 0;
  }
  return at;
}

// Only this rare case needs the Grid in memory.
template <class Make>
DYN_APART double beside_missing(const typename GridOf<Make>::Place at, int code) {
  return Make()().beside_missing(at, code);
}

// Out of line, as a copy at each stage of a step would take long to compile.
template <class Make, int... Codes>
DYN_APART Wides<sizeof...(Codes)> interpolate_lanes(const Wides<GridOf<Make>::rank> arguments) {
  constexpr int count = sizeof...(Codes);
  constexpr int codes[] = {Codes...};
  const GridOf<Make> grid = Make()();
  // In a loop of their own, the lanes' searches overlap.
  typename GridOf<Make>::Place places[lane_count];
  bool inside[lane_count];
  DYN_ROLLED
  for (int i = 0; i < lane_count; ++i) {
    places[i] = place_of_lane<Make>(arguments, i);
    inside[i] = grid.locate(places[i]) < 0;
  }
  Wides<count> found;
  DYN_ROLLED
  for (int i = 0; i < lane_count; ++i) {
    // A place outside has the number of some cell too.
    const double sums[] = {grid.template sum<Codes>(places[i])...};
    DYN_UNROLL_STAGES
    for (int j = 0; j < count; ++j) set_lane(found.value[j], i, sums[j]);
    if (__builtin_expect(inside[i] && !grid.is_missing(sums[0]), 1)) continue;
    DYN_UNROLL_STAGES
    for (int j = 0; j < count; ++j)
      set_lane(found.value[j], i, inside[i] ? beside_missing<Make>(places[i], codes[j]) : not_a_number());
  }
  return found;
}

// The derivatives with these codes; 0 gives the value. They are NaN where the data have none.
template <int... Codes, class Make>
DYN_INLINE Wides<sizeof...(Codes)> interpolate(Make, const Wides<GridOf<Make>::rank>& arguments) {
  return interpolate_lanes<Make, Codes...>(arguments);
}

template <class Make>
DYN_APART Wide find_gaps(const Wides<GridOf<Make>::rank> arguments) {
  const GridOf<Make> grid = Make()();
  const Wide value = interpolate_lanes<Make, 0>(arguments).value[0];
  Wide gap = 0.0;
  for_each_lane(is_nan(value), [&](int i) {
    auto at = place_of_lane<Make>(arguments, i);
    bool finite = true;
    for (const double x : at.x) finite = finite && scalar::abs(x) < infinity();
    const int outside = grid.locate(at);
    set_lane(gap, i, !finite ? gap_none : outside < 0 ? gap_missing : gap_outside + outside);
  });
  return gap;
}

// Each lane's Gap. An argument that is not finite is no fault of the data.
template <class Make>
DYN_INLINE Wides<1> gap_at(Make, const Wides<GridOf<Make>::rank>& arguments) {
  return {{find_gaps<Make>(arguments)}};
}

}  // namespace dyn
