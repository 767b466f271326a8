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
// Ends the one that run_program() is waiting for, if any. For use just before this process ends.
void kill_running_program();

}  // namespace dynscan
