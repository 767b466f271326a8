// Reasons to doubt a result. A kernel sets a spare bit of a point's or a bundle's marker for each; the host
// counts these bits, clears them and turns the counts into warnings.
#pragma once

#include "kernels/portable.hpp"

namespace dyn {

// Outputs store the counts in this order, so a new doubt goes at the end.
enum Doubt : u8 {
  doubt_exponents,
  doubt_unsettled,
  doubt_past_cap,
  doubt_outside_grid,
  doubt_sparse_bands,
  doubt_sparse_boxes,
  doubt_large_offset,
  doubt_many_attractors,
  doubt_unclear_bands,
  doubt_lost_population,
  doubt_kinds
};

DYN_INLINE constexpr bool is_of_bundles(Doubt doubt) {
  return doubt == doubt_outside_grid || doubt == doubt_sparse_bands || doubt == doubt_sparse_boxes ||
         doubt == doubt_many_attractors || doubt == doubt_unclear_bands;
}

// The status takes a marker's low bits, which leaves five for the doubts of points, and five for bundles'.
constexpr u8 status_bits = 7;
DYN_INLINE constexpr u8 bit_of(Doubt doubt) {
  int bit = status_bits + 1;
  for (u8 earlier = 0; earlier < doubt; ++earlier) {
    if (is_of_bundles(Doubt{earlier}) == is_of_bundles(doubt)) bit *= 2;
  }
  return static_cast<u8>(bit);
}
static_assert(bit_of(Doubt{doubt_kinds - 1}) != 0, "a marker has no bit left for this doubt");

}  // namespace dyn
