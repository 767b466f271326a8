// Runs another program. It does not outlive this process, however that ends.
#pragma once

#include <sys/types.h>

#include <memory>
#include <string>

#include "base/files.hpp"
#include "base/text.hpp"

namespace dynscan {

struct Finished {
  bool succeeded = false;
  std::string output;  // standard output and error, or why the program could not be started
};

// No shell reads the command. `variables`, as NAME=VALUE, join the program's environment. If the host
// cancels, the program is killed.
Finished run_program(const Names& command, const Names& variables = {});

// Runs a shell script if this process ends while the object lives. No handler can act on SIGKILL, so the
// script waits in a process of its own, reading from a pipe that the system closes when this one ends.
class Cleaner {
 public:
  explicit Cleaner(const std::string& script, const Names& variables = {});
  Cleaner(const Cleaner&) = delete;
  Cleaner& operator=(const Cleaner&) = delete;
  ~Cleaner();

  // The process group that the script leads; 0 if it could not be started.
  pid_t group() const { return shell_; }

 private:
  pid_t shell_ = 0;
  int pipe_ = -1;
};

// One that removes a file, or a folder with all that it holds.
std::unique_ptr<Cleaner> remove_if_killed(const Path& path);

// A temporary folder that is removed even if this process is killed.
class ScratchFolder {
 public:
  ScratchFolder() { cleaner_ = remove_if_killed(path()); }
  const Path& path() const { return folder_.path(); }

 private:
  std::unique_ptr<Cleaner> cleaner_;  // first, so that it is dismissed after the folder has gone
  Temporary folder_ = Temporary::folder();
};

}  // namespace dynscan
