// One lap of a map's cycle, and the derivative of its end by its start.
#pragma once

#include "kernels/analyses/tangents.hpp"
#include "kernels/matrix.hpp"
#include "kernels/orbit/repeats.hpp"

namespace dyn {

struct Multiplier {
  double value;   // the largest in modulus, signed where it is real
  double margin;  // how far rounding can have moved it

  DYN_INLINE bool stable() const { return scalar::abs(value) < 1 - margin; }
  DYN_INLINE bool unstable() const { return scalar::abs(value) > 1 + margin; }
};

// `Settings` has the generated `tangent`.
template <class Settings>
struct Lap {
  using System = typename Settings::System;
  static constexpr int dimension = System::dimension;

  Real end[dimension];
  Real columns[dimension][dimension];  // times two to the power of `doublings`
  Int doublings;
  Real extent;  // the largest size of a variable on the way
  // The derivative and the extent are in these units, which are powers of two.
  Real unit[dimension];

  DYN_INLINE Lap() { fill(unit, Real(1)); }

  DYN_INLINE Real size_of(const Real* x) const {
    Real size = Real(0);
    DYN_UNROLL
    for (int i = 0; i < dimension; ++i) size = greater(abs(x[i]) / unit[i], size);
    return size;
  }

  // Lanes with a period of 0 stay where they are.
  DYN_COLD void take(const Context<System>& context, const Real* start, const Real& period) {
    DYN_UNROLL
    for (int i = 0; i < dimension; ++i) {
      end[i] = start[i];
      fill(columns[i], Real(0));
      columns[i][i] = unit[i];
    }
    doublings = Int(0);
    extent = size_of(end);
    DYN_ROLLED
    for (Real left = period; any(left > Real(0)); left = left - Real(1)) {
      const Mask going = left > Real(0);
      Real moved[dimension][dimension], x[dimension];
      Settings::template tangent<dimension>(context.constant, end, Moment{}, columns, moved);
      Real size = Real(0);
      DYN_UNROLL
      for (int k = 0; k < dimension; ++k) size = greater(max_norm(moved[k]), size);
      Int removed = doublings;
      const Real scale = take_exponent(size, removed);
      doublings = select(going && size > Real(0), removed, doublings);
      DYN_UNROLL
      for (int k = 0; k < dimension; ++k) {
        DYN_UNROLL
        for (int i = 0; i < dimension; ++i) columns[k][i] = select(going, moved[k][i] * scale, columns[k][i]);
      }
      copy(end, x);
      apply_map(context, x, Moment{});
      copy_where(going, x, end);
      extent = greater(size_of(end), extent);
    }
  }

  // The derivative is the matrix times the scale.
  DYN_INLINE Matrix<dimension> matrix(int index) const {
    Matrix<dimension> result;
    for (int k = 0; k < dimension; ++k) {
      for (int i = 0; i < dimension; ++i) result.at[i][k] = lane(columns[k][i], index) / lane(unit[i], index);
    }
    return result;
  }
  DYN_INLINE double scaled(double value, int index) const {
    return scalar::ldexp(value, static_cast<int>(lane(doublings, index)));
  }

  // A double eigenvalue, as at the edge of a conservative map's island, moves by the root of an error.
  DYN_INLINE Multiplier multiplier(int index, double period) const {
    const Matrix<dimension> derivative = matrix(index);
    const Eigenvalue largest = derivative.largest_eigenvalue();
    const double size = scaled(largest.size, index);
    const double norm = smaller(scaled(derivative.norm(), index), 1e300);
    const double margin =
        dimension == 1 ? 16 * epsilon * period : scalar::sqrt(epsilon * period) * larger(norm, 1.0);
    return {largest.negative ? -size : size, size > 2 && size > norm / 1024 ? 0 : margin};
  }
};

}  // namespace dyn
