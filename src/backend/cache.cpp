#include "backend/cache.hpp"

#include <system_error>

#include "base/files.hpp"
#include "base/text.hpp"

namespace dynscan {
namespace {

std::optional<Path> cache_folder() {
  if (const auto chosen = environment("DYNSCAN_CACHE")) return *chosen;
  if (const auto caches = environment("XDG_CACHE_HOME")) return Path(*caches) / "dynscan";
  if (const auto home = environment("HOME")) return Path(*home) / ".cache" / "dynscan";
  return std::nullopt;
}

}  // namespace

Bytes cached(const std::string& key, const std::function<Bytes()>& compile) {
  const std::optional<Path> folder = cache_folder();
  if (!folder) return compile();
  const Path entry = *folder / digest(key);
  try {
    if (auto binary = read_sealed(entry)) return std::move(*binary);
  } catch (const std::system_error&) {  // Most often there is no such entry yet.
  }
  Bytes binary = compile();
  try {
    std::filesystem::create_directories(*folder);
    write_sealed(entry, {binary});
  } catch (const std::system_error& error) {
    warn(std::string("the kernel was not cached (set DYNSCAN_CACHE to another folder): ") + error.what());
  }
  return binary;
}

}  // namespace dynscan
