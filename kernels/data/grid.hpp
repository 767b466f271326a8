// Interpolates gridded data, in double precision whatever the scan's.
//
// Along a linear axis a place draws on the values at 2 nodes, and along a cubic one on 4 coefficients of a
// spline. That is the axis's *width*. The result is the sum over this *stencil*, with each axis's weights; a
// derivative only has other weights. A missing value is NaN, and so spoils each sum that it enters.
#pragma once

#include "kernels/data/axis.hpp"
#include "kernels/data/row.hpp"

namespace dyn {

// Where the lanes lie along an axis: in its one period, and in which cell if the spacing is even.
struct Guesses {
  Wide x, cell;

  Guesses() = default;
  DYN_INLINE Guesses(const GridAxis& axis, const Wide& argument) : x(argument) {
    if (axis.period != 0)
      x = fma(Wide(-axis.period), floor((x - Wide(axis.origin)) * Wide(axis.per_period)), x);
    cell = lesser(greater((x - Wide(axis.first)) * Wide(axis.density), Wide(0.0)), Wide(axis.last_cell));
  }
};

// Puts a guess right, and moves `x` into that cell. Returns false if it lies outside, or is NaN.
DYN_INLINE bool find_cell(const GridAxis& axis, double& x, int& cell) {
  if (__builtin_expect(x >= axis.cells[cell].start && x < axis.cells[cell].end, 1)) return true;
  if (!(x >= axis.low && x <= axis.high)) return false;
  x = smaller(larger(x, axis.first), axis.last);
  cell = 0;
  DYN_ROLLED
  for (int left = static_cast<int>(axis.last_cell) + 1; left > 1; left -= left / 2)
    cell += axis.cells[cell + left / 2].start <= x ? left / 2 : 0;
  return true;
}

// Of the derivative of this order, at `x` within a cell.
template <int Width>
DYN_INLINE Row<Width> weights_along(const GridAxis& axis, int cell, double x, int order) {
  const double offset = x - axis.cells[cell].start;
  if constexpr (Width == 2) {
    const double per_width = axis.cells[cell].per_width;
    const double share = offset * per_width;
    return order == 0 ? Row<2>{{1 - share, share}} : Row<2>{{-per_width, per_width}};
  } else {
    const auto coefficient = [&](int power) {
      const int factor = (order > 0 ? power : 1) * (order > 1 ? power - 1 : 1);
      return Row<4>::at(axis.splines[cell].power[power]).times(factor);
    };
    Row<4> sum = coefficient(3);
    DYN_UNROLL_STAGES
    for (int power = 2; power >= 0; --power) {
      if (power >= order) sum = sum.times_plus(offset, coefficient(power));
    }
    return sum;
  }
}

// `Value` is how the data are stored. The last axis has the stride 1.
template <class Value, int... Widths>
struct DataGrid {
  static constexpr int rank = sizeof...(Widths);
  static constexpr int stencil = (Widths * ...);

  const Value* values;
  GridAxis axis[rank];

  struct Place {
    double x[rank];
    int cell[rank];
  };

  DYN_INLINE void guess(const Wide (&arguments)[rank], Guesses (&guesses)[rank]) const {
    DYN_UNROLL_STAGES
    for (int k = 0; k < rank; ++k) guesses[k] = Guesses(axis[k], arguments[k]);
  }

  // One lane's place. Returns the first axis that it lies outside of, or -1.
  DYN_INLINE int locate(const Guesses (&guesses)[rank], int index, Place& at) const {
    DYN_UNROLL_STAGES
    for (int k = 0; k < rank; ++k) {
      at.x[k] = lane(guesses[k].x, index);
      at.cell[k] = static_cast<int>(lane(guesses[k].cell, index));
      if (!find_cell(axis[k], at.x[k], at.cell[k])) return k;
    }
    return -1;
  }

  // Several derivatives at one place have most of their work in common, which the compiler finds.
  template <int Code>
  DYN_INLINE double sum(const Place& at) const {
    constexpr int last = rank - 1;
    const Value* corner = values + at.cell[last];
    DYN_UNROLL_STAGES
    for (int k = 0; k < last; ++k) corner += at.cell[k] * axis[k].stride;
    return row_total(rows_summed<Code, last - 1>(at, corner).times(weights<Code, last>(at)));
  }

