#include "cluster/world.hpp"

#include <fcntl.h>

#include "base/watchdog.hpp"
#include "store/chunk_file.hpp"

namespace dynscan {

Bytes World::from_root(const std::function<Bytes()>& make) const {
  Bytes value;
  together([&] {
    if (is_root()) value = make();
  });
  return broadcast(std::move(value));
}

std::unique_ptr<Watchdog> World::watch(double patience_seconds, const std::string& doing) const {
  if (size_ == 1) return nullptr;
  return std::make_unique<Watchdog>(patience_seconds, [this, doing] {
    abort_if_many("a rank has not joined in " + doing + ", and is taken for dead");
  });
}

std::unique_ptr<ChunkFile> World::open_chunk_file(const Path& path) const {
  return std::make_unique<ChunkFile>(path);
}

std::unique_ptr<File> World::open_output(const Path& path) const {
  return std::make_unique<File>(path, O_RDWR);
}

}  // namespace dynscan
