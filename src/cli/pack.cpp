#include "run/pack.hpp"

#include <fmt/core.h>

#include <set>

#include "base/host.hpp"
#include "base/shell.hpp"
#include "cli/commands.hpp"
#include "cli/stop.hpp"
#include "cli/terminal.hpp"
#include "cluster/launcher.hpp"
#include "cluster/placement.hpp"

namespace dynscan {
namespace {

namespace fs = std::filesystem;

Path checked_target(const PackRequest& request) {
  if (!read_output(request.input).record.complete()) {
    throw InputError(fmt::format("{} is unfinished; finish it first with: {}", request.input.string(),
                                 resume_command(request.input)));
  }
  Path target = output_path(request.output);
  if (fs::exists(target) && fs::equivalent(request.input, target)) {
    throw InputError(
        fmt::format("pack makes a copy; give it another name with -o, or pack in place with: {} --pack",
                    resume_command(request.input)));
  }
  if (fs::exists(target) && !request.overwrite)
    throw InputError(request.output.string() + " exists; to replace it, pass --overwrite");
  return target;
}

ExitCode pack_on(const World& world, const PackRequest& request) {
  Host own = terminal_host();
  own.stop_reason = stop_signal;
  const Hosted hosted(std::move(own));
  std::optional<Claim> claim;
  const Path target = world.from_root([&] {
    const Path checked = checked_target(request);
    claim.emplace(checked);
    return checked.string();
  });
  const bool packed = pack_output(world, request.input, target, request.threads);
  if (world.is_root()) {
    say(packed ? describe_packing(request.output, fs::file_size(request.input))
               : "stopped before " + request.output.string() + " was whole; run the same command again");
  }
  return packed ? exit_complete : exit_stopped;
}

}  // namespace

ExitCode pack_command(const PackRequest& request) {
  if (!can_start_mpi()) {
    if (launcher_rank().value_or(0) == 0) return pack_on(World(), request);
    if (launcher_rank() == 1)
      say("these tasks cannot start MPI, so rank 0 packs alone; for a file in each task, set "
          "DYNSCAN_ALONE=1");
    return exit_complete;
  }
  return on_all_ranks([&](const World& world) {
    const std::vector<Bytes> targets = world.all_gather(fs::absolute(request.output).string());
    const std::size_t different = std::set(targets.begin(), targets.end()).size();
    if (different == 1) return pack_on(world, request);
    // The tasks were given files of their own.
    const int share = fair_threads(world);
    if (index_of(targets, fs::absolute(request.output).string()) != static_cast<std::size_t>(world.rank()))
      return exit_complete;
    PackRequest own = request;
    if (own.threads == 0) own.threads = share;
    return guarded(true, [&] { return pack_on(World(), own); });
  });
}

}  // namespace dynscan
