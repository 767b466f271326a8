// What the order of an orbit's points says about its bands, at any resolution: whether it ends on a cycle, is
// still closing in on one, or visits some number of bands in turn.
#pragma once

#include "kernels/attractors/outline.hpp"
#include "kernels/attractors/returns.hpp"

namespace dyn {

// Distances on a bundle's grid, as shares of its width. Noise does not count.
template <int Rank>
struct Ruler {
  Real per_width[Rank], noise[Rank], circumference[Rank];

  template <class Settings>
  DYN_INLINE Real offset(int i, const Real& a, const Real& b) const {
    const Real apart = a - b;
    if (Settings::is_angle(i) == 0) return apart;
    const Real& full = circumference[i];
    return select(apart + apart > full, apart - full, select(apart + apart < -full, apart + full, apart));
  }

  template <class Settings>
  DYN_INLINE Real distance(const Real (&a)[Rank], const Real (&b)[Rank]) const {
    Real most = Real(0);
    DYN_UNROLL
    for (int i = 0; i < Rank; ++i)
      most = greater((abs(offset<Settings>(i, a[i], b[i])) - noise[i]) * per_width[i], most);
    return most;
  }
};

// The measured orbit is cut into blocks, and in each the point nearest to some earlier references is found.
//
// - An orbit that visits n bands in turn comes near a reference only every n points. So n is the greatest
//   common divisor of the times between these approaches, however narrow the gaps are.
// - In chaos, the nearest distances go up and down by chance. If they change smoothly, the orbit is drifting.
// - The last quarter is searched for a cycle. How far the orbit has moved off a reference in its middle tells
//   how far it may still be from its limit, and so how closely it has to return.
template <class Settings>
struct Rhythm {
  static constexpr int rank = Settings::rank;
  static constexpr int blocks = 32;
  static constexpr int longest_short_cycle = 16;
  using Point = Real[rank];

  Wide taken;  // points
  Real block;
  Point reference[3];  // two early ones, in case one lies at the edge of a band, and the middle one
  Real nearest[3];
  Wide nearest_at[2], last_at[2], divisor[2];
  Wide folded_at;                  // when the approaches were last counted
  Real approaches, turns;          // those counted; how often their distance changed its direction
  Real last_nearest, last_change;  // of the first reference
  Real nearest_value, closest, closest_value;  // first coordinates of its nearest point, and its closest ever
  Mask
      repeats;  // That point came twice, so the orbit repeats itself, and its approaches are not independent.
  Box<rank> quarter;                  // of the offsets from the second
  Real swing[3];                      // of the last three quarters
  Returns<rank> returns;              // in the last quarter
  Wide search_from;                   // the number of its reference point
  Point lap_end;                      // the last one
  Real first_gap, last_gap, residue;  // between successive laps' ends; between the last and the reference

  template <class Visitor>
  DYN_INLINE void serialise(Visitor& visit) {
    visit(nearest_value, closest, closest_value, repeats, taken, block, reference, nearest, nearest_at,
          last_at, divisor, folded_at, approaches, turns, last_nearest, last_change, swing, search_from,
          lap_end, first_gap, last_gap, residue);
    quarter.serialise(visit);
    returns.serialise(visit);
  }

  // The share of the measured orbit at which the current block ends. The blocks' lengths differ, so that
  // their ends have no common divisor.
  DYN_INLINE Wide end_of_block() const {
    const Wide share = widen(block + Real(1)) * Wide(1.0 / blocks);
    return select(block == Real(blocks - 1), Wide(infinity()),
                  share * fma(Wide(0.0625), share, Wide(0.9375)));
  }

  // The next block begins, with `x` as its first point.
  DYN_COLD void next_block(const Ruler<rank>& ruler, const Point& x, const Mask& lanes) {
    const Mask early = block < Real(first_compared - 1);
    const Mask full = lanes && !early && taken - folded_at >= Wide(fewest_points);
    if (any(full)) count_approaches(full);
    const Mask restarts = full || (lanes && early);
    folded_at = select(restarts, taken, folded_at);
    for (int k = 0; k < 2; ++k) nearest[k] = select(restarts, Real(infinity()), nearest[k]);

    block = select(lanes, block + Real(1), block);
    const auto at = [&](int number) { return lanes && block == Real(number); };
    copy_where(at(1), x, reference[0]);
    copy_where(at(first_compared - 1), x, reference[1]);
    copy_where(at(middle), x, reference[2]);
    nearest[2] = select(at((middle + search) / 2), Real(infinity()), nearest[2]);
    for (int k = 0; k < 2; ++k) swing[k] = select(at((k + 2) * blocks / 4), swing_of(ruler), swing[k]);
    quarter.clear(at(blocks / 4) || at(blocks / 2) || at(search));
    copy_where(at(search), x, returns.reference);
    copy_where(at(search), x, lap_end);
    search_from = select(at(search), taken + Wide(1.0), search_from);
  }

