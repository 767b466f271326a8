// A large input, such as measured data or a mesh, which a scan names by path, size and checksum instead of
// holding a copy. Each process that needs the content reads it for itself.
#pragma once

#include "base/device_data.hpp"
#include "base/files.hpp"
#include "dynscan/dynscan.hpp"

namespace dynscan {

struct FileReference {
  std::string name;  // as the config gives it
  Path path;         // absolute
  u64 size = 0;
  std::string checksum;       // XXH128, as `xxh128sum` prints it
  std::int64_t modified = 0;  // in nanoseconds; while it stays the same, the checksum is not taken again
  // In place of all but the name and size, for bytes that the library's caller gave. Outputs store those.
  std::optional<FileContent> in_memory;

  // Reads the whole file for its checksum. Throws std::runtime_error unless it is a plain, readable file.
  static FileReference to(const std::string& name, const Path& path);

  bool has_same_content(const FileReference& other) const {
    return size == other.size && checksum == other.checksum;
  }
  // Throws an InputError if the file is gone, or no longer what it was.
  void require_unchanged() const;
  // The bytes, after that check. They are mapped, so only those that are used take memory.
  DataBlock content() const;
  // The same without the check, for a look at a file that needs only its path yet.
  DataBlock unchecked_content() const;

  // One line, "SIZE CHECKSUM MODIFIED PATH", which is how outputs store it.
  std::string note() const;
  static FileReference from_note(const std::string& name, std::string_view note);
};

// Throws std::runtime_error with the cause for a missing file, a folder, a pipe or a device.
void require_plain_file(const Path& path);

}  // namespace dynscan
