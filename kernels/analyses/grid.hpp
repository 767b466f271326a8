// Finds a state's cell in a grid of half-open bins over some of the observables.
#pragma once

#include "kernels/orbit/analysis.hpp"

namespace dyn {

struct GridKeys {
  DYN_KEY(Size, rank);
  DYN_KEY(Sizes, observable);  // along each axis
  DYN_KEY(Counts, bins);
  DYN_KEY(Count, cells);
  DYN_KEY(Sizes, fitted);  // whether an axis gets its range from a first pass
  DYN_KEY(Flag, any_fitted);
  DYN_KEY(Offset, extent);  // what that pass has found
  // Of the axes that are not fitted.
  DYN_KEY(RoundedList, from);
  DYN_KEY(RoundedList, to);
  DYN_KEY(RoundedList, bins_per_unit);
  DYN_KEY(Numbers, width);
};

// Calls visit(lane, cell).
template <class F>
DYN_INLINE void for_each_cell(const Int& cell, const Mask& lanes, F&& visit) {
  decltype(lane(Int(0), 0)) cells[lane_count];
  spill(cell, cells);
  if (lane_count > 1 && !any(!lanes)) {
    DYN_UNROLL_STAGES
    for (int i = 0; i < lane_count; ++i) visit(i, static_cast<u32>(cells[i]));
  } else {
    for_each_lane(lanes, [&](int i) { visit(i, static_cast<u32>(cells[i])); });
  }
}

template <class Settings>
struct Grid {
  static constexpr int rank = Settings::rank;

  // Only fitted axes differ between lanes; the compiler drops the values of the others.
  Real fitted_from[rank], fitted_to[rank], fitted_scale[rank];

  template <class Here>
  DYN_INLINE void attach(const Here& context) {
    for (int index = 0; index < lane_count && Settings::any_fitted; ++index)
      fit(context.bundle[index] + Settings::extent(), index);
  }

  // The row-major number of the cell. Lanes outside the grid are taken out of `inside`.
  DYN_INLINE Int cell(const Real* value, Mask& inside) const {
    Int number = 0;
    DYN_UNROLL
    for (int i = 0; i < rank; ++i) {
      const bool fitted = Settings::fitted(i);
      const auto bins = static_cast<i32>(Settings::bins(i));
      const Real from = fitted ? fitted_from[i] : Real(Settings::from(i));
      const Real to = fitted ? fitted_to[i] : Real(Settings::to(i));
      const Real scale = fitted ? fitted_scale[i] : Real(Settings::bins_per_unit(i));
      const Real& x = value[Settings::observable(i)];
      inside = both(inside, fitted ? both(x >= from, x <= to) : both(is_at_least(x, from), x < to));
      // Rounding can carry a state just below the upper edge into a bin that does not exist.
      const Int bin = lesser(truncate(select_for_conversion(inside, (x - from) * scale)), Int(bins - 1));
      number = i == 0 ? bin : number * Int(bins) + bin;
    }
    return number;
  }

 private:
  // Bins are never so narrow that rounding alone would split a fixed point into bands.
  DYN_INLINE void fit(const u64* extent, int index) {
    DYN_UNROLL
    for (int i = 0; i < Settings::rank; ++i) {
      const double from = -from_ordered_key(extent[2 * i]);
      const double to = from_ordered_key(extent[2 * i + 1]);
      const double narrowest = 64 * epsilon * larger(larger(scalar::abs(from), scalar::abs(to)), 1e-20);
      set_lane(fitted_from[i], index, from);
      set_lane(fitted_to[i], index, to);
      set_lane(fitted_scale[i], index,
               smaller(static_cast<double>(Settings::bins(i)) / (to - from), 1 / narrowest));
    }
  }

  // The difference is needed anyway, and testing its sign leaves a GPU's scarce double-precision units alone.
  // An edge at zero must be -0, or else x = -0 would lie below it.
  static DYN_INLINE Mask is_at_least(const Real& x, const Real& edge) {
#if DYN_GPU
    if constexpr (sizeof(Real) == sizeof(double)) return __double2hiint(x - edge) >= 0;
#endif
    return x >= edge;
  }

  // C++ leaves the conversion of a huge value undefined; a GPU saturates.
  static DYN_INLINE Real select_for_conversion(const Mask& inside, const Real& value) {
    return DYN_GPU ? value : select(inside, value, Real(0));
  }
};

}  // namespace dyn
