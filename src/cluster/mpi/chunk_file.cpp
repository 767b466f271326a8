// All ranks write compressed chunks into one file, through parallel HDF5's MPI-IO driver.
//
// HDF5's own parallel compression uses one thread a rank, and a full disk on one rank leaves the others
// waiting for ever. So chunks are compressed beforehand, and handed over as they are. Parallel HDF5 demands
// that all ranks change a file's structure alike, so every rank hands over every chunk: its own with their
// bytes, and the others' with a stand-in of the same size.
//
// MPI's profiling interface lets a program define MPI's functions itself. Ours leave the stand-ins unwritten,
// and keep whatever can fail on one rank away from HDF5, so that the ranks can give up together.
#include "store/chunk_file.hpp"

#include <fcntl.h>

#include "cluster/mpi/file.hpp"
#include "cluster/mpi/parts.hpp"

#ifdef H5_HAVE_PARALLEL
namespace dynscan {
namespace {

// Sees what HDF5 does with the file, while it lives.
class Writes {
 public:
  static inline Writes* active = nullptr;

  Writes(const World& world, const Path& path) {
    world.together([&] { opened = open_through_mpi(file.emplace(path, O_RDWR)); });
    active = this;
  }
  Writes(const Writes&) = delete;
  Writes& operator=(const Writes&) = delete;
  ~Writes() { active = nullptr; }

  int write(MPI_File handle, MPI_Offset offset, const void* bytes, MPI_Count count, MPI_Status* status) {
    try {
      if (bytes == stand_in.data()) {
        ++left_out;
      } else if (!failure) {
        write_through_mpi(handle, *file, static_cast<u64>(offset),
                          {static_cast<const char*>(bytes), static_cast<std::size_t>(count)});
      }
    } catch (const std::exception&) {
      failure = std::current_exception();
    }
    return MPI_Status_set_elements_x(status, MPI_BYTE, count);
  }

  std::optional<File> file;
  MPI_File opened = MPI_FILE_NULL;  // HDF5 closes it.
  Bytes stand_in;
  u64 left_out = 0;
  std::exception_ptr failure;
};

h5::Handle open_on_all_ranks(const File& file) {
  const h5::Access lock;
  const h5::Handle access = h5::access_for_writing();
  h5::check(H5Pset_fapl_mpio(access, MPI_COMM_WORLD, MPI_INFO_NULL));
  return h5::Handle(H5Fopen(file.path().c_str(), H5F_ACC_RDWR, access));
}

// Writes comes first, so that it also sees the file being closed.
class MpiChunkFile final : private Writes, public ChunkFile {
 public:
  MpiChunkFile(const World& world, const Path& path)
      : Writes(world, path), ChunkFile(path, open_on_all_ranks(*file)), world_(world) {}

  void write(const std::string& dataset, const h5::Shape& start, u64 size, const char* bytes) override {
    try {
      if (stand_in.size() < size) stand_in.resize(size);
      left_out = 0;
      ChunkFile::write(dataset, start, size, bytes != nullptr ? bytes : stand_in.data());
      if (bytes == nullptr && left_out != 1)
        throw std::runtime_error("this build of HDF5 cannot pack with several ranks; start one task");
    } catch (const std::exception& error) {
      world_.abort_if_many(error.what());
    }
  }

  void check() const override {
    if (failure) std::rethrow_exception(failure);
  }

 private:
  void close_in_hdf5() override {
    try {
      ChunkFile::close_in_hdf5();
    } catch (const std::exception& error) {
      world_.abort_if_many(error.what());
    }
  }

  const World& world_;
};

}  // namespace

std::unique_ptr<ChunkFile> open_mpi_chunk_file(const World& world, const Path& path) {
  return std::make_unique<MpiChunkFile>(world, path);
}

}  // namespace dynscan

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name): MPI's names
extern "C" int MPI_File_open(MPI_Comm ranks, const char* name, int mode, MPI_Info info, MPI_File* handle) {
  if (dynscan::Writes::active == nullptr) return PMPI_File_open(ranks, name, mode, info, handle);
  *handle = dynscan::Writes::active->opened;
  return MPI_SUCCESS;
}

// ChunkFile::close() syncs.
extern "C" int MPI_File_sync(MPI_File handle) {
  return dynscan::Writes::active != nullptr ? MPI_SUCCESS : PMPI_File_sync(handle);
}

extern "C" int MPI_File_write_at(MPI_File handle, MPI_Offset offset, const void* bytes, int count,
                                 MPI_Datatype type, MPI_Status* status) {
  dynscan::Writes* writes = dynscan::Writes::active;
  return writes != nullptr && type == MPI_BYTE
             ? writes->write(handle, offset, bytes, count, status)
             : PMPI_File_write_at(handle, offset, bytes, count, type, status);
}

#if MPI_VERSION >= 4
extern "C" int MPI_File_write_at_c(MPI_File handle, MPI_Offset offset, const void* bytes, MPI_Count count,
                                   MPI_Datatype type, MPI_Status* status) {
  dynscan::Writes* writes = dynscan::Writes::active;
  return writes != nullptr && type == MPI_BYTE
             ? writes->write(handle, offset, bytes, count, status)
             : PMPI_File_write_at_c(handle, offset, bytes, count, type, status);
}
#endif
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
#endif
