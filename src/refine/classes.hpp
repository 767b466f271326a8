// Sites with the same values of the results in `refine.by` are of one *class*.
#pragma once

#include <unordered_map>

#include "backend/device.hpp"
#include "stages/stage.hpp"
#include "store/tally.hpp"

namespace dynscan {

class Classes {
 public:
  // The device has the scan's kernel.
  Classes(const Scan& scan, Device& device);

  // Gives the class of each of the stage's sites.
  std::vector<dyn::u32> add(const Stage& stage);

  bool agree(u64 a, u64 b) const { return a == b || (!groups_.empty() && groups_[a] == groups_[b]); }
  // For each class, its results one after the other.
  const Bytes& values() const { return scan_.refine->by_labels ? labelled_ : keys_; }

  // For attractors. The class of a point stands for the cell of the catalogue that its orbit reached, since
  // labels change as further orbits come in.
  dyn::i32 label_of(u64 id) const { return labels_[id]; }
  // The bundle's rows of each of the scan's results.
  const std::vector<Bytes>& table() const { return table_; }
  const Tally& table_tally() const { return table_tally_; }

 private:
  void label(const Stage& stage);

  const Scan& scan_;
  Device& device_;
  std::vector<std::size_t> columns_;  // the results that make up a key
  u64 key_bytes_ = 0;
  Bytes keys_;
  std::unordered_map<Bytes, dyn::u32> ids_;

  Words cells_;  // of each class
  Words catalogue_;
  std::vector<dyn::i32> labels_;
  Bytes labelled_;
  std::vector<dyn::u32> groups_;  // equal for classes with equal values
  std::vector<Bytes> table_;
  Tally table_tally_;
};

// The memory in which orbits leave their cell, until labels are known.
std::size_t cell_result(const Scan& scan);

}  // namespace dynscan
