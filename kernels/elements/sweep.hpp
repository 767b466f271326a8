// Eliminates the pivots of a dense front by Gauss and Jordan's method, a panel at a time.
//
// Each *line* of a front's memory is a column of its matrix [A B; C D], where A belongs to the pivots. The
// sweep leaves [inv(A), -inv(A) B; C inv(A), D - C inv(A) B]. That takes a little more work than triangular
// factors, but solving is then two products with a vector, in which no thread waits for another.
//
// Every entry gets the same operations in the same order, whichever threads share the work.
#pragma once

#include "kernels/elements/mesh.hpp"

namespace dyn {

// The magnitude of each pivot's row in the whole matrix, by which the pivot is judged.
template <int Variables>
struct RowSizes {
  const double* row_sums;

  DYN_INLINE double of(u32 unknown) const { return row_sums[u64{unknown} * Variables + unknown % Variables]; }
};

// The `width` pivots from the front's unknown `first` on. One version of the code serves all widths up to
// `Most`, by padding with zeros; the host sees to it that most panels are nearly full.
template <int Most>
struct Panel {
  double* matrix;  // Room for the inverse and the multipliers follows it.
  u32 size;
  u32 first;
  u32 width;

  // Returns false on the group's first thread if a pivot is no more than rounding errors.
  template <class Group, class Sizes>
  DYN_INLINE bool eliminate(Group& group, Sizes&& row_size) const {
    share(group, others(), [&](u32 other) { copy_panel(line_of(other), Real(-1), multipliers(other)); });
    const bool regular = group.rank() != 0 || invert(row_size);
    group.sync();
    share(group, vectors_for(size), [&](u32 i) { scale_own_lines(i * lane_count); });
    group.sync();
    // So many lines stay in the cache while their entries pass.
    constexpr u32 block = DYN_GPU ? 8 : 32;
    share_lines(group, (others() + block - 1) / block, vectors_for(size), [&](u32 which, u32 begin, u32 end) {
      for (u32 i = begin; i < end; ++i)
        update(which * block, smaller((which + 1) * block, others()), i * lane_count);
    });
    group.sync();
    return regular;
  }

 private:
  using Lines = Real[Most];
  using Square = double[Most][panel_width];

  DYN_INLINE double* line(u32 index) const { return matrix + u64{index} * front_pitch(size); }
  // The lines outside the panel are numbered on their own.
  DYN_INLINE u32 others() const { return size - width; }
  DYN_INLINE u32 line_of(u32 other) const { return other < first ? other : other + width; }
  DYN_INLINE double* inverse(u32 index) const { return line(size) + u64{index} * panel_width; }
  DYN_INLINE double* multipliers(u32 other) const { return inverse(panel_width + other); }

  // A line's entries for the panel, times a sign.
  DYN_INLINE void copy_panel(u32 index, const Real& sign, double* to) const {
    Real values[vectors_for(Most)];
    DYN_UNROLL_STAGES
    for (u32 j = 0; j < Most; j += lane_count)
      values[j / lane_count] = select(among(j, 0, width), sign * load(line(index) + first + j), Real(0));
    DYN_UNROLL_STAGES
    for (u32 j = 0; j < Most; j += lane_count) store(values[j / lane_count], to + j);
  }

  // Of the panel's own square. The diagonal is kept unless it is weak, since variables in different units
  // make the largest entry a poor guide. A row of size 0 belongs to a held value, or lacks its own variable.
  template <class Sizes>
  DYN_INLINE bool invert(Sizes&& row_size) const {
    constexpr double weak = 1e-6;
    alignas(64) Square a;
    DYN_ROLLED
    for (u32 i = 0; i < Most; ++i) copy_panel(first + smaller(i, width - 1), Real(i < width ? 1 : 0), a[i]);
    bool regular = true;
    u32 chosen[Most];
    DYN_ROLLED
    for (u32 k = 0; k < width; ++k) {
      const double scale = row_size(first + k);
      u32 best = k;
      if (scale == 0 || scalar::abs(a[k][k]) < weak * scale) {
        DYN_ROLLED
        for (u32 i = k + 1; i < width; ++i) best = scalar::abs(a[i][k]) > scalar::abs(a[best][k]) ? i : best;
        DYN_ROLLED
        for (u32 j = 0; j < (best != k ? width : 0); ++j) exchange(a[k][j], a[best][j]);
      }
      chosen[k] = best;
      regular = regular && scalar::abs(a[k][k]) > 8 * epsilon * scale;
      reduce_square(a, k);
    }
    DYN_ROLLED
    for (u32 k = width; k-- > 0;) {
      DYN_ROLLED
      for (u32 i = 0; i < (chosen[k] != k ? width : 0); ++i) exchange(a[i][k], a[i][chosen[k]]);
    }
    DYN_ROLLED
    for (u32 i = 0; i < width; ++i) {
      for (u32 j = 0; j < Most; j += lane_count) store(load(&a[i][j]), inverse(i) + j);
    }
    return regular;
  }

