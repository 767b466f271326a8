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

// Only this rare case needs the Grid in memory.
template <class Make>
DYN_APART double beside_missing(const typename GridOf<Make>::Place at, int code) {
  return Make()().beside_missing(at, code);
}

// Out of line, as a copy at each stage of a step would take long to compile.
template <class Make, int... Codes>
DYN_APART Wides<sizeof...(Codes)> interpolate_lanes(const Wides<GridOf<Make>::rank> arguments) {
  constexpr int count = sizeof...(Codes);
  const int codes[] = {Codes...};
  const GridOf<Make> grid = Make()();
  Guesses guesses[GridOf<Make>::rank];
  grid.guess(arguments.value, guesses);
  Wides<count> found;
  fill(found.value, Wide(not_a_number()));
  DYN_ROLLED
  for (int i = 0; i < lane_count; ++i) {
    typename GridOf<Make>::Place at;
    if (__builtin_expect(grid.locate(guesses, i, at) >= 0, 0)) continue;
    const double sums[] = {grid.template sum<Codes>(at)...};
    DYN_UNROLL_STAGES
    for (int j = 0; j < count; ++j) set_lane(found.value[j], i, sums[j]);
    if (__builtin_expect(!grid.is_missing(sums[0]), 1)) continue;
    DYN_UNROLL_STAGES
    for (int j = 0; j < count; ++j) set_lane(found.value[j], i, beside_missing<Make>(at, codes[j]));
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
  Guesses guesses[GridOf<Make>::rank];
  grid.guess(arguments.value, guesses);
  Mask lacking = is_nan(value);
  for (const Wide& argument : arguments.value) lacking = lacking && is_finite(argument);
  Wide gap = static_cast<double>(gap_none);
  for_each_lane(lacking, [&](int i) {
    typename GridOf<Make>::Place at;
    const int outside = grid.locate(guesses, i, at);
    set_lane(gap, i, outside < 0 ? gap_missing : gap_outside + outside);
  });
  return gap;
}

// Each lane's Gap. An argument that is not finite is no fault of the data.
template <class Make>
DYN_INLINE Wides<1> gap_at(Make, const Wides<GridOf<Make>::rank>& arguments) {
  return {{find_gaps<Make>(arguments)}};
}

}  // namespace dyn
