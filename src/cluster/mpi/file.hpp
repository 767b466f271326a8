// MPI-IO on a file that is also open in the plain way.
#pragma once

#include "base/files.hpp"
#include "cluster/mpi/mpi.hpp"

namespace dynscan {

// For this rank alone. A file that several nodes open together has Open MPI leave another beside it.
MPI_File open_through_mpi(const File& file);

// Throws with the cause if not all can be written.
void write_through_mpi(MPI_File handle, const File& file, u64 offset, std::string_view bytes);

}  // namespace dynscan
