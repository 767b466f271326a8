// One rank's access to the output's raw values, through MPI-IO. Ranks write independently, and never
// wait for one another.
#pragma once

#include <memory>

#include "base/files.hpp"

namespace dynscan {

class RawFile {
 public:
  explicit RawFile(const Path& path);
  RawFile(const RawFile&) = delete;
  RawFile& operator=(const RawFile&) = delete;
  ~RawFile();

  void write_at(u64 offset, std::string_view bytes);
  // All that was written is on the disk when this returns.
  void sync();

 private:
  struct Handle;
  File plain_;
  std::unique_ptr<Handle> handle_;
};

}  // namespace dynscan
