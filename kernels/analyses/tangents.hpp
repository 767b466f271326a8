// Tangent vectors that are kept orthogonal, and their growth. They are rescaled by powers of two only,
// which is exact and needs no logarithm until the orbit has ended.
#pragma once

#include "kernels/generic.hpp"

// Many vectors lie in memory in any case, so one copy of a long function serves all its callers as well.
#ifdef DYN_MANY_VECTORS
#define DYN_OVER_VECTORS DYN_APART
#else
#define DYN_OVER_VECTORS DYN_INLINE
#endif

namespace dyn {

constexpr double log_of_two = 0.6931471805599453;

template <int Count, int Dimension>
struct Tangents {
  using Vector = Real[Dimension];

  Vector vector[Count];
  Wide doublings[Count];  // taken out of each vector; minus infinity once it has been mapped to zero
  Wide lost[Count];       // the times that rounding left nothing of a vector beside the earlier ones
  Int recent_doublings[Count];
  Int recent_lost[Count];

#ifdef DYN_MANY_VECTORS
  // The compiler's own copy would be written out value by value.
  Tangents() = default;
  DYN_INLINE Tangents(const Tangents& other) { *this = other; }
  DYN_INLINE Tangents& operator=(const Tangents& other) {  // NOLINT(cert-oop54-cpp)
    DYN_ROLLED
    for (int k = 0; k < Count; ++k) {
      copy(other.vector[k], vector[k]);
      doublings[k] = other.doublings[k];
      lost[k] = other.lost[k];
      recent_doublings[k] = other.recent_doublings[k];
      recent_lost[k] = other.recent_lost[k];
    }
    return *this;
  }
#endif

  template <class Visitor>
  DYN_INLINE void serialise(Visitor& visit) {
    visit(vector, doublings, recent_doublings);
    if constexpr (Count > 1) visit(lost, recent_lost);
  }

  DYN_INLINE void reset() {
    DYN_UNROLL_VECTORS
    for (int k = 0; k < Count; ++k) {
      fill(vector[k], Real(0));
      reseed(k, all_lanes());
    }
    clear_growth(all_lanes());
    orthogonalise<false>(all_lanes());
  }

  DYN_INLINE void start_at_identity(const Mask& lanes) {
    clear_growth(lanes);
    DYN_UNROLL_VECTORS
    for (int k = 0; k < Count; ++k) {
      DYN_UNROLL
      for (int i = 0; i < Dimension; ++i) vector[k][i] = select(lanes, Real(i == k ? 1 : 0), vector[k][i]);
    }
  }

  // Directions at right angles to each other, which lie in no invariant subspace.
  DYN_INLINE void start_generic(const Mask& lanes) {
    Tangents fresh;
    fresh.reset();
    take_where(lanes, fresh);
  }

  // Starts afresh the lanes in which a vector is zero or not finite.
  DYN_INLINE void revive(Mask lanes) {
    if (!any(lanes)) return;
    Mask sound = all_lanes();
    DYN_UNROLL_VECTORS
    for (int k = 0; k < Count; ++k) {
      Real size = Real(0);
      DYN_UNROLL
      for (int i = 0; i < Dimension; ++i) size = size + abs(vector[k][i]);
      sound = sound && size > Real(0) && is_finite(size);
    }
    lanes = lanes && !sound;
    if (any(lanes)) start_generic(lanes);
  }

  DYN_INLINE void rescale_all() {
    DYN_UNROLL_VECTORS
    for (int k = 0; k < Count; ++k) rescale(k);
  }

  // Rescales a lone vector that has gone unscaled for some steps. Returns the lanes in which it may have
  // lost bits meanwhile; there is room for components much smaller than the largest.
  DYN_INLINE Mask rescale_late(bool measuring) {
    constexpr Scalar margin = sizeof(Scalar) == 8 ? 0x1p-512 : Dimension == 1 ? 0x1p-96 : 0x1p-64;
    const Real size = rescale(0);
    const Mask matters = measuring ? is_finite(doublings[0]) : all_lanes();
    return both(matters, !both(size > Real(margin), size < Real(1 / margin)));
  }

