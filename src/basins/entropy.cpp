#include "basins/entropy.hpp"

#include <algorithm>
#include <cmath>

namespace dynscan {
namespace {

constexpr u64 usual_slab_points = u64{1} << 22;

// Each of `places`, followed by `count` - 1 others at steps of `stride`.
Words repeated(const Words& places, u64 count, u64 stride) {
  Words all;
  for (const u64 place : places) {
    for (u64 i = 0; i < count; ++i) all.push_back(place + i * stride);
  }
  return all;
}

}  // namespace

BoxEntropy::BoxEntropy(const Scan& scan) : slab_points_(usual_slab_points) {
  const u64 side = scan.entropy_box;
  if (side == 0) return;
  corners_ = members_ = {0};
  u64 stride = scan.layout.bundle_points;
  for (const Axis& axis : scan.axes) {
    if (!axis.in_bundle || axis.points == 1) continue;
    stride /= axis.points;
    members_ = repeated(members_, side, stride);
    if (layer_points_ == 0) {
      layer_points_ = side * stride;
    } else {
      corners_ = repeated(corners_, axis.points / side, side * stride);
    }
  }
  slab_points_ = divide_up(usual_slab_points, layer_points_) * layer_points_;
}

void BoxEntropy::add(const std::vector<dyn::i32>& labels) {
  points_ += labels.size();
  unlabelled_ += std::ranges::count_if(labels, [](dyn::i32 label) { return label < dyn::label_diverged; });
  std::vector<dyn::i32> box;
  for (u64 layer = 0; layer_points_ != 0 && layer + layer_points_ <= labels.size(); layer += layer_points_) {
    for (const u64 corner : corners_) {
      box.clear();
      // Escape is an outcome like any attractor, whereas an orbit without a label tells nothing.
      for (const u64 member : members_) {
        if (const dyn::i32 label = labels[layer + corner + member]; label >= dyn::label_diverged)
          box.push_back(label);
      }
      if (!box.empty()) add_box(box);
    }
  }
}

void BoxEntropy::add_box(std::vector<dyn::i32>& labels) {
  ++boxes_;
  if (std::ranges::adjacent_find(labels, std::not_equal_to()) == labels.end()) return;
  ++mixed_;
  std::ranges::sort(labels);
  for (auto first = labels.begin(); first != labels.end();) {
    const auto next = std::upper_bound(first, labels.end(), *first);
    const double share =
        static_cast<double>(next - std::exchange(first, next)) / static_cast<double>(labels.size());
    sum_ -= share * std::log(share);
  }
}

// Orbits are slow to settle near one attractor more than near another, so leaving many out would mislead.
double BoxEntropy::mean_over(u64 boxes) const {
  return boxes == 0 || 20 * unlabelled_ > points_ ? NAN : sum_ / static_cast<double>(boxes);
}

}  // namespace dynscan
