// How the readers of a config get at the files that it names.
#pragma once

#include <functional>

#include "base/error.hpp"
#include "base/files.hpp"

namespace dynscan {

// Called with a name, it gives that file's content. Its members serve config/references.hpp, for files that
// are too large for that.
struct FileReader : std::function<FileContent(const Text& name, u64 most_bytes)> {
  using function::function;

  std::optional<Path> folder;         // where the files are; none for a scan that an output or rank 0 gives
  const InputFiles* given = nullptr;  // files that are not on the disk, and all that such a scan has stored
  std::vector<Path>* used = nullptr;  // collects the files on the disk, which no output may replace
};

}  // namespace dynscan
