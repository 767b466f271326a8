// Which site of one scan has the very same coordinates as a site of another. Both have the same axes by name.
#pragma once

#include <unordered_map>

#include "scan/scan.hpp"

namespace dynscan {

class AxisMap {
 public:
  AxisMap(const Axis& from, const Axis& to);

  std::optional<u64> find(u64 index) const;
  // Values that `to` has too, and those of its range that it misses only in their last digits.
  std::pair<u64, u64> count_common_and_near() const;

 private:
  std::optional<u64> search(u64 index) const;
  std::optional<u64> nearest_in_range(double value) const;

  const Axis& from_;
  const Axis& to_;
  std::unordered_map<Bytes, u64> rows_;  // of `to`, unless it is a range
  std::vector<std::optional<u64>> found_;
};

class SiteMap {
 public:
  // Sites are numbered along the first `axes`.
  SiteMap(const Scan& from, const Scan& to, std::size_t axes);

  std::optional<u64> find(u64 site) const;
  const AxisMap& axis(std::size_t index) const { return maps_[index]; }

 private:
  const Scan& from_;
  const Scan& to_;
  std::vector<AxisMap> maps_;
};

}  // namespace dynscan
