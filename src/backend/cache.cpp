#include "backend/cache.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <charconv>
#include <system_error>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/host.hpp"
#include "base/text.hpp"

namespace dynscan {
namespace {

std::optional<Path> cache_folder() {
  if (const auto chosen = environment("DYNSCAN_CACHE")) return *chosen;
  if (const auto caches = environment("XDG_CACHE_HOME")) return Path(*caches) / "dynscan";
  if (const auto home = environment("HOME")) return Path(*home) / ".cache" / "dynscan";
  return std::nullopt;
}

double most_cached_bytes() {
  const std::string text = environment("DYNSCAN_CACHE_MB").value_or("500");
  double megabytes = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), megabytes);
  if (error == std::errc{} && end == text.data() + text.size() && megabytes >= 0) return megabytes * 1e6;
  throw InputError("DYNSCAN_CACHE_MB is '" + text + "'; give a number of megabytes, as in 500");
}

struct CacheEntry {
  Path path;
  std::filesystem::file_time_type used;
  double bytes = 0;
};

// The files that are named like `example`, the last to be used first. Other jobs may remove some meanwhile.
std::vector<CacheEntry> entries_beside(const Path& example) {
  std::vector<CacheEntry> entries;
  for (const auto& file : std::filesystem::directory_iterator(folder_of(example))) {
    const std::string name = file.path().filename();
    if (name.size() != example.filename().string().size() ||
        name.find_first_not_of("0123456789abcdef") != std::string::npos)
      continue;
    std::error_code gone;
    const auto used = file.last_write_time(gone);
    const auto bytes = file.file_size(gone);
    if (!gone) entries.push_back({file.path(), used, static_cast<double>(bytes)});
  }
  std::sort(entries.begin(), entries.end(), [](const auto& a, const auto& b) { return a.used > b.used; });
  return entries;
}

// The newest entry stays, however large it is.
void evict(const Path& newest, double most_bytes) {
  double bytes = 0;
  for (const CacheEntry& entry : entries_beside(newest)) {
    bytes += entry.bytes;
    try {
      // The folder is the user's choice and may hold other things, but none of those has an entry's checksum.
      if (bytes > most_bytes && entry.path != newest && unsealed(read_file(entry.path)))
        std::filesystem::remove(entry.path);
    } catch (const std::system_error&) {  // Another job has removed it, or it is another user's.
    }
  }
}

}  // namespace

Bytes cached(const std::string& key, const std::function<Bytes()>& compile) {
  const std::optional<Path> folder = cache_folder();
  if (!folder) return compile();
  const double most_bytes = most_cached_bytes();
  const Path entry = *folder / key;
  try {
    if (auto binary = unsealed(read_file(entry))) {
      // Many file systems keep no time of access, so an entry's time of change tells when it was last used.
      utimensat(AT_FDCWD, entry.c_str(), nullptr, 0);
      return std::move(*binary);
    }
  } catch (const std::system_error&) {  // Most often there is no such entry yet.
  }
  Bytes binary = compile();
  try {
    std::filesystem::create_directories(*folder);
    write_sealed(entry, binary);
    evict(entry, most_bytes);
  } catch (const std::system_error& error) {
    warn("not_cached",
         std::string("the kernel was not cached (set DYNSCAN_CACHE to another folder): ") + error.what());
  }
  return binary;
}

}  // namespace dynscan