  // Returns the lanes in which `x` lies in the first lap of what may be a cycle.
  DYN_INLINE Mask add(const Ruler<rank>& ruler, const Point& x, const Mask& lanes) {
    taken = select(lanes, taken + Wide(1.0), taken);
    DYN_UNROLL
    for (int k = 0; k < (Settings::in_turn ? 2 : 1); ++k) {
      const Real apart = ruler.template distance<Settings>(x, reference[k]);
      const Mask closer = both(lanes, apart < nearest[k]);
      nearest[k] = select(closer, apart, nearest[k]);
      nearest_at[k] = select(closer, taken, nearest_at[k]);
      if (k == 0) nearest_value = select(closer, x[0], nearest_value);
    }
    Point offset;
    DYN_UNROLL
    for (int i = 0; i < rank; ++i) offset[i] = ruler.template offset<Settings>(i, x[i], reference[1][i]);
    quarter.add(offset, offset, lanes);
    const Mask searching = both(lanes, block >= Real(search));
    const Real from_middle = ruler.template distance<Settings>(x, reference[2]);
    nearest[2] = select(both(lanes, !searching), lesser(from_middle, nearest[2]), nearest[2]);
    return any(searching) ? seek_cycle(ruler, x, searching) : no_lanes();
  }

  DYN_INLINE void conclude(const Ruler<rank>& ruler) { swing[2] = swing_of(ruler); }

  // A cycle has returned closely in every lap, and the gaps between its laps are noise or shrink fast. Gaps
  // that stay are those between points of a longer cycle, or within narrow bands.
  DYN_INLINE Mask is_cycle() const {
    return returns.laps >= Real(2) && residue * Real(6) <= nearest[2] && last_gap * Real(3) <= first_gap;
  }

  // It seems so far to be exactly on a cycle too short for rounding to have made.
  DYN_INLINE Mask on_short_cycle() const {
    return both(both(returns.laps >= Real(2), returns.due <= Real(longest_short_cycle)), residue == Real(0));
  }

  DYN_INLINE Mask drifts() const {
    return approaches >= Real(fewest_approaches) && turns * Real(8) <= approaches;
  }
  DYN_INLINE Mask drifts_one_way() const { return drifts() && turns == Real(0); }

  // The extents of the last three quarters shrink by a steady factor, so that their limit, by Aitken's
  // extrapolation, is far below the last.
  DYN_INLINE Mask shrinks_to_point() const {
    const Real before = swing[0] - swing[1];
    const Real lately = swing[1] - swing[2];
    const Real still_to_go = lately * lately / (before - lately);
    return drifts() && lately > Real(0) && before > lately &&
           abs(swing[2] - still_to_go) * Real(8) < swing[2];
  }
  // How far such an orbit may be from its limit.
  DYN_INLINE Real distance_to_point() const { return swing[2] * swing[1] / (swing[1] - swing[2]); }

  // With so many approaches, a common divisor by chance is rarer than 1 in 10,000.
  DYN_INLINE Wide bands_in_turn() const {
    const Mask known = approaches >= Real(fewest_approaches) && !drifts() && !repeats;
    return Settings::in_turn ? select(known, greater(divisor[0], divisor[1]), Wide(0.0)) : Wide(0.0);
  }

 private:
  // Blocks.
  static constexpr int first_compared = 3;
  static constexpr int middle = 12;
  static constexpr int search = 24;
  // Blocks with fewer points are taken together.
  static constexpr double fewest_points = 8;
  static constexpr int fewest_approaches = 16;

  DYN_INLINE Real swing_of(const Ruler<rank>& ruler) const {
    Real sum = Real(0);
    DYN_UNROLL
    for (int i = 0; i < rank; ++i)
      sum = sum + greater((quarter.swing(i) - ruler.noise[i]) * ruler.per_width[i], Real(0));
    return sum;
  }

  DYN_INLINE void count_approaches(const Mask& lanes) {
    DYN_UNROLL
    for (int k = 0; k < 2 && Settings::in_turn; ++k) {
      for_each_lane(lanes && approaches > Real(0) && divisor[k] != Wide(1.0), [&](int index) {
        auto a = static_cast<u64>(lane(divisor[k], index));
        auto b = static_cast<u64>(lane(nearest_at[k], index) - lane(last_at[k], index));
        while (b != 0) exchange(a %= b, b);
        set_lane(divisor[k], index, a);
      });
      last_at[k] = select(lanes, nearest_at[k], last_at[k]);
    }
    const Mask compared = lanes && approaches > Real(0);
    repeats = repeats || (compared && nearest[0] == closest && nearest_value == closest_value);
    const Mask record = lanes && (!compared || nearest[0] < closest);
    closest = select(record, nearest[0], closest);
    closest_value = select(record, nearest_value, closest_value);
    const Real change = sign(nearest[0] - last_nearest);
    turns =
        select(lanes && approaches >= Real(2) && !(change * last_change > Real(0)), turns + Real(1), turns);
    last_change = select(lanes, change, last_change);
    last_nearest = select(lanes, nearest[0], last_nearest);
    approaches = select(lanes, approaches + Real(1), approaches);
  }

  // The first return is accepted generously and judged strictly. Otherwise an orbit that flips from side to
  // side as it closes in could miss its first return, and pass with its second.
  DYN_COLD Mask seek_cycle(const Ruler<rank>& ruler, const Point& x, const Mask& lanes) {
    const Real apart = ruler.template distance<Settings>(x, returns.reference);
    const Mask far = apart + apart > nearest[2];
    const Mask open = returns.laps == Real(0);
    const auto in_tolerances = [&] { return select(far, Real(2), Real(0.5)); };
    constexpr Scalar longest_lap = 0x1p23;
    const Mask closes = returns.add(far, in_tolerances, longest_lap, both(lanes, taken > search_from));
    if (any(closes)) {
      last_gap = select(closes, ruler.template distance<Settings>(x, lap_end), last_gap);
      first_gap = select(closes && open, last_gap, first_gap);
      residue = select(closes, apart, residue);
      copy_where(closes, x, lap_end);
    }
    return both(both(lanes, open), !closes);
  }
};

}  // namespace dyn
