// MPI with errors as exceptions.
#pragma once

#include <mpi.h>

#include <array>
#include <climits>
#include <stdexcept>
#include <string>

namespace dynscan {

inline void check_mpi(int error, const std::string& doing) {
  if (error == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int size = 0;
  MPI_Error_string(error, text.data(), &size);
  throw std::runtime_error(doing + ": " + text.data());
}

inline int mpi_count(std::size_t count) {
  if (count > INT_MAX) throw std::runtime_error("a message is too large for MPI");
  return static_cast<int>(count);
}

}  // namespace dynscan
