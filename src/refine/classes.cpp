#include "refine/classes.hpp"

#include "backend/batch.hpp"
#include "base/host.hpp"

namespace dynscan {

std::size_t cell_result(const Scan& scan) {
  return static_cast<std::size_t>(scan.result_index("attractor")) + 1;
}

Classes::Classes(const Scan& scan, Device& device)
    : scan_(scan), device_(device), columns_(scan.refine->by), catalogue_(scan.accumulator_words) {
  for (std::size_t& column : columns_) {
    if (scan.results[column].name == "attractor") column = cell_result(scan);
    key_bytes_ += scan.results[column].row_bytes();
  }
}

std::vector<dyn::u32> Classes::add(const Stage& stage) {
  std::vector<std::pair<const char*, u64>> columns;
  for (const std::size_t column : columns_)
    columns.emplace_back(stage.rows(column), scan_.results[column].row_bytes());
  std::vector<dyn::u32> classes(stage.sites.size());
  Bytes key(key_bytes_, '\0');
  for (u64 row = 0; row < classes.size(); ++row) {
    char* place = key.data();
    bool repeats = row != 0;
    for (const auto& [rows, bytes] : columns) {
      repeats = repeats && std::memcmp(place, rows + row * bytes, bytes) == 0;
      if (!repeats) std::memcpy(place, rows + row * bytes, bytes);
      place += bytes;
    }
    if (repeats) {
      classes[row] = classes[row - 1];
      continue;
    }
    const auto [entry, is_new] = ids_.try_emplace(key, static_cast<dyn::u32>(ids_.size()));
    classes[row] = entry->second;
    if (!is_new) continue;
    keys_ += key;
    if (scan_.refine->by_labels)
      cells_.push_back(reinterpret_cast<const u64*>(stage.rows(cell_result(scan_)))[row]);
  }
  if (scan_.refine->by_labels) label(stage);
  return classes;
}

// The kernel labels one made-up point for each class.
void Classes::label(const Stage& stage) {
  const auto* found = reinterpret_cast<const u64*>(stage.rows(scan_.results.size()));
  merge_accumulators(scan_.accumulators, Pass::main, Words(found, found + catalogue_.size()), catalogue_);
  labels_.resize(cells_.size());
  table_.assign(scan_.results.size(), {});
  run_aside([&] {
    Batch batch(scan_, device_, true);
    batch.start({0, cells_.size()}, Pass::label, catalogue_);
    batch.put_rows(cell_result(scan_), bytes_of(cells_));
    batch.finish_bundles();
    batch.label_points();
    batch.copy_rows(cell_result(scan_) - 1,
                    {reinterpret_cast<char*>(labels_.data()), bytes_of(labels_).size()});
    for (std::size_t i = 0; i < table_.size(); ++i) {
      if (!scan_.results[i].per_bundle) continue;
      table_[i].resize(scan_.results[i].row_bytes());
      batch.copy_rows(i, table_[i]);
    }
  });
  table_tally_ = {};
  take_markers(table_[static_cast<std::size_t>(scan_.result_index("bundle_status"))], true, 0, table_tally_);

  labelled_.clear();
  groups_.clear();
  std::unordered_map<Bytes, dyn::u32> groups;
  for (u64 id = 0, place = 0; id < labels_.size(); ++id) {
    Bytes value;
    for (const std::size_t column : columns_) {
      const u64 bytes = scan_.results[column].row_bytes();
      value += column == cell_result(scan_) ? Packer().put(labels_[id]).take() : keys_.substr(place, bytes);
      place += bytes;
    }
    labelled_ += value;
    groups_.push_back(groups.try_emplace(value, static_cast<dyn::u32>(groups.size())).first->second);
  }
}

}  // namespace dynscan
