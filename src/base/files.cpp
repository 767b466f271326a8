#include "base/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>

#include "base/error.hpp"
#include "base/text.hpp"

namespace dynscan {

File::File(Path path, int flags)
    : path_(std::move(path)), descriptor_(open(path_.c_str(), flags | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0)
    fail_with_errno(((flags & O_CREAT) != 0 ? "cannot create " : "cannot open ") + path_.string());
}

File::~File() { close(descriptor_); }

u64 File::size() const {
  struct stat status {};
  if (fstat(descriptor_, &status) != 0) fail_with_errno("cannot examine " + path_.string());
  return static_cast<u64>(status.st_size);
}

bool File::still_named() const {
  struct stat held {};
  struct stat named {};
  return fstat(descriptor_, &held) == 0 && stat(path_.c_str(), &named) == 0 && held.st_ino == named.st_ino;
}

Bytes File::read_at(u64 offset, u64 size) const {
  Bytes bytes(size, '\0');
  u64 done = 0;
  while (done < size) {
    const ssize_t got =
        pread(descriptor_, bytes.data() + done, size - done, static_cast<off_t>(offset + done));
    if (got == 0) break;
    if (got < 0 && errno != EINTR) fail_with_errno("cannot read " + path_.string());
    done += static_cast<u64>(std::max<ssize_t>(got, 0));
  }
  bytes.resize(done);
  return bytes;
}

void File::write_at(u64 offset, std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (written < 0 && errno == EINTR) continue;
    if (written <= 0) fail_with_errno("cannot write " + path_.string());
    offset += static_cast<u64>(written);
    bytes.remove_prefix(static_cast<std::size_t>(written));
  }
}

void File::sync() const {
  if (fdatasync(descriptor_) != 0) fail_with_errno("cannot write " + path_.string());
}

Bytes read_all(int descriptor, const std::string& name, u64 limit) {
  Bytes bytes;
  if (struct stat status{}; fstat(descriptor, &status) == 0)
    bytes.reserve(std::min(static_cast<u64>(status.st_size), limit));
  Bytes piece(1U << 16, '\0');
  while (bytes.size() < limit) {
    const ssize_t got = read(descriptor, piece.data(), std::min<u64>(piece.size(), limit - bytes.size()));
    if (got == 0) break;
    if (got < 0 && errno != EINTR) fail_with_errno("cannot read " + name);
    bytes.append(piece, 0, static_cast<std::size_t>(std::max<ssize_t>(got, 0)));
  }
  return bytes;
}

Bytes read_file(const Path& path, u64 limit) {
  return read_all(File(path, O_RDONLY).descriptor(), path.string(), limit);
}

void write_file(const Path& path, std::string_view bytes) {
  const File file(path, O_WRONLY | O_CREAT | O_TRUNC);
  while (!bytes.empty()) {  // Not write_at(): the path may be a pipe or a terminal.
    const ssize_t written = write(file.descriptor(), bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail_with_errno("cannot write " + path.string());
    bytes.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(written, 0)));
  }
}

Path folder_of(const Path& path) { return path.has_parent_path() ? path.parent_path() : Path("."); }

Path with_suffix(const Path& path, std::string_view suffix) { return path.string() + std::string(suffix); }

void sync_folder(const Path& folder) {
  const File handle(folder, O_RDONLY | O_DIRECTORY);
  // Some network file systems cannot sync a folder; their renames are durable when they return.
  if (fsync(handle.descriptor()) != 0 && errno != EINVAL) fail_with_errno("cannot write " + folder.string());
}

Temporary::~Temporary() {
  std::error_code ignored;
  if (!path_.empty()) std::filesystem::remove_all(path_, ignored);
}

Temporary Temporary::folder() {
  std::string name = environment("TMPDIR").value_or("/tmp") + "/dynscan-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) {
    fail_with_errno("cannot create a folder in " + folder_of(name).string() + " (set TMPDIR to another)");
  }
  return Temporary(name);
}

void Temporary::publish(const Path& name) {
  File(path_, O_RDONLY).sync();
  if (rename(path_.c_str(), name.c_str()) != 0) fail_with_errno("cannot create " + name.string());
  path_.clear();
  sync_folder(folder_of(name));
}

void write_sealed_at(const File& file, u64 offset, std::initializer_list<std::string_view> parts) {
  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> hash(XXH3_createState(), XXH3_freeState);
  XXH3_64bits_reset(hash.get());
  for (const std::string_view part : parts) {
    XXH3_64bits_update(hash.get(), part.data(), part.size());
    file.write_at(offset, part);
    offset += part.size();
  }
  file.write_at(offset, Packer().put<u64>(XXH3_64bits_digest(hash.get())).take());
}

void write_sealed(const Path& path, std::string_view bytes) {
  Temporary draft(with_suffix(path, fmt::format(".{:016x}.tmp", random_id())));
  write_sealed_at(File(draft.path(), O_WRONLY | O_CREAT | O_EXCL), 0, {bytes});
  draft.publish(path);
}

std::optional<Bytes> unsealed(Bytes bytes) {
  if (bytes.size() < sizeof(u64)) return std::nullopt;
  const std::size_t size = bytes.size() - sizeof(u64);
  const auto expected = Unpacker(std::string_view(bytes).substr(size)).get<u64>();
  bytes.resize(size);
  if (checksum(bytes) != expected) return std::nullopt;
  return bytes;
}

}  // namespace dynscan
