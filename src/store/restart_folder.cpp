#include "store/restart_folder.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <charconv>

namespace dynscan {
namespace {

// With this inside, an entry cannot pass for another.
Bytes mark_of(RestartEntry entry) { return Packer().put(entry.id + entry.offset).take(); }

bool fits(RestartEntry entry, u64 file_size) {
  return entry.offset <= file_size && entry.bytes <= file_size - entry.offset;
}

Path made_path(const RestartFolder& folder, u64 id) {
  if (std::filesystem::create_directory(folder.path())) sync_folder(folder_of(folder.path()));
  return folder.path_of(id);
}

}  // namespace

RestartFile::RestartFile(const RestartFolder& folder)
    : file_(made_path(folder, id_), O_WRONLY | O_CREAT | O_EXCL) {}

RestartEntry RestartFile::add(std::string_view bytes) {
  const u64 size = bytes.size() + 2 * sizeof(u64);
  const RestartEntry entry{id_, size, end_.fetch_add(size)};
  write_sealed_at(file_, entry.offset, {bytes, mark_of(entry)});
  return entry;
}

void RestartFile::sync() {
  file_.sync();
  if (!std::exchange(name_is_synced_, true)) sync_folder(folder_of(file_.path()));
}

Path RestartFolder::path_of(u64 id) const { return folder_ / fmt::format("{:016x}.state", id); }

bool RestartFolder::holds(RestartEntry entry) const {
  std::error_code error;
  const u64 size = std::filesystem::file_size(path_of(entry.id), error);
  return !error && fits(entry, size);
}

std::optional<Bytes> RestartFolder::read(RestartEntry entry) const {
  if (access(path_of(entry.id).c_str(), F_OK) != 0) return std::nullopt;
  // Only opening it makes NFS notice that it has grown.
  const File file(path_of(entry.id), O_RDONLY);
  if (!fits(entry, file.size())) return std::nullopt;
  std::optional<Bytes> bytes = unsealed(file.read_at(entry.offset, entry.bytes));
  if (!bytes || !bytes->ends_with(mark_of(entry))) return std::nullopt;
  bytes->resize(bytes->size() - sizeof(u64));
  return bytes;
}

void RestartFolder::remove(u64 id) const {
  std::error_code ignored;
  std::filesystem::remove(path_of(id), ignored);
}

void RestartFolder::remove_stages() const {
  std::error_code ignored;
  if (std::filesystem::remove_all(stages(), ignored) != 0) std::filesystem::remove(folder_, ignored);
}

void RestartFolder::keep_only(const std::set<u64>& ids) const {
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder_, ignored)) {
    const std::string name = entry.path().filename().string();
    u64 id = 0;
    std::from_chars(name.data(), name.data() + name.size(), id, 16);
    const std::string own = path_of(id).filename().string();
    // The drafts of earlier versions begin with their file's name. Anything else is the user's.
    if (name.starts_with(own) && (name != own || !ids.contains(id)))
      std::filesystem::remove(entry.path(), ignored);
  }
  if (std::filesystem::is_directory(std::filesystem::symlink_status(folder_, ignored)))
    std::filesystem::remove(folder_, ignored);
}

}  // namespace dynscan
