// OUT.h5.restart/: orbits in flight and partial grids. A file holds many entries, so that the number of files
// follows the ranks and not their workers. An entry never changes, and counts only once the record names it.
//
// A file is named by its random id, in 16 hexadecimal digits, plus ".state", and is deleted once nothing
// names any of its entries. An entry is a payload, the sum of the id and the entry's offset, and the XXH3-64
// of both. The payload is a record's JSON, a bundle's accumulators as 64-bit words with those of `reduce`
// last, or saved orbits as Batch::pack() lays them out.
#pragma once

#include <atomic>
#include <set>

#include "base/files.hpp"
#include "store/record.hpp"

namespace dynscan {

class RestartFolder {
 public:
  explicit RestartFolder(const Path& output) : folder_(with_suffix(output, ".restart")) {}

  const Path& path() const { return folder_; }
  Path path_of(u64 id) const;
  // Nothing if the entry is missing, cut short or damaged.
  std::optional<Bytes> read(RestartEntry entry) const;
  // A quick test, which does not read it.
  bool holds(RestartEntry entry) const;

  void remove(u64 id) const;
  Path stages() const { return folder_ / "dynscan-stages"; }
  void remove_stages() const;
  // Only while no worker writes. Removes the folder too if that leaves it empty.
  void keep_only(const std::set<u64>& ids) const;

 private:
  Path folder_;
};

// A new file in the folder.
class RestartFile {
 public:
  explicit RestartFile(const RestartFolder& folder);

  u64 id() const { return id_; }
  // Several threads may add at once.
  RestartEntry add(std::string_view bytes);
  // Brings what has been added to the disk. One thread calls it.
  void sync();

 private:
  const u64 id_ = random_id();
  const File file_;
  std::atomic<u64> end_{0};
  bool name_is_synced_ = false;
};

}  // namespace dynscan
