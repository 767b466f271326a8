#include "store/raw_file.hpp"

#include <fcntl.h>

#include <algorithm>

#include "cluster/mpi.hpp"

namespace dynscan {

struct RawFile::Handle {
  MPI_File file = MPI_FILE_NULL;
};

RawFile::RawFile(const Path& path) : plain_(path, O_RDWR), handle_(std::make_unique<Handle>()) {
  // MPI takes a colon in a name for a file system's prefix, and builds other names from the last part.
  // The descriptor's own name has neither trouble, and is the same file even after a rename.
  const std::string name = "/proc/self/fd/" + std::to_string(plain_.descriptor());
  check_mpi(MPI_File_open(MPI_COMM_SELF, name.c_str(), MPI_MODE_RDWR, MPI_INFO_NULL, &handle_->file),
            "cannot open " + path.string());
}

RawFile::~RawFile() { MPI_File_close(&handle_->file); }

void RawFile::write_at(u64 offset, std::string_view bytes) {
  constexpr std::size_t most_at_once = std::size_t{1} << 28;
  while (!bytes.empty()) {
    const std::string_view part = bytes.substr(0, most_at_once);
    MPI_Status status{};
    int written = 0;
    if (MPI_File_write_at(handle_->file, static_cast<MPI_Offset>(offset), part.data(), mpi_count(part.size()),
                          MPI_BYTE, &status) == MPI_SUCCESS) {
      MPI_Get_count(&status, MPI_BYTE, &written);
    }
    // MPI can call a short write a success, and hides why it failed. A plain write finishes it or says why
    // not.
    if (written != mpi_count(part.size())) plain_.write_at(offset, part);
    offset += part.size();
    bytes.remove_prefix(part.size());
  }
}

// It covers the whole file, whichever descriptor wrote, and reports the cause of a failure.
void RawFile::sync() { plain_.sync(); }

}  // namespace dynscan