  // For a place whose sum is NaN. If it lies on a node, the missing value may be in the cell that begins
  // there and have no weight, or the cell on the other side may be whole. So this tries each choice of the
  // axes along which the place is on a node.
  DYN_APART double beside_missing(const Place& at, int code) const {
    Place across = at;
    int on_nodes = 0;
    DYN_ROLLED
    for (int k = 0; k < rank; ++k) {
      const GridCell& cell = axis[k].cells[at.cell[k]];
      const double share = (at.x[k] - cell.start) * cell.per_width;
      const bool at_start = share <= node_slack;
      if (!at_start && share < 1 - node_slack) continue;
      on_nodes |= 1 << k;
      across.x[k] = at_start ? cell.start : cell.end;
      across.cell[k] =
          smaller(larger(at.cell[k] + (at_start ? -1 : 1), 0), static_cast<int>(axis[k].last_cell));
    }
    DYN_ROLLED
    for (int chosen = 1; chosen <= on_nodes; ++chosen) {
      if ((chosen & ~on_nodes) != 0) continue;
      const double found = sum_without_zeros(at, across, chosen, code);
      if (!is_missing(found)) return found;
    }
    return not_a_number();
  }

  static DYN_INLINE bool is_missing(double value) { return !(value == value); }  // NOLINT(misc-redundant-*)

 private:
  static DYN_INLINE constexpr int width(int k) {
    constexpr int all[] = {Widths...};
    return all[k];
  }

  template <int Code, int K>
  DYN_INLINE auto weights(const Place& at) const {
    return weights_along<width(K)>(axis[K], at.cell[K], at.x[K], order_along(K, Code));
  }

  // Over the axes up to K. The first is usually time, along which no derivative is wanted, so its sums are
  // taken first and serve all derivatives.
  template <int Code, int K>
  DYN_INLINE auto rows_summed(const Place& at, const Value* corner) const {
    if constexpr (K < 0) {
      return Row<width(rank - 1)>::at(corner);
    } else {
      const auto weight = weights<Code, K>(at);
      const u64 stride = axis[K].stride;
      auto sum = rows_summed<Code, K - 1>(at, corner).times(weight.value[0]);
      sum = rows_summed<Code, K - 1>(at, corner + stride).times_plus(weight.value[1], sum);
      if constexpr (width(K) == 4) {
        sum = rows_summed<Code, K - 1>(at, corner + 2 * stride).times_plus(weight.value[2], sum);
        sum = rows_summed<Code, K - 1>(at, corner + 3 * stride).times_plus(weight.value[3], sum);
      }
      return sum;
    }
  }

  // Along the `chosen` axes the place is that of `across`.
  DYN_INLINE double sum_without_zeros(const Place& own, const Place& across, int chosen, int code) const {
    double weight[rank][4];
    const Value* corner = values;
    DYN_ROLLED
    for (int k = 0; k < rank; ++k) {
      const Place& at = (chosen >> k & 1) != 0 ? across : own;
      const int order = order_along(k, code);
      corner += at.cell[k] * axis[k].stride;
      if (width(k) == 4) {
        const Row<4> row = weights_along<4>(axis[k], at.cell[k], at.x[k], order);
        for (int i = 0; i < 4; ++i) weight[k][i] = row.value[i];
      } else {
        const Row<2> row = weights_along<2>(axis[k], at.cell[k], at.x[k], order);
        const bool at_end =
            order == 0 && at.x[k] == axis[k].cells[at.cell[k]].end;  // Rounding would hide it.
        for (int i = 0; i < 2; ++i) weight[k][i] = at_end ? i : row.value[i];
      }
    }
    double sum = 0;
    DYN_ROLLED
    for (int node = 0; node < stencil; ++node) {
      double product = 1;
      u64 offset = 0;
      DYN_UNROLL_STAGES
      for (int k = 0, rest = node; k < rank; rest /= width(k++)) {
        product *= weight[k][rest % width(k)];
        offset += rest % width(k) * axis[k].stride;
      }
      if (product != 0) sum = scalar::fma(product, corner[offset], sum);
    }
    return sum;
  }
};

}  // namespace dyn
