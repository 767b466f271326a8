#include "base/bytes.hpp"

#include <fmt/core.h>
#include <sys/random.h>
#include <xxhash.h>

#include "base/error.hpp"

namespace dynscan {

u64 checksum(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

std::string digest(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

u64 random_id() {
  u64 id = 0;
  while (id == 0) {
    if (getrandom(&id, sizeof id, 0) != sizeof id) fail_with_errno("cannot get random bytes");
  }
  return id;
}

Bytes pack_texts(const std::vector<std::string>& texts) {
  Packer out;
  for (const std::string& text : texts) out.put_bytes(text);
  return out.take();
}

std::vector<std::string> unpack_texts(std::string_view bytes) {
  std::vector<std::string> texts;
  for (Unpacker in(bytes); !in.empty();) texts.emplace_back(in.get_bytes());
  return texts;
}

}  // namespace dynscan
