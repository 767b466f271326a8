// Dimensions of a bundle's density: how the number of boxes that it fills, their entropy and the chance that
// two states share one change as the boxes are doubled in size.
#pragma once

#include "kernels/analyses/grid.hpp"

namespace dyn {

struct DimensionKeys : GridKeys {
  DYN_KEY(Offset, counts);  // which a density fills
  // For the capacity, information and correlation dimensions.
  DYN_KEY(Sizes, dimension_result);
  DYN_KEY(Sizes, error_result);
  DYN_KEY(Result, entropy_result);
};

template <class Settings>
struct Dimensions : Analysis<Settings> {
  static constexpr Hooks hooks = Hook::finish_bundle;

  static DYN_INLINE void finish_bundle(const Launch& launch, const BundleTeam& team, u64* words, u64 bundle) {
    const u64* counts = words + Settings::counts();
    u64 share = 0;
    for (u64 i = team.rank; i < Settings::cells(); i += team.size) share += counts[i];
    const auto states = static_cast<double>(team.sum(share));

    Level levels[most_levels];
    int used = 0;
    double entropy = not_a_number();
    DYN_ROLLED
    for (u32 side = 1; states > 1 && used < most_levels && fewest_bins() >= fewest_boxes * side; side *= 2) {
      levels[used] = measure(team, counts, side, states);
      if (side == 1) entropy = levels[0].logarithm[1];
      if (levels[used].boxes * least_visits <= states) ++used;
    }
    if (states > 0 && used < fewest_levels)
      Analysis<Settings>::doubt_bundle(launch, team, bundle, doubt_sparse_boxes);
    if (team.rank != 0) return;
    const auto result = [&](int id) -> double& {
      return reinterpret_cast<double*>(launch.results[id])[bundle];
    };
    result(Settings::entropy_result) = entropy;
    for (int kind = 0; kind < 3; ++kind)
      fit(levels, used, kind, result(Settings::dimension_result(kind)), result(Settings::error_result(kind)));
  }

 private:
  static constexpr int fewest_levels = 3;
  static constexpr int most_levels = 6;
  static constexpr u32 fewest_boxes = 8;      // along an axis
  static constexpr double least_visits = 32;  // to a filled box, on average

  struct Level {
    double boxes;
    double logarithm[3];  // for the capacity, information and correlation dimensions
  };

  static DYN_INLINE u32 fewest_bins() {
    u32 bins = ~0U;
    for (int axis = 0; axis < Settings::rank; ++axis) bins = smaller<u32>(bins, Settings::bins(axis));
    return bins;
  }

  static DYN_INLINE u32 boxes_along(int axis, u32 side) {
    return (static_cast<u32>(Settings::bins(axis)) + side - 1) / side;
  }

  template <int Axis>
  static DYN_INLINE u64 count_in(const u64* counts, const u32* corner, u32 side, u64 offset) {
    if constexpr (Axis == Settings::rank) {
      return counts[offset];
    } else {
      u64 sum = 0;
      const u32 end = smaller<u32>(corner[Axis] + side, Settings::bins(Axis));
      for (u32 bin = corner[Axis]; bin < end; ++bin)
        sum += count_in<Axis + 1>(counts, corner, side, offset * Settings::bins(Axis) + bin);
      return sum;
    }
  }

  // Sums are in fixed point, so that they do not depend on the size of the team.
  static DYN_INLINE Level measure(const BundleTeam& team, const u64* counts, u32 side, double states) {
    u32 boxes = 1;
    for (int axis = 0; axis < Settings::rank; ++axis) boxes *= boxes_along(axis, side);
    u64 filled = 0, entropy = 0, pairs = 0;
    for (u32 box = team.rank; box < boxes; box += team.size) {
      u32 corner[Settings::rank];
      u32 rest = box;
      DYN_UNROLL
      for (int axis = Settings::rank - 1; axis >= 0; --axis) {
        corner[axis] = rest % boxes_along(axis, side) * side;
        rest /= boxes_along(axis, side);
      }
      const auto count = static_cast<double>(count_in<0>(counts, corner, side, 0));
      if (count == 0) continue;
      const double share = count / states;
      ++filled;
      entropy += static_cast<u64>(-share * scalar::log(share) * 0x1p58);
      pairs += static_cast<u64>(share * (count - 1) / (states - 1) * 0x1p62);
    }
    const auto all_filled = static_cast<double>(team.sum(filled));
    const double all_entropy = static_cast<double>(team.sum(entropy)) * 0x1p-58;
    return {
        all_filled,
        {scalar::log(all_filled), all_entropy, -scalar::log(static_cast<double>(team.sum(pairs)) * 0x1p-62)}};
  }

  // Least squares. The levels are not independent, so the error is how far a slope between two of them
  // strays.
  static DYN_INLINE void fit(const Level* levels, int used, int kind, double& slope, double& error) {
    constexpr double doubling = 0.6931471805599453;
    slope = error = not_a_number();
    if (used < fewest_levels) return;
    double moment = 0, spread = 0;
    for (int i = 0; i < used; ++i) {
      const double place = (used - 1) / 2.0 - i;
      moment += place * (levels[i].logarithm[kind] - levels[0].logarithm[kind]);
      spread += place * place;
    }
    slope = moment / spread / doubling;
    error = 0;
    for (int i = 1; i < used; ++i) {
      const double deviation = (levels[i - 1].logarithm[kind] - levels[i].logarithm[kind]) / doubling - slope;
      error = larger(error, scalar::abs(deviation));
    }
  }
};

}  // namespace dyn
