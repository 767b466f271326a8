#include "cluster/mpi/file.hpp"

#include <fcntl.h>

#include "cluster/mpi/parts.hpp"

namespace dynscan {
namespace {

// The plain sync() serves it too: that covers the whole file, whichever descriptor wrote, and reports the
// cause of a failure.
class MpiFile final : public File {
 public:
  explicit MpiFile(const Path& path) : File(path, O_RDWR), file_(open_through_mpi(*this)) {}
  ~MpiFile() override { MPI_File_close(&file_); }

  void write_at(u64 offset, std::string_view bytes) const override {
    write_through_mpi(file_, *this, offset, bytes);
  }

 private:
  MPI_File file_;
};

}  // namespace

// MPI takes a colon in a name for the end of a file system's prefix, and builds longer names from the last
// part. The descriptor's own name has neither trouble. But that is a symbolic link, which Open MPI
// before 4.1.7 cannot open on older Lustre clients (LU-14583), so it serves only where the real name will not
// do.
MPI_File open_through_mpi(const File& file) {
  constexpr std::size_t longest_last_part = 128;
  const Path real = std::filesystem::canonical(file.path());
  const bool will_do =
      real.string().find(':') == std::string::npos && real.filename().string().size() <= longest_last_part;
  const std::string name = will_do ? real.string() : "/proc/self/fd/" + std::to_string(file.descriptor());
  MPI_File handle = MPI_FILE_NULL;
  check_mpi(MPI_File_open(MPI_COMM_SELF, name.c_str(), MPI_MODE_RDWR, MPI_INFO_NULL, &handle),
            "cannot open " + file.path().string());
  return handle;
}

void write_through_mpi(MPI_File handle, const File& file, u64 offset, std::string_view bytes) {
  constexpr std::size_t most_at_once = std::size_t{1} << 28;
  while (!bytes.empty()) {
    const std::string_view part = bytes.substr(0, most_at_once);
    MPI_Status status{};
    int written = 0;
    // By the name that chunk_file.cpp does not intercept.
    if (PMPI_File_write_at(handle, static_cast<MPI_Offset>(offset), part.data(), mpi_count(part.size()),
                           MPI_BYTE, &status) == MPI_SUCCESS) {
      MPI_Get_count(&status, MPI_BYTE, &written);
    }
    // MPI can call a short write a success, and hides why it failed. A plain write finishes it or says why
    // not.
    if (written != mpi_count(part.size())) file.File::write_at(offset, part);
    offset += part.size();
    bytes.remove_prefix(part.size());
  }
}

std::unique_ptr<File> open_mpi_file(const Path& path) { return std::make_unique<MpiFile>(path); }

}  // namespace dynscan
