// Basin entropy and boundary entropy, as defined by A. Daza and others, Sci. Rep. 6 (2016) 31416. A bundle's
// starts are cut into boxes, and each box has the entropy of the labels in it.
#pragma once

#include "scan/scan.hpp"

namespace dynscan {

class BoxEntropy {
 public:
  // It does nothing if the scan asks for no entropy.
  explicit BoxEntropy(const Scan& scan);

  // The labels of a bundle come in order, so many at a time but for the last.
  u64 slab_points() const { return slab_points_; }
  void add(const std::vector<dyn::i32>& labels);

  // The mean over all boxes, and over those with several labels. NaN if there are none, or too many labels
  // are missing.
  double of_basins() const { return mean_over(boxes_); }
  double of_boundaries() const { return mean_over(mixed_); }

 private:
  double mean_over(u64 boxes) const;
  void add_box(std::vector<dyn::i32>& labels);

  u64 slab_points_;
  u64 layer_points_ = 0;  // in one layer of boxes along the first axis
  Words corners_;         // of the boxes in a layer
  Words members_;         // of a box, from its corner
  double sum_ = 0;
  u64 boxes_ = 0;
  u64 mixed_ = 0;
  u64 points_ = 0;
  u64 unlabelled_ = 0;
};

}  // namespace dynscan
