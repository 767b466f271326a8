#include "cluster/world.hpp"

#include <fcntl.h>

#include "store/chunk_file.hpp"

namespace dynscan {

Bytes World::from_root(const std::function<Bytes()>& make) const {
  Bytes value;
  together([&] {
    if (is_root()) value = make();
  });
  return broadcast(std::move(value));
}

std::unique_ptr<ChunkFile> World::open_chunk_file(const Path& path) const {
  return std::make_unique<ChunkFile>(path);
}

std::unique_ptr<File> World::open_output(const Path& path) const {
  return std::make_unique<File>(path, O_RDWR);
}

}  // namespace dynscan
