#include "base/pages.hpp"

#include <sys/mman.h>

#include <bit>
#include <cstdlib>

#include "base/shelf.hpp"
#include "base/threads.hpp"

namespace dynscan {
namespace {

constexpr u64 cache_line = 64;
constexpr u64 least_mapped_bytes = u64{64} << 10;
constexpr u64 huge_page_bytes = u64{2} << 20;
constexpr u64 most_kept_bytes = u64{512} << 20;

struct Mapping {
  explicit Mapping(u64 size)
      : bytes(size), data(mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) {
    if (data == MAP_FAILED) throw std::bad_alloc();
    if (size >= 2 * huge_page_bytes) madvise(data, size, MADV_HUGEPAGE);
  }
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping() { munmap(data, bytes); }

  u64 bytes;
  void* data;
};

}  // namespace

std::shared_ptr<void> take_block(u64 bytes) {
  if (bytes < least_mapped_bytes) {
    const u64 size = (bytes / cache_line + 1) * cache_line;
    void* data = std::aligned_alloc(cache_line, size);
    if (data == nullptr) throw std::bad_alloc();
    return {std::memset(data, 0, size), std::free};
  }
  // Sizes are rounded up by at most a quarter, so that a block also serves a slightly different scan.
  const u64 step = std::bit_floor(bytes) / 4;
  const u64 size = bytes > most_kept_bytes ? bytes : divide_up(bytes, step) * step;
  const std::shared_ptr<Mapping> mapping =
      per_process<Shelf<Mapping>>(most_kept_bytes)
          .lend(
              std::to_string(size), [&] { return std::make_unique<Mapping>(size); }, size);
  return {mapping, mapping->data};
}

void copy_in_parallel(char* to, const char* from, u64 bytes) {
  constexpr u64 word = sizeof(u64);
  in_parallel(divide_up(bytes, word), [&](u64 begin, u64 end) {
    std::copy(from + begin * word, from + std::min(end * word, bytes), to + begin * word);
  });
}

}  // namespace dynscan