  static DYN_INLINE void reduce_square(Square& a, u32 k) {
    const Real reciprocal = 1 / a[k][k];
    double factor[Most];
    DYN_UNROLL_STAGES
    for (int i = 0; i < Most; ++i) factor[i] = a[i][k];
    DYN_ROLLED
    for (u32 j = 0; j < Most; j += lane_count) {
      const Mask at_pivot = among(j, k, 1);
      const Real scaled = select(at_pivot, Real(1), load(&a[k][j])) * reciprocal;
      DYN_UNROLL_STAGES
      for (int i = 0; i < Most; ++i)
        store(fma(Real(factor[i]), -scaled, select(at_pivot, Real(0), load(&a[i][j]))), &a[i][j]);
      store(scaled, &a[k][j]);
    }
  }

  // Those past the width repeat the last, and meet factors of 0.
  DYN_INLINE void load_own_lines(u32 column, Lines& own) const {
    DYN_UNROLL_STAGES
    for (u32 k = 0; k < Most; ++k) own[k] = load(line(first + smaller(k, width - 1)) + column);
  }

  static DYN_INLINE Real combined(const double* factors, const Lines& lines, Real sum) {
    DYN_UNROLL_STAGES
    for (int k = 0; k < Most; ++k) sum = fma(Real(factors[k]), lines[k], sum);
    return sum;
  }

  // Multiplies them by the inverse. The square itself counts as the identity, and so becomes the inverse.
  DYN_INLINE void scale_own_lines(u32 column) const {
    const Mask in_square = among(column, first, width);
    Lines old;
    load_own_lines(column, old);
    if (any(in_square)) {
      DYN_UNROLL_STAGES
      for (u32 k = 0; k < Most; ++k)
        old[k] = select(in_square, select(among(column, first + k, 1), Real(1), Real(0)), old[k]);
    }
    DYN_ROLLED
    for (u32 i = 0; i < width; ++i) store(combined(inverse(i), old, Real(0)), line(first + i) + column);
  }

  DYN_INLINE void update(u32 begin, u32 end, u32 column) const {
    // A GPU must load several lines before it stores any, so that their latencies overlap.
    constexpr u32 together = DYN_GPU ? 4 : 1;
    const Mask in_square = among(column, first, width);
    Lines own;
    load_own_lines(column, own);
    DYN_ROLLED
    for (u32 other = begin; other < end; other += together) {
      Real sums[together];
      DYN_UNROLL_ON_GPU
      for (u32 i = 0; i < together; ++i) {
        const u32 at = i == 0 ? other : smaller(other + i, end - 1);
        sums[i] =
            combined(multipliers(at), own, select(in_square, Real(0), load(line(line_of(at)) + column)));
      }
      DYN_UNROLL_ON_GPU
      for (u32 i = 0; i < together; ++i) {
        if (i == 0 || other + i < end) store(sums[i], line(line_of(other + i)) + column);
      }
    }
  }
};

// Returns false, on the group's first thread, if the matrix is singular.
template <int Variables, class Group>
DYN_PHASE bool sweep_front(Group& group, const Front& front, double* matrix, RowSizes<Variables> rows) {
  constexpr u32 most = panel_nodes(Variables) * Variables;
  const u32 size = front.size, pivots = front.pivots, first_pivot = front.first_pivot;
  const auto row_size = [&](u32 pivot) { return rows.of(first_pivot + pivot); };
  bool regular = true;
  DYN_ROLLED
  for (u32 first = 0; first < pivots; first += most)
    regular &= Panel<most>{matrix, size, first, smaller(pivots - first, most)}.eliminate(group, row_size);
  return regular;
}

}  // namespace dyn
