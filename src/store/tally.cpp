#include "store/tally.hpp"

#include <algorithm>
#include <optional>

namespace dynscan {
namespace {

void add_failed(const FailedPoints& from, FailedPoints& into) {
  if (from.count == 0) return;
  into = {into.count + from.count, into.count == 0 ? from.first : std::min(into.first, from.first),
          std::max(into.last, from.last)};
}

std::optional<dyn::Failure> failure_in(dyn::u8 marker) {
  switch (marker & dyn::status_bits) {
    case dyn::status_not_computed:
      return static_cast<dyn::Failure>(marker / (dyn::status_bits + 1) % dyn::failure_kinds);
    case dyn::status_diverged: return dyn::failure_diverged;
    case dyn::status_gave_up: return dyn::failure_derivative;
    default: return std::nullopt;
  }
}

}  // namespace

void add_tally(const Tally& from, Tally& into) {
  for (std::size_t i = 0; i < into.status.size(); ++i) into.status[i] += from.status[i];
  for (std::size_t i = 0; i < into.doubts.size(); ++i) into.doubts[i] += from.doubts[i];
  for (std::size_t i = 0; i < into.failures.size(); ++i) add_failed(from.failures[i], into.failures[i]);
}

void take_markers(Bytes& markers, bool of_bundles, u64 first, Tally& tally) {
  std::array<u64, 256> counts{};
  // Neighbours mostly have the same marker.
  for (std::size_t begin = 0, end = 0; begin < markers.size(); begin = end) {
    const auto marker = static_cast<dyn::u8>(markers[begin]);
    end = std::min(markers.find_first_not_of(markers[begin], begin), markers.size());
    const std::optional<dyn::Failure> failure = of_bundles ? std::nullopt : failure_in(marker);
    if (failure) add_failed({end - begin, first + begin, first + end - 1}, tally.failures[*failure]);
    const dyn::u8 status = failure ? status_of(*failure) : marker & dyn::status_bits;
    counts[(marker & dyn::status_bits) == status ? marker : status] += end - begin;
    if (marker != status) std::fill(&markers[begin], &markers[end], status);
  }
  for (std::size_t marker = 0; marker < counts.size(); ++marker) {
    if (counts[marker] == 0) continue;
    if (!of_bundles) tally.status[marker & dyn::status_bits] += counts[marker];
    for (dyn::u8 doubt = 0; doubt < dyn::doubt_kinds; ++doubt) {
      if (is_of_bundles(dyn::Doubt{doubt}) == of_bundles && (marker & bit_of(dyn::Doubt{doubt})) != 0)
        tally.doubts[doubt] += counts[marker];
    }
  }
}

}  // namespace dynscan
