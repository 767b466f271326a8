// How the command finds the other ranks. The library never does. A build without MPI has the same functions.
#pragma once

#include <cstdlib>

#include "base/text.hpp"
#include "cluster/world.hpp"

namespace dynscan {

// The rank that mpirun or srun gave this process, known without starting MPI.
std::optional<int> launcher_rank();

// Starts MPI, which ends with the world. Call it once, before any thread starts.
std::unique_ptr<World> start_world();

inline const Names rank_variables{"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK"};

// The value of the first of the variables that is set.
inline std::optional<int> launcher_number(const Names& variables) {
  for (const std::string& name : variables) {
    if (const auto value = environment(name.c_str()))
      return static_cast<int>(std::strtol(value->c_str(), nullptr, 10));
  }
  return std::nullopt;
}

}  // namespace dynscan
