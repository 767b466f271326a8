// What a world of MPI ranks hands out. MPI must be running. World says which of these are collective.
#pragma once

#include "cluster/world.hpp"

namespace dynscan {

std::unique_ptr<Mailbox> open_mpi_mailbox(const World& world);
// A file whose write_at() goes through MPI-IO.
std::unique_ptr<File> open_mpi_file(const Path& path);
// Only with a parallel HDF5.
std::unique_ptr<ChunkFile> open_mpi_chunk_file(const World& world, const Path& path);
// Only in a build with NCCL's header.
std::unique_ptr<GpuReducer> make_nccl_reducer(const World& world, int gpu);

}  // namespace dynscan
