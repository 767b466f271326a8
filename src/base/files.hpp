// Files, with errors that name the path and the cause.
#pragma once

#include <filesystem>
#include <initializer_list>
#include <optional>
#include <string_view>

#include "base/bytes.hpp"

namespace dynscan {

using Path = std::filesystem::path;

class File {
 public:
  File(Path path, int flags);
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  virtual ~File();

  int descriptor() const { return descriptor_; }
  const Path& path() const { return path_; }
  u64 size() const;
  // False once it has been removed, renamed or replaced.
  bool still_named() const;
  // Shorter than `size` if the file ends first.
  Bytes read_at(u64 offset, u64 size) const;
  virtual void write_at(u64 offset, std::string_view bytes) const;
  void sync() const;

 private:
  Path path_;
  int descriptor_;
};

// Also reads pipes. Stops after `limit` bytes.
Bytes read_file(const Path& path, u64 limit = ~u64{0});
// The same for a file that is open, which errors call `name`.
Bytes read_all(int descriptor, const std::string& name, u64 limit);
void write_file(const Path& path, std::string_view bytes);

// The folder that holds `path`; never empty.
Path folder_of(const Path& path);
Path with_suffix(const Path& path, std::string_view suffix);
void sync_folder(const Path& folder);

// A file or folder that is removed, with all that it holds, unless it is published first.
class Temporary {
 public:
  explicit Temporary(Path path) : path_(std::move(path)) {}
  Temporary(const Temporary&) = delete;
  Temporary& operator=(const Temporary&) = delete;
  ~Temporary();

  static Temporary folder();
  const Path& path() const { return path_; }
  // Brings the file to the disk, then gives it its name in one step.
  void publish(const Path& name);

 private:
  Path path_;
};

// Writes the parts, and then their checksum.
void write_sealed_at(const File& file, u64 offset, std::initializer_list<std::string_view> parts);
// The same as a file, which appears whole or not at all.
void write_sealed(const Path& path, std::string_view bytes);
// The parts, joined. Nothing if they do not match the checksum.
std::optional<Bytes> unsealed(Bytes bytes);

}  // namespace dynscan
