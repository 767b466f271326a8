#include "cluster/launcher.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>

#include "base/process.hpp"

namespace dynscan {
namespace {

// The value of the first of the variables that is set.
std::optional<int> number_in(const Names& variables) {
  for (const std::string& name : variables) {
    if (const auto value = environment(name.c_str()))
      return static_cast<int>(std::strtol(value->c_str(), nullptr, 10));
  }
  return std::nullopt;
}

std::optional<int> rank_from_process_manager() {
  return number_in({"PMIX_RANK", "PMI_RANK", "PMI_ID", "PALS_RANKID", "ALPS_APP_PE", "MV2_COMM_WORLD_RANK"});
}

int slurm_tasks() { return number_in({"SLURM_STEP_NUM_TASKS"}).value_or(1); }

// In `srun --pty bash`, a command inherits the variables of a task, but no other task runs it. It has the
// terminal, and the shell has put it in a process group of its own.
bool is_typed_in_a_slurm_shell() {
  const auto task = number_in({"SLURM_TASK_PID"});
  if (!task || !environment("SLURM_PTY_PORT") || getpgid(*task) == getpgrp()) return false;
  const int terminal = open("/dev/tty", O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (terminal >= 0) close(terminal);
  return terminal >= 0;
}

// The number of tasks, where the launcher tells it.
std::optional<int> task_count() {
  if (const auto told = number_in({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"})) return told;
  // Another launcher's step may have only its daemons for tasks.
  const bool by_slurm =
      !rank_from_process_manager() || environment("PMIX_NAMESPACE").value_or("").starts_with("slurm.");
  return by_slurm ? std::optional(slurm_tasks()) : std::nullopt;
}

// In a folder that the launcher removes at its end.
std::optional<Path> mark_of_use() {
  const auto folder = environment("PMIX_SERVER_TMPDIR");
  if (!folder) return std::nullopt;
  return Path(*folder) / ("dynscan-" + digest(environment("PMIX_NAMESPACE").value_or("") + " " +
                                              environment("PMIX_RANK").value_or("")));
}

}  // namespace

bool can_start_mpi() {
  // The launcher closes PMI's socket when a program has ended MPI.
  pollfd socket{number_in({"PMI_FD"}).value_or(-1), POLLRDHUP, 0};
  const auto mark = mark_of_use();
  return has_mpi() && poll(&socket, 1, 0) == 0 && !(mark && access(mark->c_str(), F_OK) == 0);
}

std::optional<int> launcher_rank() {
  if (environment("DYNSCAN_ALONE") || task_count() == 1) return std::nullopt;
  if (const auto rank = number_in({"OMPI_COMM_WORLD_RANK"})) return rank;
  if (is_typed_in_a_slurm_shell()) return std::nullopt;
  return rank_from_process_manager().value_or(number_in({"SLURM_PROCID"}).value_or(0));
}

std::optional<std::string> slurm_job() {
  const auto array = environment("SLURM_ARRAY_JOB_ID");
  return array ? *array + "_" + environment("SLURM_ARRAY_TASK_ID").value_or("") : environment("SLURM_JOB_ID");
}

bool repeats_rank_0(const Names& words) {
  if (launcher_rank().value_or(0) == 0) return false;
  const auto is_program = [&](std::string_view name) {
    return Path(trim(name)).filename() == Path(words[0]).filename();
  };
  if (const auto command = environment("OMPI_COMMAND")) {
    return number_in({"OMPI_NUM_APP_CTX"}) == 1 && is_program(*command) &&
           environment("OMPI_ARGV") == join({words.begin() + 1, words.end()}, " ");
  }
  // A step is named after its program. A shell that has replaced itself with this one has the same process
  // id.
  if (number_in({"SLURM_TASK_PID"}) != getpid()) return false;
  const Finished step = run_program(
      {"squeue", "--noheader", "--format=%j",
       fmt::format("--steps={}.{}", slurm_job().value_or(""), environment("SLURM_STEP_ID").value_or(""))});
  return step.succeeded && is_program(step.output);
}

std::unique_ptr<World> start_world() {
  if (!launcher_rank()) return std::make_unique<World>();
  std::unique_ptr<World> world = start_mpi_world();
  if (const auto mark = mark_of_use()) std::ofstream{*mark};
  return world->size() > 1 ? std::move(world) : std::make_unique<World>();
}

bool has_process_manager() { return environment("OMPI_COMM_WORLD_RANK") || rank_from_process_manager(); }

std::string cause_of_isolation(const World& world) {
  const int tasks = launcher_rank() ? task_count().value_or(1) : 1;
  if (world.size() > 1 || tasks == 1) return "";
  return fmt::format(
      "the launcher started {} tasks, but MPI cannot connect them, so each is alone: {}. If each task has an "
      "output of its own, set DYNSCAN_ALONE=1",
      tasks,
      has_process_manager()
          ? "use the launcher, or the `srun --mpi`, of the MPI that dynscan was built with"
          : "srun gave them no PMIx or PMI; pass it --mpi=pmix (see srun --mpi=list), or use mpirun");
}

}  // namespace dynscan
