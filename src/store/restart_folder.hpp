// OUT.h5.restart/: orbits in flight and partial grids. Its files never change, and count only once the
// record names them.
#pragma once

#include <set>

#include "base/files.hpp"
#include "store/record.hpp"

namespace dynscan {

class RestartFolder {
 public:
  explicit RestartFolder(const Path& output) : folder_(with_suffix(output, ".restart")) {}

  Path path_of(u64 id) const;
  // The file is on the disk when this returns.
  RestartFile write(std::string_view bytes) const;
  // Nothing if the file is missing, cut short or damaged.
  std::optional<Bytes> read(RestartFile file) const;
  // A quick test, which does not read it.
  bool holds(RestartFile file) const;

  void remove(u64 id) const;
  // Only while no worker writes. Removes the folder too if that leaves it empty.
  void keep_only(const std::set<u64>& ids) const;

 private:
  Path folder_;
};

}  // namespace dynscan
