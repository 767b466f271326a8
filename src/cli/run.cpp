#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "base/watchdog.hpp"
#include "cli/commands.hpp"
#include "cli/stop.hpp"
#include "cli/terminal.hpp"
#include "cluster/launcher.hpp"
#include "config/read_axes.hpp"
#include "run/session.hpp"

namespace dynscan {
namespace {

ExitCode run_on(const World& world, const RunArguments& arguments, double started) {
  const StopRequests stops(started, arguments.time_limit, world.is_root());
  // A large system can compile for longer than a stop may take. Until it computes, a run has nothing to save.
  constexpr double patience_seconds = 6;
  const auto leave = [&] {
    if (world.is_root())
      print_message(fmt::format("stopped by {} before computing began; to go on, run the same command again",
                                *stops.reason()));
    _exit(exit_stopped);
  };
  std::optional<Watchdog> setting_up(std::in_place, patience_seconds, leave,
                                     [&] { return stops.reason().has_value(); });
  Progress progress;
  Host own = terminal_host();
  own.note = [&](const std::string& text) {
    progress.clear();
    print_message(text);
  };
  if (!arguments.request.options.quiet)
    own.progress = [&](u64 done, u64 total) { progress.update(done, total); };
  own.set_up = [&] { setting_up.reset(); };
  own.stop_reason = [&] { return stops.reason(); };
  const Hosted hosted(std::move(own));

  RunRequest request = arguments.request;
  if (const std::vector<Bytes> outputs = world.gather(request.output.filename().string());
      std::adjacent_find(outputs.begin(), outputs.end(), std::not_equal_to()) != outputs.end()) {
    warn("different_outputs",
         "the ranks were given different outputs, but share rank 0's scan; for a scan each, set "
         "DYNSCAN_ALONE=1");
  }
  Config config;
  if (!arguments.config.path.empty()) {
    config = read_config_on_root(world, arguments.config);
    request.config = &config;
  }
  return run_into_file(world, request, started) ? exit_complete : exit_stopped;
}

}  // namespace

Names with_system(const ConfigArguments& given) {
  Names overrides = given.overrides;
  if (!given.system.empty()) overrides.insert(overrides.begin(), system_override(given.path, given.system));
  return overrides;
}

Config read_config_on_root(const World& world, const ConfigArguments& given) {
  Config config;
  world.together([&] {
    if (!world.is_root()) return;
    const std::string name = "standard input";
    const Names overrides = with_system(given);
    config = !given.text.empty() ? parse_config({given.text, given.path}, overrides)
             : given.path == "-"
                 ? parse_config({read_all(STDIN_FILENO, name, largest_config + 1), name}, overrides)
                 : load_config(given.path, overrides);
    for (const std::string& warning : config.warnings) warn("config", warning);
  });
  return config;
}

ExitCode guarded(bool speaks, const std::function<ExitCode()>& command) {
  try {
    return command();
  } catch (const ConfigError& error) {
    if (speaks) say(error.what());
    return exit_bad_input;
  } catch (const std::bad_alloc&) {
    if (speaks) say("error: there is not enough memory");
    return exit_failure;
  } catch (const std::exception& error) {
    if (speaks) say(std::string("error: ") + error.what());
    return exit_failure;
  }
}

ExitCode on_all_ranks(const std::function<ExitCode(const World&)>& command) {
  const std::unique_ptr<World> world = start_world();
  const ExitCode code = guarded(world->is_root(), [&] {
    const std::string isolation = cause_of_isolation(*world);
    if (!isolation.empty() && launcher_rank() == 0) warn("isolated_tasks", isolation);
    try {
      return command(*world);
    } catch (const Claimed& refusal) {
      throw InputError(isolation.empty() ? refusal.what() : isolation);
    }
  });
  world->barrier();  // A launcher ends all ranks when the first fails, so rank 0 must have spoken by then.
  return code;
}

ExitCode run_command(const RunArguments& arguments, double started) {
  return on_all_ranks([&](const World& world) { return run_on(world, arguments, started); });
}

}  // namespace dynscan
