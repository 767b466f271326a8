// An HDF5 file whose structure exists, open for chunks that are compressed already. This class serves one
// process; src/cluster/mpi extends it to many, which must all make the same calls.
#pragma once

#include <map>

#include "store/hdf5.hpp"

namespace dynscan {

class ChunkFile {
 public:
  explicit ChunkFile(const Path& path);
  ChunkFile(const ChunkFile&) = delete;
  ChunkFile& operator=(const ChunkFile&) = delete;
  // Gives the file up unless it is closed.
  virtual ~ChunkFile();

  // `bytes` is null on the ranks that do not have the chunk.
  virtual void write(const std::string& dataset, const h5::Shape& start, u64 size, const char* bytes);
  // Throws if one of this rank's writes has failed.
  virtual void check() const {}
  // Lets the disk begin on what has been written, so that closing does not wait for all of it.
  void start_syncing() const;
  // What this rank wrote is then on the disk.
  void close();

 protected:
  ChunkFile(const Path& path, h5::Handle opened);
  virtual void close_in_hdf5();

 private:
  const File plain_;
  std::optional<h5::Handle> handle_;
  std::map<std::string, h5::Handle> datasets_;
};

}  // namespace dynscan
