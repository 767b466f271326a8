// The real program as a child process, bare or under mpirun.
#pragma once

#include <sys/types.h>

#include <functional>

#include "base/files.hpp"
#include "base/text.hpp"

namespace dynscan::test {

struct Outcome {
  int code = -1;  // 128 plus the signal, if one ended it
  std::string out;
  std::string err;
};

struct Command {
  Names arguments;
  int ranks = 1;
  Names environment;  // NAME=VALUE
  Names wrapper;      // goes in front of the program, on each rank
};

// Whether the mpirun on the PATH is MPICH's, and not Open MPI's.
bool launcher_is_hydra();
Names launcher_words(int ranks);
// The rank, as a shell on it would write it.
std::string rank_variable();
// What mpirun gets, besides a command's own variables.
Names launcher_environment();
Path program_path();
// A file of the source tree.
Path source_path(const std::string& relative);

class Process {
 public:
  Process(const Path& folder, const Command& command);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  bool running();
  // The ranks that have started so far.
  std::vector<pid_t> ranks() const;
  void signal(int number) const;
  // The launcher too, as when a node loses power.
  void kill_all() const;
  Outcome wait();
  std::string errors_so_far() const { return read_file(err_); }

 private:
  Path out_, err_;
  bool launched_;
  pid_t pid_ = 0;
  int status_ = 0;
  bool ended_ = false;
};

// Polls; false if it has not come true after a minute.
bool eventually(const std::function<bool()>& condition);

}  // namespace dynscan::test
