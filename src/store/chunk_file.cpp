#include "store/chunk_file.hpp"

#include <fcntl.h>

namespace dynscan {
namespace {

h5::Handle open_alone(const Path& path) {
  const h5::Access lock;
  return h5::Handle(H5Fopen(path.c_str(), H5F_ACC_RDWR, h5::access_for_writing()));
}

}  // namespace

ChunkFile::ChunkFile(const Path& path) : ChunkFile(path, open_alone(path)) {}

ChunkFile::ChunkFile(const Path& path, h5::Handle opened)
    : plain_(path, O_RDWR), handle_(std::move(opened)) {}

ChunkFile::~ChunkFile() {
  const h5::Access lock;
  if (handle_) h5::give_up(*handle_);
  datasets_.clear();
  handle_.reset();
}

void ChunkFile::write(const std::string& dataset, const h5::Shape& start, u64 size, const char* bytes) {
  const h5::Access lock;
  if (!datasets_.contains(dataset)) datasets_.emplace(dataset, h5::open(*handle_, dataset));
  h5::check(H5Dwrite_chunk(datasets_.at(dataset), H5P_DEFAULT, 0, start.data(), size, bytes));
}

void ChunkFile::start_syncing() const { sync_file_range(plain_.descriptor(), 0, 0, SYNC_FILE_RANGE_WRITE); }

void ChunkFile::close_in_hdf5() {
  const h5::Access lock;
  h5::check(H5Fflush(*handle_, H5F_SCOPE_LOCAL));
  datasets_.clear();
  h5::Handle closing = std::move(*handle_);
  handle_.reset();
  closing.close();
}

void ChunkFile::close() {
  close_in_hdf5();
  check();
  plain_.sync();
}

}  // namespace dynscan
