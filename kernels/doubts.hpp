// Reasons to doubt a result. A kernel sets a spare bit of a point's or a bundle's marker for each; the host
// counts these bits, clears them and turns the counts into warnings. src/store/doubts.hpp has their names
// and their wording.
#pragma once

#include "kernels/portable.hpp"

namespace dyn {

// The status takes a marker's low bits, which leaves five for the doubts of points, and five for bundles'.
constexpr u8 status_bits = 7;
constexpr u32 of_bundles = 256;
// Further doubts of points lie in a result of their own, which is counted and not stored.
constexpr u32 beside_marker = 512;

// A doubt is its bit in the marker. Checkpoints hold markers, so a doubt's bit must never change.
enum Doubt : u32 {
  doubt_exponents = 8,
  doubt_unsettled = 16,
  doubt_past_cap = 32,
  doubt_large_offset = 64,
  doubt_lost_population = 128,
  doubt_drift = beside_marker | 1,

  doubt_outside_grid = of_bundles | 8,
  doubt_sparse_bands = of_bundles | 16,
  doubt_sparse_boxes = of_bundles | 32,
  doubt_many_attractors = of_bundles | 64,
  doubt_unclear_bands = of_bundles | 128,
};

DYN_INLINE constexpr bool is_of_bundles(Doubt doubt) { return (doubt & of_bundles) != 0; }
DYN_INLINE constexpr u8 bit_of(Doubt doubt) { return static_cast<u8>(doubt % of_bundles); }

}  // namespace dyn
