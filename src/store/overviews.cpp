#include "store/overviews.hpp"

#include <algorithm>
#include <numeric>

#include "store/description.hpp"

namespace dynscan {

std::vector<Words> overview_strides(const Scan& scan, const Result& result) {
  constexpr double least_output_bytes = 64e6;
  constexpr u64 least_points = 128;    // that a level keeps along a thinned axis
  constexpr u64 least_thinning = 256;  // so that all levels together add under 1% to the file
  if (scan.output_bytes() < least_output_bytes) return {};

  // A picture spans two axes. The others stay whole, so that every slice has its overview.
  const auto dimensions = dimensions_of(scan, result);
  std::vector<std::size_t> longest(dimensions.size() - result.dimensions.size());
  std::iota(longest.begin(), longest.end(), 0);
  std::stable_sort(longest.begin(), longest.end(),
                   [&](std::size_t a, std::size_t b) { return dimensions[a].second > dimensions[b].second; });
  longest.resize(std::min<std::size_t>(longest.size(), 2));

  std::vector<Words> levels;
  Words strides(dimensions.size(), 1);
  for (u64 thinning = 1;;) {
    const u64 before = thinning;
    for (const std::size_t axis : longest) {
      if (dimensions[axis].second / (4 * strides[axis]) < least_points) continue;
      strides[axis] *= 4;
      thinning *= 4;
    }
    if (thinning == before) return levels;
    if (thinning >= least_thinning) levels.push_back(strides);
  }
}

}  // namespace dynscan
