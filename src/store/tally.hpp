// Counts of how a scan's points have ended.
#pragma once

#include <array>

#include "base/bytes.hpp"
#include "kernels/launch.hpp"
#include "store/doubts.hpp"

namespace dynscan {

// The points that failed in one way. The first and the last serve as examples.
struct FailedPoints {
  u64 count = 0;
  u64 first = 0;
  u64 last = 0;
};

struct Tally {
  std::array<u64, dyn::status_kinds> status{};   // finished points
  std::array<u64, doubt_kinds.size()> doubts{};  // points or bundles, for each of doubt_kinds
  std::array<FailedPoints, dyn::failure_kinds> failures{};
};

void add_tally(const Tally& from, Tally& into);

// Counts the markers that a kernel wrote, the first of which is that of point `first`, and leaves only the
// status in each.
void take_markers(std::span<char> markers, bool of_bundles, u64 first, Tally& tally);

// Counts the doubts that do not fit in the markers, from a byte for each point.
void count_further_doubts(std::string_view rows, Tally& tally);

}  // namespace dynscan
