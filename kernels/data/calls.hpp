// How generated functions call gridded data. They name a struct, `Data`, whose make() builds the DataGrid
// from the kernel's arguments. Its members are thus read where they are needed, and never copied.
//
// All these functions are out of line, as a copy at each stage of a step would take long to compile.
#pragma once

#include "kernels/data/grid.hpp"

namespace dyn {

template <int Count>
struct Wides {
  Wide value[Count];
};

template <class Data>
using GridOf = decltype(Data::make());

// Only this rare case needs the DataGrid in memory.
template <class Data>
DYN_APART double beside_missing(const typename GridOf<Data>::Place at, int code) {
  return Data::make().beside_missing(at, code);
}

// The derivatives with these codes; 0 gives the value. They are NaN where the data have none.
template <class Data, int... Codes>
DYN_APART Wides<sizeof...(Codes)> interpolate(const Wides<GridOf<Data>::rank> arguments) {
  constexpr int count = sizeof...(Codes);
  const int codes[] = {Codes...};
  const GridOf<Data> grid = Data::make();
  Guesses guesses[GridOf<Data>::rank];
  grid.guess(arguments.value, guesses);
  Wides<count> found;
  fill(found.value, Wide(not_a_number()));
  DYN_ROLLED
  for (int i = 0; i < lane_count; ++i) {
    typename GridOf<Data>::Place at;
    if (__builtin_expect(grid.locate(guesses, i, at) >= 0, 0)) continue;
    const double sums[] = {grid.template sum<Codes>(at)...};
    DYN_UNROLL_STAGES
    for (int j = 0; j < count; ++j) set_lane(found.value[j], i, sums[j]);
    if (__builtin_expect(!grid.is_missing(sums[0]), 1)) continue;
    DYN_UNROLL_STAGES
    for (int j = 0; j < count; ++j) set_lane(found.value[j], i, beside_missing<Data>(at, codes[j]));
  }
  return found;
}

// Each lane's Gap. An argument that is not finite is no fault of the data.
template <class Data>
DYN_APART Wides<1> find_gaps(const Wides<GridOf<Data>::rank> arguments) {
  const GridOf<Data> grid = Data::make();
  Guesses guesses[GridOf<Data>::rank];
  grid.guess(arguments.value, guesses);
  Mask lacking = is_nan(interpolate<Data, 0>(arguments).value[0]);
  for (const Wide& argument : arguments.value) lacking = lacking && is_finite(argument);
  Wide gap = static_cast<double>(gap_none);
  for_each_lane(lacking, [&](int i) {
    typename GridOf<Data>::Place at;
    const int outside = grid.locate(guesses, i, at);
    set_lane(gap, i, outside < 0 ? gap_missing : gap_outside + outside);
  });
  return {{gap}};
}

}  // namespace dyn
