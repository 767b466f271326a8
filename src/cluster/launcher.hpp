// How the command finds the other ranks. The library never does.
#pragma once

#include "base/text.hpp"
#include "cluster/world.hpp"

namespace dynscan {

// The rank that mpirun or srun gave this process, known without starting MPI. Nothing if it is alone.
std::optional<int> launcher_rank();

// How Slurm's commands call this job. The plain id of an array's last task would stand for the whole array.
std::optional<std::string> slurm_job();

// Whether this is a higher rank whose command line is known to be the launcher's own, and so rank 0's too.
// A command that one process can do alone is then left to rank 0. `words` begin with the program.
bool repeats_rank_0(const Names& words);

// Most launchers let a task start MPI only once, so this is false after another command in the same task has.
bool can_start_mpi();

// Starts MPI unless this process is alone. MPI ends with the world. Call it once, before any thread starts.
std::unique_ptr<World> start_world();

// Whether the launcher offers PMIx or PMI, through which most MPI libraries connect.
bool has_process_manager();

// Why the launcher's tasks have not found each other; empty if they have.
std::string cause_of_isolation(const World& world);

// These are in src/cluster/mpi. A build without MPI refuses to start it.
bool has_mpi();
std::unique_ptr<World> start_mpi_world();

}  // namespace dynscan
