// MPI with errors as exceptions.
#pragma once

#include <mpi.h>

#include <array>
#include <climits>
#include <stdexcept>
#include <string>
#include <thread>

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

// Waits without spinning: the rank that the others wait for may need their core to compile.
inline void wait_calmly(MPI_Request& request) {
  for (int tries = 0;; ++tries) {
    int done = 0;
    check_mpi(MPI_Test(&request, &done, MPI_STATUS_IGNORE), "waiting for other ranks");
    if (done != 0) return;
    if (tries > 100) std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
}

}  // namespace dynscan
