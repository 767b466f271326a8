// A list of numbers that never changes, so that its copies share one memory. That may be part of a file.
#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <vector>

namespace dynscan {

class Numbers : public std::span<const double> {
 public:
  Numbers() = default;
  Numbers(std::span<const double> values, std::shared_ptr<const void> owner)
      : span(values), owner_(std::move(owner)) {}
  // NOLINTNEXTLINE(google-explicit-constructor): it stands in for a vector
  Numbers(std::vector<double> values) {
    const auto own = std::make_shared<const std::vector<double>>(std::move(values));
    *this = Numbers(*own, own);
  }

  bool operator==(const Numbers& other) const {
    return std::equal(begin(), end(), other.begin(), other.end());
  }

  // False also if one is NaN. Many numbers are shared among the cores.
  bool all_within(double bound) const;

 private:
  std::shared_ptr<const void> owner_;
  mutable bool fit_floats_ = false;  // Once that is known, it answers both usual questions.
};

}  // namespace dynscan