  // A lone vector that has become zero, or not finite, stays so.
  DYN_INLINE void note_loss() {
    const Real square = dot(vector[0], vector[0]);
    doublings[0] = select(square == Real(0), Wide(-infinity()),
                          select(is_finite(square), doublings[0], Wide(not_a_number())));
  }

  // From split() to join(), a member of a crew has only its own vector, in the first place.
  static constexpr int own_count = crew::size > 1 ? 1 : Count;
  DYN_INLINE void split() {
    DYN_UNROLL_VECTORS
    for (int k = own_count; k < Count; ++k)
      copy_where(mask_of(crew::member() == k ? 1 : 0), vector[k], vector[0]);
  }
  DYN_INLINE void join(const crew::Warp& warp) {
    DYN_UNROLL_VECTORS
    for (int k = Count - 1; k >= 0 && crew::size > 1; --k) {
      DYN_UNROLL
      for (int i = 0; i < Dimension; ++i) vector[k][i] = warp.value_of(k, vector[0][i]);
    }
  }

  // `other` is a copy that has been worked on, but not settled.
  DYN_INLINE void take_where(const Mask& lanes, const Tangents& other) {
    DYN_UNROLL_VECTORS
    for (int k = 0; k < Count; ++k) {
      copy_where(lanes, other.vector[k], vector[k]);
      doublings[k] = select(lanes, other.doublings[k], doublings[k]);
      recent_doublings[k] = select(lanes, other.recent_doublings[k], recent_doublings[k]);
      if constexpr (Count > 1) recent_lost[k] = select(lanes, other.recent_lost[k], recent_lost[k]);
    }
  }

  // Any direction that is lost here counts as mapped to zero.
  DYN_INLINE void orthogonalise_after_jump(const Mask& lanes) {
    Int lost_before[Count];
    copy(recent_lost, lost_before);
    orthogonalise<false>(lanes);
    DYN_UNROLL_VECTORS
    for (int k = 1; k < Count; ++k)
      doublings[k] = select(recent_lost[k] != lost_before[k], Wide(-infinity()), doublings[k]);
  }

  // Growth is counted from here: the vectors' present lengths are taken off in advance.
  DYN_INLINE void start_measuring(const Mask& lanes) {
    clear_growth(lanes);
    DYN_UNROLL_VECTORS
    for (int k = 0; k < Count; ++k) {
      const Real scale = select(lanes, Real(1) / sqrt(dot(vector[k], vector[k])), Real(1));
      DYN_UNROLL
      for (int i = 0; i < Dimension; ++i) vector[k][i] = vector[k][i] * scale;
    }
  }

  // Modified Gram-Schmidt. A vector that has collapsed is replaced, so that it spoils neither the others
  // nor, if that happens in the transient, the result. Lanes outside `live` may hold anything.
  template <bool Measuring>
  DYN_OVER_VECTORS void orthogonalise(const Mask& live) {
    Real inverse_square[Count];
    DYN_UNROLL_VECTORS
    for (int k = 0; k < Count; ++k) {
      const Real size = rescale(k);
      if constexpr (Count > 1 || !Measuring) {
        const Mask zero = size == Real(0);
        const Mask unusable = live && (Measuring ? zero : zero || !is_finite(dot(vector[k], vector[k])));
        if (any(unusable)) {
          doublings[k] =
              select(unusable, select(zero, Wide(-infinity()), Wide(not_a_number())), doublings[k]);
          reseed(k, unusable);
        }
      }
      if (k > 0) separate(k, inverse_square, live);
      if (k + 1 < Count) inverse_square[k] = Real(1) / dot(vector[k], vector[k]);
    }
  }

  // The same without a branch, so that a GPU can overlap it with other work. Returns the lanes for which that
  // is not good enough; their vectors are spoilt.
  DYN_OVER_VECTORS Mask orthogonalise_quickly() {
    Real inverse_square[Count];
    Real least = Real(1);
    DYN_UNROLL_VECTORS
    for (int k = 0; k < Count; ++k) {
      rescale(k);
      project(k, inverse_square, all_lanes());
      const Real square = dot(vector[k], vector[k]);
      least = lesser(square, least);
      if (k + 1 < Count) inverse_square[k] = reciprocal(square);
    }
    return Count > 1 ? least < Real(0x1p-20) : no_lanes();
  }

