// What a world of MPI ranks hands out. MPI must be running.
#pragma once

#include "cluster/world.hpp"

namespace dynscan {

// Collective.
std::unique_ptr<Mailbox> open_mpi_mailbox(const World& world);
// A file whose write_at() goes through MPI-IO.
std::unique_ptr<File> open_mpi_file(const Path& path);
std::unique_ptr<Reducer> make_mpi_reducer(const World& world);
// Collective. Each rank must name a GPU of its own. Nothing if any rank lacks NCCL.
std::unique_ptr<Reducer> make_nccl_reducer(const World& world, int gpu);

}  // namespace dynscan
