#include "base/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>

#include "base/error.hpp"
#include "base/host.hpp"

namespace dynscan {
namespace {

constexpr int no_descriptor = -1;

std::array<int, 2> make_pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) fail_with_errno("cannot make a pipe");
  return ends;
}

std::vector<char*> c_strings(Names& words) {
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

Names environment_with(const Names& variables) {
  Names all = variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view inherited = *entry;
    const auto replaces = [&](const std::string& own) {
      return own.starts_with(inherited.substr(0, inherited.find('=') + 1));
    };
    if (std::none_of(variables.begin(), variables.end(), replaces)) all.emplace_back(inherited);
  }
  return all;
}

struct Child {
  pid_t id = 0;
  int error = 0;
};

// The child joins the process group `group`, or for 0 leads a new one: a signal that asks the scan to stop
// goes to the scan's whole group, and must not end the child. A missing descriptor stands for /dev/null.
Child spawn(Names command, const Names& variables, int input, int output, pid_t group) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    const int descriptor = stream == STDIN_FILENO ? input : output;
    if (descriptor == no_descriptor) {
      posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
    } else {
      posix_spawn_file_actions_adddup2(&actions, descriptor, stream);
    }
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  posix_spawnattr_setpgroup(&attributes, group);
  Names all_variables = environment_with(variables);
  Child child;
  child.error = posix_spawnp(&child.id, command[0].c_str(), &actions, &attributes, c_strings(command).data(),
                             c_strings(all_variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return child;
}

int wait_for(pid_t child) {
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return status;
}

// The host may cancel meanwhile.
std::string read_until_closed(int descriptor) {
  std::string text;
  std::array<char, 4096> piece{};
  for (pollfd watched{descriptor, POLLIN, 0};; host().waiting()) {
    if (poll(&watched, 1, static_cast<int>(1000 * host_interval_seconds)) <= 0) continue;
    const ssize_t got = read(descriptor, piece.data(), piece.size());
    if (got == 0 || (got < 0 && errno != EINTR)) return text;
    if (got > 0) text.append(piece.data(), static_cast<std::size_t>(got));
  }
}

}  // namespace

Cleaner::Cleaner(const std::string& script, const Names& variables) {
  const auto [reading, writing] = make_pipe();
  // A batch system signals every process of a job, and this one must be the last to go.
  const Child shell = spawn({"/bin/sh", "-c", "trap '' HUP INT QUIT TERM USR1 USR2; read -r line; " + script},
                            variables, reading, no_descriptor, 0);
  close(reading);
  shell_ = shell.error == 0 ? shell.id : 0;
  pipe_ = writing;
}

Cleaner::~Cleaner() {
  if (shell_ != 0) {
    kill(shell_, SIGKILL);
    wait_for(shell_);
  }
  close(pipe_);
}

std::unique_ptr<Cleaner> remove_if_killed(const Path& path) {
  // A program that is being killed at the same moment may still add a file, which fails the first try.
  return std::make_unique<Cleaner>(
      R"(command -p rm -rf -- "$DOOMED" || { command -p sleep 1; command -p rm -rf -- "$DOOMED"; })",
      Names{"DOOMED=" + path.string()});
}

Finished run_program(const Names& command, const Names& variables) {
  // The program joins the cleaner's process group, and so do those that it starts in turn.
  const Cleaner cleaner("kill -s KILL 0");
  const auto [reading, writing] = make_pipe();
  const Child child = spawn(command, variables, no_descriptor, writing, cleaner.group());
  close(writing);

  Finished finished;
  try {
    finished.output = read_until_closed(reading);
  } catch (...) {
    close(reading);
    if (child.error != 0) throw;
    kill(-(cleaner.group() != 0 ? cleaner.group() : child.id), SIGKILL);
    wait_for(child.id);
    throw;
  }
  close(reading);
  if (child.error != 0)
    return {false, "cannot run " + command[0] + ": " + std::generic_category().message(child.error)};
  const int status = wait_for(child.id);
  finished.succeeded = WIFEXITED(status) && WEXITSTATUS(status) == 0;
  return finished;
}

}  // namespace dynscan
