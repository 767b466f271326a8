#include "support/process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <thread>

#include "base/clock.hpp"
#include "base/process.hpp"

namespace dynscan::test {
namespace {

std::vector<char*> pointers_to(Names& words) {
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<pid_t> children_of(pid_t parent) {
  std::vector<pid_t> children;
  std::error_code ignored;
  for (const auto& task :
       std::filesystem::directory_iterator(fmt::format("/proc/{}/task", parent), ignored)) {
    std::ifstream list(task.path() / "children");
    for (pid_t child = 0; list >> child;) children.push_back(child);
  }
  return children;
}

Names environment_for(const Command& command) {
  Names variables = command.environment;  // The first entry of a name counts.
  for (char** entry = environ; *entry != nullptr; ++entry) variables.emplace_back(*entry);
  variables.push_back("DYNSCAN_CACHE=" + (program_path().parent_path() / "test-cache").string());
  if (command.ranks > 1) {
    for (const std::string& variable : launcher_environment()) variables.push_back(variable);
  }
  Names seen;
  std::erase_if(variables, [&](const std::string& variable) {
    seen.push_back(variable.substr(0, variable.find('=')));
    return index_of(seen, seen.back()) != seen.size() - 1;
  });
  return variables;
}

}  // namespace

bool launcher_is_hydra() {
  static const bool hydra = run_program({"mpirun", "--version"}).output.find("HYDRA") != std::string::npos;
  return hydra;
}

Names launcher_words(int ranks) {
  Names words{"mpirun", "-n", std::to_string(ranks)};
  if (!launcher_is_hydra()) words.insert(words.end(), {"--oversubscribe", "--bind-to", "none"});
  return words;
}

std::string rank_variable() { return launcher_is_hydra() ? "$PMI_RANK" : "$OMPI_COMM_WORLD_RANK"; }

Names launcher_environment() {
  // Ranks talk through memory. An OpenCL library in mpirun can swallow SIGUSR1.
  return {"OMPI_ALLOW_RUN_AS_ROOT=1",
          "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
          "OMPI_MCA_pml=ob1",
          "HWLOC_COMPONENTS=-opencl,-gl",
          "OMPI_MCA_btl=self,vader",
          "OMPI_MCA_oob_tcp_if_include=lo",
          "OMPI_MCA_odls_base_sigkill_timeout=0"};
}

Path program_path() { return std::filesystem::read_symlink("/proc/self/exe").parent_path() / "dynscan"; }

Path source_path(const std::string& relative) {
  // Tests that were copied to another machine are started from the root of a checkout.
  const Path built_from = Path(DYNSCAN_SOURCE_DIR) / relative;
  return std::filesystem::exists(built_from) ? built_from : std::filesystem::absolute(relative);
}

Process::Process(const Path& folder, const Command& command)
    : out_(folder / fmt::format("{:x}.out", random_id())),
      err_(with_suffix(out_, ".err")),
      launched_(command.ranks > 1) {
  Names words = launched_ ? launcher_words(command.ranks) : Names{};
  words.insert(words.end(), command.wrapper.begin(), command.wrapper.end());
  words.push_back(program_path().string());
  words.insert(words.end(), command.arguments.begin(), command.arguments.end());
  Names variables = environment_for(command);
  variables.push_back("OMPI_MCA_orte_tmpdir_base=" + folder.string());  // Killed runs leave files there...
  variables.push_back("OMPI_MCA_btl_vader_backing_directory=" + folder.string());  // ...and there.

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, out_.c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, err_.c_str(), O_WRONLY | O_CREAT, 0600);
  const int error = posix_spawnp(&pid_, words[0].c_str(), &actions, nullptr, pointers_to(words).data(),
                                 pointers_to(variables).data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::runtime_error("cannot start " + words[0]);
}

Process::~Process() {
  if (!running()) return;
  kill_all();
  waitpid(pid_, nullptr, 0);
}

bool Process::running() {
  ended_ = ended_ || waitpid(pid_, &status_, WNOHANG) == pid_;
  return !ended_;
}

std::vector<pid_t> Process::ranks() const {
  if (!launched_) return {pid_};
  const std::vector<pid_t> children = children_of(pid_);
  // Hydra starts them through a proxy.
  return launcher_is_hydra() && !children.empty() ? children_of(children[0]) : children;
}

void Process::signal(int number) const {
  if (!ended_) kill(pid_, number);
}

void Process::kill_all() const {
  if (ended_) return;
  kill(pid_, SIGSTOP);  // It must start no more ranks.
  const std::vector<pid_t> helpers = launched_ ? children_of(pid_) : std::vector<pid_t>{};
  for (const pid_t helper : helpers) kill(helper, SIGSTOP);
  for (const pid_t rank : ranks()) kill(rank, SIGKILL);
  for (const pid_t helper : helpers) kill(helper, SIGKILL);
  kill(pid_, SIGKILL);
}

Outcome Process::wait() {
  if (!ended_) waitpid(pid_, &status_, 0);
  ended_ = true;
  return {WIFEXITED(status_) ? WEXITSTATUS(status_) : 128 + WTERMSIG(status_), read_file(out_),
          read_file(err_)};
}

bool eventually(const std::function<bool()>& condition) {
  for (const double start = now(); now() - start < 60; std::this_thread::sleep_for(seconds(0.002))) {
    if (condition()) return true;
  }
  return false;
}

}  // namespace dynscan::test
