#include "base/replace.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

#include "base/error.hpp"
#include "base/host.hpp"
#include "base/text.hpp"

namespace dynscan {
namespace {

namespace fs = std::filesystem;

constexpr int most_links = 40;

// Returns 0, or the number of the error: EEXIST if `to` is taken. Test and rename are one step, so of two
// jobs that want one name, only one gets it.
int rename_if_free(const Path& from, const Path& to) {
  if (renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0) return 0;
  if (errno != EINVAL && errno != ENOSYS) return errno;
  // Network file systems may lack that step.
  if (fs::exists(fs::symlink_status(to))) return EEXIST;
  return rename(from.c_str(), to.c_str()) == 0 ? 0 : errno;
}

void keep_old(const Path& path) {
  for (int number = 1;; ++number) {
    const Path kept = with_suffix(path, number == 1 ? ".old" : fmt::format(".old{}", number));
    const int error = rename_if_free(path, kept);
    if (error == EEXIST) continue;
    if (error == ENOENT) return;  // Another job has just moved it.
    if (error != 0) throw std::system_error(error, std::generic_category(), "cannot rename " + path.string());
    return warn("file_kept", fmt::format("{} held something else, which is kept as {}", path.string(),
                                         kept.filename().string()));
  }
}

}  // namespace

Path follow_links(Path path) {
  for (int i = 0; i < most_links && fs::is_symlink(path); ++i)
    path = folder_of(path) / fs::read_symlink(path);
  return path;
}

bool is_stream(const Path& path) {
  if (fs::is_other(path)) return true;
  // /dev/stdout and /dev/fd/3 lead through a link in /proc to whatever the descriptor is open on.
  Path link = path;
  for (int i = 0; i < most_links && fs::is_symlink(link); ++i) {
    if (fs::canonical(folder_of(link)).string().starts_with("/proc/")) return true;
    link = folder_of(link) / fs::read_symlink(link);
  }
  return false;
}

Path draft_beside(const Path& path) {
  return folder_of(path) / fmt::format(".dynscan-{:016x}.tmp", random_id());
}

void replace_file(const Path& path, std::string_view bytes) {
  if (is_stream(path)) return write_file(path, bytes);
  const Path target = follow_links(path);
  const bool exists = fs::exists(target);
  // A rename would get round a file's write protection, and a read-only folder has no room for a draft.
  if (exists && (access(target.c_str(), W_OK) != 0 || access(folder_of(target).c_str(), W_OK) != 0))
    return write_file(path, bytes);
  try {
    Temporary draft(draft_beside(target));
    write_file(draft.path(), bytes);
    if (exists) fs::permissions(draft.path(), fs::status(target).permissions());
    draft.publish(target);
  } catch (const std::system_error& error) {
    throw std::system_error(error.code(), "cannot write " + path.string());
  }
}

void publish_and_keep_old(const Path& draft, const Path& path) {
  File(draft, O_RDONLY).sync();
  while (const int error = rename_if_free(draft, path)) {
    if (error != EEXIST)
      throw std::system_error(error, std::generic_category(), "cannot create " + path.string());
    keep_old(path);
  }
  sync_folder(folder_of(path));
}

}  // namespace dynscan
