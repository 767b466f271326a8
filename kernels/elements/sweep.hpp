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

// `Width` is the number of pivots in the panel, which begins with the front's unknown `first`.
template <int Width>
struct Panel {
  double* matrix;  // Room for the inverse and the multipliers follows it.
  u32 size;
  u32 first;

  // Returns false on the group's first thread if a pivot is no more than rounding errors.
  template <class Group, class Sizes>
  DYN_INLINE bool eliminate(Group& group, Sizes&& row_size) const {
    share(group, others(), [&](u32 other) {
      const double* from = line(line_of(other)) + first;
      double values[Width];
      unrolled<Width>([&](auto k) { values[k.value] = from[k.value]; });
      unrolled<Width>([&](auto k) { multipliers(other)[k.value] = -values[k.value]; });
    });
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
  DYN_INLINE double* line(u32 index) const { return matrix + u64{index} * front_pitch(size); }
  // The lines outside the panel are numbered on their own.
  DYN_INLINE u32 others() const { return size - Width; }
  DYN_INLINE u32 line_of(u32 other) const { return other < first ? other : other + Width; }
  DYN_INLINE double* inverse(u32 index) const { return line(size) + index * panel_width; }
  DYN_INLINE double* multipliers(u32 other) const { return inverse(panel_width + other); }

  // Of the panel's own square. The diagonal is kept unless it is weak, since variables in different units
  // make the largest entry a poor guide. A row of size 0 belongs to a held value, or lacks its own variable.
  template <class Sizes>
  DYN_INLINE bool invert(Sizes&& row_size) const {
    constexpr double weak = 1e-6;
    constexpr u32 padded = vectors_for(Width) * lane_count;
    alignas(64) double a[Width][padded];
    for (u32 i = 0; i < Width; ++i) {
      for (u32 j = 0; j < Width; j += lane_count)
        store(select(among(j, 0, Width), load(line(first + i) + first + j), Real(0)), &a[i][j]);
    }
    bool regular = true;
    u32 chosen[Width];
    DYN_ROLLED
    for (u32 k = 0; k < Width; ++k) {
      const double scale = row_size(first + k);
      u32 best = k;
      if (scale == 0 || scalar::abs(a[k][k]) < weak * scale) {
        for (u32 i = k + 1; i < Width; ++i) best = scalar::abs(a[i][k]) > scalar::abs(a[best][k]) ? i : best;
        for (u32 j = 0; j < Width && best != k; ++j) exchange(a[k][j], a[best][j]);
      }
      chosen[k] = best;
      regular = regular && scalar::abs(a[k][k]) > 8 * epsilon * scale;
      reduce_square(a, k);
    }
    DYN_ROLLED
    for (u32 k = Width; k-- > 0;) {
      for (u32 i = 0; i < Width && chosen[k] != k; ++i) exchange(a[i][k], a[i][chosen[k]]);
    }
    for (u32 i = 0; i < Width; ++i) {
      for (u32 j = 0; j < Width; j += lane_count) store(load(&a[i][j]), inverse(i) + j);
    }
    return regular;
  }

  template <class Square>
  static DYN_INLINE void reduce_square(Square& a, u32 k) {
    const Real reciprocal = 1 / a[k][k];
    double factor[Width];
    unrolled<Width>([&](auto i) { factor[i.value] = -a[i.value][k]; });
    DYN_UNROLL_ON_GPU
    for (u32 j = 0; j < Width; j += lane_count) {
      const Mask at_pivot = among(j, k, 1);
      const Real scaled = select(at_pivot, Real(1), load(&a[k][j])) * reciprocal;
      unrolled<Width>([&](auto i) {
        double* entry = &a[i.value][j];
        store(fma(Real(factor[i.value]), scaled, select(at_pivot, Real(0), load(entry))), entry);
      });
      store(scaled, &a[k][j]);
    }
  }

  // Multiplies them by the inverse. The square itself counts as the identity, and so becomes the inverse.
  DYN_INLINE void scale_own_lines(u32 column) const {
    const Mask in_square = among(column, first, Width);
    Real old[Width];
    unrolled<Width>([&](auto k) { old[k.value] = load(line(first + k.value) + column); });
    if (any(in_square)) {
      unrolled<Width>([&](auto k) {
        const Real identity = select(among(column, first + k.value, 1), Real(1), Real(0));
        old[k.value] = select(in_square, identity, old[k.value]);
      });
    }
    Real scaled[Width];
    unrolled<Width>([&](auto i) { scaled[i.value] = combined(inverse(i.value), old, Real(0)); });
    unrolled<Width>([&](auto i) { store(scaled[i.value], line(first + i.value) + column); });
  }

  static DYN_INLINE Real combined(const double* factors, const Real (&lines)[Width], Real sum) {
    unrolled<Width>([&](auto k) { sum = fma(Real(factors[k.value]), lines[k.value], sum); });
    return sum;
  }

  DYN_INLINE void update(u32 other, u32 end, u32 column) const {
    const Mask in_square = among(column, first, Width);
    Real own[Width];
    unrolled<Width>([&](auto k) { own[k.value] = load(line(first + k.value) + column); });
    // Several lines are loaded before any is stored, so that their latencies overlap.
    const auto take = [&](auto lines) {
      constexpr int count = decltype(lines)::value;
      DYN_ROLLED
      for (; other + count <= end; other += count) {
        Real sums[count];
        unrolled<count>([&](auto i) {
          const Real old = select(in_square, Real(0), load(line(line_of(other + i.value)) + column));
          sums[i.value] = combined(multipliers(other + i.value), own, old);
        });
        unrolled<count>([&](auto i) { store(sums[i.value], line(line_of(other + i.value)) + column); });
      }
    };
    take(Index<4>{});
    take(Index<1>{});
  }
};

// Panels hold whole nodes, so that a variable's pivot can come from another's equation. Returns false, on
// the group's first thread, if the matrix is singular.
template <int Variables, class Group>
DYN_PHASE bool sweep_front(Group& group, const Front& front, double* matrix, RowSizes<Variables> rows) {
  constexpr u32 most_nodes = panel_width / Variables;
  const u32 size = front.size;
  const u32 first_pivot = front.first_pivot;
  const auto row_size = [&](u32 pivot) { return rows.of(first_pivot + pivot); };
  bool regular = true;
  DYN_ROLLED
  for (u32 first = 0, left = front.pivots / Variables; left != 0;) {
    const u32 nodes = smaller(left, most_nodes);
    unrolled<most_nodes, 1>([&](auto count) {
      constexpr int width = decltype(count)::value * Variables;
      if (nodes * Variables == width) regular &= Panel<width>{matrix, size, first}.eliminate(group, row_size);
    });
    first += nodes * Variables;
    left -= nodes;
  }
  return regular;
}

}  // namespace dyn
