#include "base/file_reference.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <xxhash.h>

#include <ctime>
#include <map>
#include <sstream>

#include "base/error.hpp"
#include "base/host.hpp"
#include "base/shelf.hpp"
#include "base/text.hpp"

namespace dynscan {
namespace {

std::int64_t nanoseconds(const timespec& time) { return time.tv_sec * 1'000'000'000 + time.tv_nsec; }

struct stat plain_file_status(const Path& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) fail_with_errno("cannot open " + path.string());
  if (!S_ISREG(status.st_mode)) throw std::runtime_error(path.string() + " is not a plain file");
  return status;
}

std::string read_checksum(const Path& path) {
  constexpr u64 piece_bytes = 1U << 20;
  const File file(path, O_RDONLY);
  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(), XXH3_freeState);
  if (state == nullptr) throw std::bad_alloc();
  XXH3_128bits_reset(state.get());
  for (u64 offset = 0, size = file.size(); offset < size; offset += piece_bytes) {
    host().waiting();
    const Bytes piece = file.read_at(offset, std::min(piece_bytes, size - offset));
    XXH3_128bits_update(state.get(), piece.data(), piece.size());
  }
  const XXH128_hash_t hash = XXH3_128bits_digest(state.get());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

// Spares a program that runs many scans on the same data from reading them for each.
struct KnownChecksums {
  std::mutex mutex;
  std::map<std::string, std::string> by_status;
};

std::string checksum_of(const Path& path, const struct stat& status) {
  // A file's times are coarse, so one that was just written may change again and keep them.
  const bool at_rest = std::time(nullptr) > status.st_ctim.tv_sec + 2;
  if (!at_rest) return read_checksum(path);
  const std::string key =
      fmt::format("{} {} {} {}", status.st_dev, status.st_ino, status.st_size, nanoseconds(status.st_ctim));
  auto& known = per_process<KnownChecksums>();
  {
    const std::lock_guard lock(known.mutex);
    if (const auto found = known.by_status.find(key); found != known.by_status.end()) return found->second;
  }
  std::string checksum = read_checksum(path);
  const std::lock_guard lock(known.mutex);
  return known.by_status[key] = std::move(checksum);
}

}  // namespace

void require_plain_file(const Path& path) { plain_file_status(path); }

FileReference FileReference::to(const std::string& name, const Path& path) {
  const struct stat status = plain_file_status(path);
  return {name, std::filesystem::canonical(folder_of(path)) / path.filename(),
          static_cast<u64>(status.st_size), checksum_of(path, status), nanoseconds(status.st_mtim)};
}

void FileReference::require_unchanged() const {
  if (in_memory) return;
  try {
    const struct stat status = plain_file_status(path);
    if (static_cast<u64>(status.st_size) == size &&
        (nanoseconds(status.st_mtim) == modified || checksum_of(path, status) == checksum))
      return;
  } catch (const std::runtime_error& error) {
    throw InputError(fmt::format("{}; every rank reads {} for itself", error.what(), name));
  }
  throw InputError(path.string() + " has changed since the scan was read");
}

DataBlock FileReference::content() const {
  require_unchanged();
  return unchecked_content();
}

DataBlock FileReference::unchecked_content() const {
  if (in_memory) return {in_memory->bytes(), std::make_shared<const FileContent>(*in_memory)};
  require_plain_file(path);
  const File file(path, O_RDONLY);
  const u64 bytes = file.size();
  if (bytes == 0) return {};
  void* mapped = mmap(nullptr, bytes, PROT_READ, MAP_PRIVATE, file.descriptor(), 0);
  if (mapped == MAP_FAILED) fail_with_errno("cannot read " + path.string());
  return {{static_cast<const char*>(mapped), bytes},
          std::shared_ptr<void>(mapped, [bytes](void* place) { munmap(place, bytes); })};
}

std::string FileReference::note() const {
  return fmt::format("{} {} {} {}", size, checksum, modified, path.string());
}

FileReference FileReference::from_note(const std::string& name, std::string_view note) {
  FileReference reference{.name = name};
  std::istringstream words{std::string(note)};
  std::string path;
  words >> reference.size >> reference.checksum >> reference.modified;
  if (!std::getline(words.ignore(), path, '\0')) throw InputError("the reference to " + name + " is damaged");
  reference.path = path;
  return reference;
}

}  // namespace dynscan