  DYN_INLINE void settle() {
    DYN_UNROLL_VECTORS
    for (int k = 0; k < Count; ++k) {
      doublings[k] = doublings[k] + widen(recent_doublings[k]);
      if constexpr (Count > 1) lost[k] = lost[k] + widen(recent_lost[k]);
      recent_doublings[k] = recent_lost[k] = Int(0);
    }
  }

  // With all that has been taken out of the vector.
  DYN_INLINE Wide log_length(int k) const {
    return (doublings[k] + widen(recent_doublings[k])) * Wide(log_of_two) +
           widen(log(dot(vector[k], vector[k]))) * Wide(0.5);
  }

  // The logarithm of one lane's growth over `rounds` orthogonalisations. A direction that was lost in
  // most of them contracts faster than the precision can show.
  DYN_INLINE double log_growth(int k, int index, double rounds) const {
    if (Count > 1 && 2 * lane(lost[k], index) > rounds) return -infinity();
    double square = 0;
    DYN_UNROLL_VECTORS
    for (int i = 0; i < Dimension; ++i) {
      const double component = lane(vector[k][i], index);
      square += component * component;
    }
    return lane(doublings[k], index) * log_of_two + scalar::log(square) / 2;
  }

 private:
  DYN_INLINE void clear_growth(const Mask& lanes) {
    DYN_UNROLL_VECTORS
    for (int k = 0; k < Count; ++k) {
      doublings[k] = select(lanes, Wide(0.0), doublings[k]);
      lost[k] = select(lanes, Wide(0.0), lost[k]);
      recent_doublings[k] = select(lanes, Int(0), recent_doublings[k]);
      recent_lost[k] = select(lanes, Int(0), recent_lost[k]);
    }
  }

  // Of a positive number, by Newton's method.
  static DYN_INLINE Real reciprocal(const Real& value) {
    Int exponent = 0;
    const Real scale = take_exponent(value, exponent);
    const Real fraction = value * scale;
    Real guess = fma(fraction, Real(-8.0 / 17), Real(24.0 / 17));
    DYN_UNROLL_STAGES
    for (int round = 0; round < (sizeof(Scalar) == 4 ? 3 : 4); ++round)
      guess = fma(guess, fma(-fraction, guess, Real(1)), guess);
    return guess * scale;
  }

  // Returns the size that the vector had.
  DYN_INLINE Real rescale(int k) {
    const Real size = max_norm(vector[k]);
    const Real scale = take_exponent(size, recent_doublings[k]);
    DYN_UNROLL
    for (int i = 0; i < Dimension; ++i) vector[k][i] = vector[k][i] * scale;
    return size;
  }

  DYN_INLINE void reseed(int k, const Mask& lanes, Scalar size = 1) {
    DYN_UNROLL_VECTORS
    for (int i = 0; i < Dimension; ++i)
      vector[k][i] = select(lanes, Real(size * generic_component(k, i)), vector[k][i]);
  }

  // Takes the earlier vectors' directions out of vector k, in the given lanes.
  DYN_INLINE void project(int k, const Real* inverse_square, const Mask& lanes) {
    DYN_UNROLL_VECTORS
    for (int j = 0; j < k; ++j) {
      const Real share = select(lanes, dot(vector[k], vector[j]) * inverse_square[j], Real(0));
      DYN_UNROLL
      for (int i = 0; i < Dimension; ++i) vector[k][i] = fma(-share, vector[j][i], vector[k][i]);
    }
  }

  DYN_INLINE void separate(int k, const Real* inverse_square, const Mask& live) {
    project(k, inverse_square, all_lanes());
    // After heavy cancellation, what is left is no longer orthogonal, and may be nothing but rounding.
    const Mask small = live && max_norm(vector[k]) < Real(1.0 / 1024);
    if (!any(small)) return;
    project(k, inverse_square, small);
    const Mask gone = small && max_norm(vector[k]) < Real(4 * epsilon);
    recent_lost[k] = select(gone, recent_lost[k] + Int(1), recent_lost[k]);
    reseed(k, gone, epsilon);
    project(k, inverse_square, gone);
  }
};

}  // namespace dyn
