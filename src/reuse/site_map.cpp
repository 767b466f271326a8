#include "reuse/site_map.hpp"

#include <bit>
#include <cmath>

namespace dynscan {
namespace {

// A longer axis is searched for each site anew.
constexpr u64 most_remembered = u64{1} << 22;

Bytes row_of(const Axis& axis, u64 index) {
  Packer row;
  for (std::size_t column = 0; column < axis.targets.size(); ++column) row.put(axis.value(index, column));
  return row.take();
}

}  // namespace

AxisMap::AxisMap(const Axis& from, const Axis& to) : from_(from), to_(to) {
  for (u64 i = 0; !to.is_range() && !to.targets.empty() && i < to.points; ++i)
    rows_.emplace(row_of(to, i), i);
  for (u64 i = 0; from.points <= most_remembered && i < from.points; ++i) found_.push_back(search(i));
}

std::optional<u64> AxisMap::nearest_in_range(double value) const {
  const double share = to_.from == to_.to ? 0
                       : to_.kind == Axis::Kind::geometric
                           ? std::log(value / to_.from) / std::log(to_.to / to_.from)
                           : (value - to_.from) / (to_.to - to_.from);
  const double place = std::round(share * static_cast<double>(to_.intervals));
  if (!(place >= 0 && place < static_cast<double>(to_.points))) return std::nullopt;
  return static_cast<u64>(place);
}

std::optional<u64> AxisMap::search(u64 index) const {
  if (to_.is_range()) {
    const double value = from_.value(index);
    const std::optional<u64> near = nearest_in_range(value);
    return near && std::bit_cast<u64>(to_.value(*near)) == std::bit_cast<u64>(value) ? near : std::nullopt;
  }
  // Of several equal rows, the one in the same place is preferred, for the sake of random draws.
  const Bytes row = row_of(from_, index);
  if (index < to_.points && row == row_of(to_, index)) return index;
  const auto found = rows_.find(row);
  return found == rows_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<u64> AxisMap::find(u64 index) const { return found_.empty() ? search(index) : found_[index]; }

std::pair<u64, u64> AxisMap::count_common_and_near() const {
  u64 common = 0;
  u64 near = 0;
  for (u64 i = 0; i < from_.points; ++i) {
    if (find(i)) {
      ++common;
    } else if (const auto other = to_.is_range() ? nearest_in_range(from_.value(i)) : std::nullopt) {
      const double size =
          to_.kind == Axis::Kind::linear ? std::abs(to_.from) + std::abs(to_.to) : std::abs(from_.value(i));
      near += std::abs(to_.value(*other) - from_.value(i)) <= 1e-15 * size ? 1 : 0;
    }
  }
  return {common, near};
}

SiteMap::SiteMap(const Scan& from, const Scan& to, std::size_t axes) : from_(from), to_(to) {
  for (std::size_t i = 0; i < axes; ++i) maps_.emplace_back(from.axes[i], to.axes[i]);
}

std::optional<u64> SiteMap::find(u64 site) const {
  u64 other = 0;
  u64 stride = 1;
  for (std::size_t i = maps_.size(); i-- > 0; site /= from_.axes[i].points) {
    const std::optional<u64> index = maps_[i].find(site % from_.axes[i].points);
    if (!index) return std::nullopt;
    other += *index * std::exchange(stride, stride * to_.axes[i].points);
  }
  return other;
}

}  // namespace dynscan
