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

// Where the first marker lies that differs from the one at `begin`.
std::size_t end_of_run(std::span<const char> markers, std::size_t begin) {
  // A GPU makes markers faster than they can be looked at singly, so each eight are compared with the eight
  // that begin one earlier.
  constexpr std::size_t stride = 8;
  std::size_t end = begin + 1;
  while (end + stride <= markers.size() && std::memcmp(&markers[end], &markers[end - 1], stride) == 0)
    end += stride;
  while (end < markers.size() && markers[end] == markers[begin]) ++end;
  return end;
}

}  // namespace

void add_tally(const Tally& from, Tally& into) {
  for (std::size_t i = 0; i < into.status.size(); ++i) into.status[i] += from.status[i];
  for (std::size_t i = 0; i < into.doubts.size(); ++i) into.doubts[i] += from.doubts[i];
  for (std::size_t i = 0; i < into.failures.size(); ++i) add_failed(from.failures[i], into.failures[i]);
}

void take_markers(std::span<char> markers, bool of_bundles, u64 first, Tally& tally) {
  std::array<u64, 256> counts{};
  // Neighbours mostly have the same marker.
  for (std::size_t begin = 0, end = 0; begin < markers.size(); begin = end) {
    const auto marker = static_cast<dyn::u8>(markers[begin]);
    end = end_of_run(markers, begin);
    const std::optional<dyn::Failure> failure = of_bundles ? std::nullopt : failure_in(marker);
    if (failure) add_failed({end - begin, first + begin, first + end - 1}, tally.failures[*failure]);
    const dyn::u8 status = failure ? status_of(*failure) : marker & dyn::status_bits;
    counts[(marker & dyn::status_bits) == status ? marker : status] += end - begin;
    if (marker != status) std::fill_n(&markers[begin], end - begin, status);
  }
  for (std::size_t marker = 0; marker < counts.size(); ++marker) {
    if (counts[marker] == 0) continue;
    if (!of_bundles) tally.status[marker & dyn::status_bits] += counts[marker];
    for (std::size_t kind = 0; kind < doubt_kinds.size(); ++kind) {
      const dyn::Doubt doubt = doubt_kinds[kind].doubt;
      if (doubt < dyn::beside_marker && is_of_bundles(doubt) == of_bundles && (marker & bit_of(doubt)) != 0)
        tally.doubts[kind] += counts[marker];
    }
  }
}

void count_further_doubts(std::string_view rows, Tally& tally) {
  for (std::size_t kind = 0; kind < doubt_kinds.size(); ++kind) {
    const dyn::Doubt doubt = doubt_kinds[kind].doubt;
    if (doubt >= dyn::beside_marker)
      tally.doubts[kind] +=
          std::count_if(rows.begin(), rows.end(), [&](char row) { return row & bit_of(doubt); });
  }
}

}  // namespace dynscan
