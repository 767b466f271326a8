#include <fcntl.h>

#include "cluster/mpi/mpi.hpp"
#include "cluster/mpi/parts.hpp"

namespace dynscan {
namespace {

// The plain sync() serves it too: that covers the whole file, whichever descriptor wrote, and reports the
// cause of a failure.
class MpiFile final : public File {
 public:
  explicit MpiFile(const Path& path) : File(path, O_RDWR) {
    // MPI takes a colon in a name for a file system's prefix, and builds other names from the last part.
    // The descriptor's own name has neither trouble, and is the same file even after a rename.
    const std::string name = "/proc/self/fd/" + std::to_string(descriptor());
    check_mpi(MPI_File_open(MPI_COMM_SELF, name.c_str(), MPI_MODE_RDWR, MPI_INFO_NULL, &file_),
              "cannot open " + path.string());
  }
  ~MpiFile() override { MPI_File_close(&file_); }

  void write_at(u64 offset, std::string_view bytes) const override {
    constexpr std::size_t most_at_once = std::size_t{1} << 28;
    while (!bytes.empty()) {
      const std::string_view part = bytes.substr(0, most_at_once);
      MPI_Status status{};
      int written = 0;
      if (MPI_File_write_at(file_, static_cast<MPI_Offset>(offset), part.data(), mpi_count(part.size()),
                            MPI_BYTE, &status) == MPI_SUCCESS) {
        MPI_Get_count(&status, MPI_BYTE, &written);
      }
      // MPI can call a short write a success, and hides why it failed. A plain write finishes it or says why
      // not.
      if (written != mpi_count(part.size())) File::write_at(offset, part);
      offset += part.size();
      bytes.remove_prefix(part.size());
    }
  }

 private:
  MPI_File file_ = MPI_FILE_NULL;
};

}  // namespace

std::unique_ptr<File> open_mpi_file(const Path& path) { return std::make_unique<MpiFile>(path); }

}  // namespace dynscan
