// What is kept of a stretch of an orbit. Its points are given by their features: the variables, with each
// angle as two terms that do not jump where it wraps.
#pragma once

#include "kernels/generic.hpp"

namespace dyn {

template <int Size>
struct Box {
  Real least[Size], most[Size];

  template <class Visitor>
  DYN_INLINE void serialise(Visitor& visit) {
    visit(least, most);
  }
  DYN_INLINE void clear(const Mask& lanes) {
    DYN_UNROLL
    for (int i = 0; i < Size; ++i) {
      least[i] = select(lanes, Real(infinity()), least[i]);
      most[i] = select(lanes, Real(-infinity()), most[i]);
    }
  }
  DYN_INLINE void add(const Real* low, const Real* high, const Mask& lanes) {
    DYN_UNROLL
    for (int i = 0; i < Size; ++i) {
      least[i] = select(both(lanes, low[i] < least[i]), low[i], least[i]);
      most[i] = select(both(lanes, high[i] > most[i]), high[i], most[i]);
    }
  }
  DYN_INLINE void take_where(const Mask& lanes, const Box& other) {
    copy_where(lanes, other.least, least);
    copy_where(lanes, other.most, most);
  }
  DYN_INLINE Real swing(int i) const { return most[i] - least[i]; }
  DYN_INLINE Real size(int i) const { return greater(most[i], -least[i]); }
};

// The directions in which outermost points are sought, as weights of the features after the first. In the
// plane, the two directions are at a right angle.
struct FixedDirections {
  template <class Visitor>
  DYN_INLINE void serialise(Visitor&) {}
  static DYN_INLINE Real weight(int pair, int i) {
    return i == 1 ? (pair == 0 ? Scalar(0.7548776662) : Scalar(-1.3247179572))
                  : generic_component(2 * pair, i);
  }
};

// The same with each feature in units of its span. Otherwise the largest would decide alone, even if all that
// it does is to jitter.
template <int Features>
struct ScaledDirections {
  Real weights[2][Features];

  template <class Visitor>
  DYN_INLINE void serialise(Visitor& visit) {
    visit(weights);
  }
  DYN_INLINE Real weight(int pair, int i) const { return weights[pair][i]; }
  DYN_INLINE void aim(const Real (&span)[Features], const Mask& lanes) {
    DYN_UNROLL
    for (int i = 1; i < Features; ++i) {
      const Real ratio = lesser(span[0] / span[i], Real(sizeof(Scalar) == 4 ? Scalar(1e36) : Scalar(1e290)));
      for (int pair = 0; pair < 2; ++pair)
        weights[pair][i] = select(lanes, FixedDirections::weight(pair, i) * ratio, weights[pair][i]);
    }
  }
};

// The outermost points in a few directions. They lie on the attractor, and all orbits on it come to the same
// ones, whatever their phase. Two attractors are disjoint, so theirs differ.
template <int Features>
struct Outline {
  static constexpr int count = Features == 1 ? 2 : 4;

  Real reach[count];
  Real point[count][Features];

  template <class Visitor>
  DYN_INLINE void serialise(Visitor& visit) {
    visit(reach, point);
  }
  DYN_INLINE void clear(const Mask& lanes) {
    DYN_UNROLL
    for (int k = 0; k < count; ++k)
      reach[k] = select(lanes, Real(k % 2 == 0 ? -infinity() : infinity()), reach[k]);
  }
  template <class Directions>
  DYN_INLINE void add(const Real (&feature)[Features], const Directions& directions, const Mask& lanes) {
    Real along[count / 2];
    Mask beyond[count];
    Mask record = no_lanes();
    DYN_UNROLL
    for (int k = 0; k < count; k += 2) {
      along[k / 2] = reach_of(feature, directions, k);
      beyond[k] = both(lanes, along[k / 2] > reach[k]);
      beyond[k + 1] = both(lanes, along[k / 2] < reach[k + 1]);
      record = either(record, either(beyond[k], beyond[k + 1]));
    }
    // Records soon become rare.
    if (Features > 1 && neighbours_agree(!any(record))) return;
    DYN_UNROLL
    for (int k = 0; k < count; ++k) keep(k, along[k / 2], feature, beyond[k]);
  }
  DYN_INLINE void take_where(const Mask& lanes, const Outline& other) {
    DYN_UNROLL
    for (int k = 0; k < count; ++k) keep(k, other.reach[k], other.point[k], lanes);
  }
  // After the directions have changed. Where there are no points yet, the reach stays infinite.
  template <class Directions>
  DYN_INLINE void turn_to(const Directions& directions, const Mask& lanes) {
    DYN_UNROLL
    for (int k = 0; k < count; ++k)
      reach[k] = select(lanes && is_finite(reach[k]), reach_of(point[k], directions, k), reach[k]);
  }

 private:
  template <class Directions>
  static DYN_INLINE Real reach_of(const Real (&feature)[Features], const Directions& directions, int k) {
    Real along = feature[0];
    DYN_UNROLL
    for (int i = 1; i < Features; ++i) along = fma(directions.weight(k / 2, i), feature[i], along);
    return along;
  }
  DYN_INLINE void keep(int k, const Real& along, const Real (&feature)[Features], const Mask& lanes) {
    reach[k] = select(lanes, along, reach[k]);
    copy_where(lanes, feature, point[k]);
  }
};

// The last part of an orbit, in blocks and in two halves, to see whether it still drifts.
template <int Features>
struct Window {
  static constexpr int blocks = 12;

  Outline<Features> outline, earlier_outline;
  Box<Features> block, last_block, half, earlier_half;
  Real trend[2 * Features];  // how often each side of the block's box moved up, less how often down
  Real closed;               // blocks

  template <class Visitor>
  DYN_INLINE void serialise(Visitor& visit) {
    outline.serialise(visit);
    earlier_outline.serialise(visit);
    block.serialise(visit);
    last_block.serialise(visit);
    half.serialise(visit);
    earlier_half.serialise(visit);
    visit(trend, closed);
  }

  DYN_INLINE void reset() {
    *this = {};
    outline.clear(all_lanes());
    block.clear(all_lanes());
    half.clear(all_lanes());
    earlier_half.clear(all_lanes());
  }

  template <class Directions>
  DYN_INLINE void add(const Real (&feature)[Features], const Directions& directions, const Mask& lanes) {
    outline.add(feature, directions, lanes);
    block.add(feature, feature, lanes);
  }

  DYN_INLINE void close_block(Mask lanes) {
    lanes = lanes && block.least[0] <= block.most[0];
    const Mask compared = lanes && closed > Real(0);
    DYN_UNROLL
    for (int i = 0; i < Features; ++i) {
      trend[2 * i] =
          select(compared, trend[2 * i] + sign(block.least[i] - last_block.least[i]), trend[2 * i]);
      trend[2 * i + 1] =
          select(compared, trend[2 * i + 1] + sign(block.most[i] - last_block.most[i]), trend[2 * i + 1]);
    }
    closed = select(lanes, closed + Real(1), closed);
    half.add(block.least, block.most, lanes);
    last_block.take_where(lanes, block);
    block.clear(lanes);
  }

  DYN_INLINE void close_half(const Mask& lanes) {
    earlier_half.take_where(lanes, half);
    earlier_outline.take_where(lanes, outline);
    half.clear(lanes);
    outline.clear(lanes);
  }
};

}  // namespace dyn
