#include "cli/commands.hpp"
#include "run/session.hpp"

namespace dynscan {

ExitCode guarded(bool speaks, const std::function<ExitCode()>& command) {
  try {
    return command();
  } catch (const InputError& error) {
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

ExitCode run_command(const RunRequest& request, double started) {
  start_store();
  const World world;
  const ExitCode code = guarded(world.is_root(), [&] { return run_scan(world, request, started); });
  world.barrier();  // A launcher ends all ranks when the first fails, so rank 0 must have spoken by then.
  return code;
}

}  // namespace dynscan
