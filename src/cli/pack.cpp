#include <fmt/core.h>

#include "base/host.hpp"
#include "base/shell.hpp"
#include "cli/commands.hpp"

namespace dynscan {

ExitCode pack_command(const Path& from, const Path& to, bool overwrite) {
  namespace fs = std::filesystem;
  const Output content = read_output(from);
  if (!content.record.complete()) {
    throw InputError(
        fmt::format("{} is unfinished; finish it first with: {}", from.string(), resume_command(from)));
  }
  const Path target = output_path(to);
  if (fs::exists(target) && fs::equivalent(from, target))
    throw InputError("pack makes a copy; give it another name with -o");
  if (fs::exists(target) && !overwrite)
    throw InputError(to.string() + " exists; to replace it, pass --overwrite");
  const Claim claim(target);
  pack_output(from, content, target);
  say(fmt::format("{}: {}, from {}", to.string(), readable_bytes(static_cast<double>(fs::file_size(target))),
                  readable_bytes(static_cast<double>(fs::file_size(from)))));
  return exit_complete;
}

}  // namespace dynscan
