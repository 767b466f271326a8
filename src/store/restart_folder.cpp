#include "store/restart_folder.hpp"

#include <fmt/core.h>

#include <charconv>

namespace dynscan {

Path RestartFolder::path_of(u64 id) const { return folder_ / fmt::format("{:016x}.state", id); }

RestartFile RestartFolder::write(std::string_view bytes) const {
  if (std::filesystem::create_directory(folder_)) sync_folder(folder_of(folder_));
  const RestartFile file{random_id(), bytes.size() + 2 * sizeof(u64)};
  // With its id inside, a file cannot pass for another.
  write_sealed(path_of(file.id), {bytes, Packer().put(file.id).take()});
  return file;
}

bool RestartFolder::holds(RestartFile file) const {
  std::error_code ignored;
  return std::filesystem::file_size(path_of(file.id), ignored) == file.bytes;
}

std::optional<Bytes> RestartFolder::read(RestartFile file) const {
  if (!holds(file)) return std::nullopt;
  std::optional<Bytes> bytes = read_sealed(path_of(file.id));
  if (!bytes || !bytes->ends_with(Packer().put(file.id).take())) return std::nullopt;
  bytes->resize(bytes->size() - sizeof(u64));
  return bytes;
}

void RestartFolder::remove(u64 id) const {
  std::error_code ignored;
  std::filesystem::remove(path_of(id), ignored);
}

void RestartFolder::keep_only(const std::set<u64>& ids) const {
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder_, ignored)) {
    const std::string name = entry.path().filename().string();
    u64 id = 0;
    std::from_chars(name.data(), name.data() + name.size(), id, 16);
    const std::string own = path_of(id).filename().string();
    // Drafts begin with their file's name. Anything else is the user's.
    if (name.starts_with(own) && (name != own || !ids.contains(id)))
      std::filesystem::remove(entry.path(), ignored);
  }
  if (std::filesystem::is_directory(std::filesystem::symlink_status(folder_, ignored)))
    std::filesystem::remove(folder_, ignored);
}

}  // namespace dynscan
