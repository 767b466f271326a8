// Runs another program, without a shell.
#pragma once

#include <string>

#include "base/text.hpp"

namespace dynscan {

struct Finished {
  bool succeeded = false;
  std::string output;  // standard output and error, or why the program could not be started
};

Finished run_program(const Names& command);

}  // namespace dynscan
