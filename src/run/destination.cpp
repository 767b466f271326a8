#include "run/destination.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "base/host.hpp"
#include "base/replace.hpp"
#include "base/shell.hpp"
#include "config/yaml.hpp"
#include "export/gnuplot_files.hpp"
#include "scan/former_defaults.hpp"
#include "store/restart_folder.hpp"

namespace dynscan {
namespace {

namespace fs = std::filesystem;

bool same_file(const Path& a, const Path& b) {
  std::error_code ignored;
  const auto place = [](const Path& path) { return fs::weakly_canonical(fs::absolute(follow_links(path))); };
  return fs::equivalent(a, b, ignored) || (!fs::exists(a) && !fs::exists(b) && place(a) == place(b));
}

void check_collisions(const RunRequest& request, const Destination& destination) {
  const Path& report = request.options.report;
  std::vector<Path> outputs{destination.name, report};
  for (const GnuplotFile& file : destination.scan.gnuplot_files)
    outputs.push_back(folder_of(destination.name) / file.name);
  std::vector<Path> inputs = request.config != nullptr ? request.config->inputs : std::vector<Path>{};
  if (!request.options.reuse.empty()) inputs.push_back(request.options.reuse);
  protect_inputs(inputs, outputs);
  check_gnuplot_files(destination.name, destination.scan.gnuplot_files,
                      request.config == nullptr ? NamedBy::output : NamedBy::config);
  if (report.empty()) return;
  if (fs::is_directory(report) ||
      access((fs::exists(report) ? report : folder_of(report)).c_str(), W_OK) != 0)
    throw InputError(fmt::format("the report {} cannot be written; choose another path", report.string()));
  refuse_if_claimed(report);
}

// --overwrite is meant for an earlier run's output. The user may not know what else a config's `output`
// names.
void check_overwriting(const RunRequest& request, const Destination& destination) {
  if (!may_be_output(destination.path)) {
    throw InputError(
        fmt::format("the config's output, {}, is a file that dynscan did not write; to replace it all the "
                    "same, pass -o {}",
                    destination.name.string(), shell_word(destination.name)));
  }
  if (!request.options.quiet)
    say(fmt::format("--overwrite replaces {}, the config's output", destination.name.string()));
}

bool has_former_defaults(const Output& output) {
  return output.record.history.front().revision == first_revision;
}

// The scan that a config would state today if it left out all that may have been a default in `stored`.
Scan with_todays_defaults(const Scan& stored) {
  try {
    return from_stored({to_yaml(without_former_defaults(stored)), stored.files}, "its config");
  } catch (const InputError&) {  // Today's defaults do not fit this scan, so they are no alternative.
    return stored;
  }
}

void mention_former_defaults(const RunRequest& request, const Destination& destination) {
  const Scan& stored = destination.existing->scan;
  Scan wanted = request.config == nullptr ? with_todays_defaults(stored) : destination.scan;
  const Names kept = adopt_former_defaults(stored, wanted.resolved);
  if (kept.empty()) return;
  warn("former_defaults",
       fmt::format("{} was begun by an earlier dynscan, and keeps its stored {} in place of today's "
                   "defaults; {} gives "
                   "today's",
                   destination.name.string(), join(kept),
                   request.config == nullptr ? "running a config that leaves them out with --overwrite"
                                             : "--overwrite"));
}

Names differences_from(const Output& output, const Scan& scan) {
  if (!has_former_defaults(output)) return differences(output.scan, scan);
  Scan wanted = scan;
  adopt_former_defaults(output.scan, wanted.resolved);
  return differences(output.scan, wanted);
}

std::optional<Output> read_existing(const RunRequest& request, const Destination& destination) {
  if (request.config == nullptr) return read_output(destination.name);
  if (request.overwrite || !fs::exists(destination.path)) return std::nullopt;
  const std::string advice = "To replace it, pass --overwrite; to keep it, choose another output with -o";
  std::optional<Output> output;
  try {
    output = read_output(destination.name);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}\n{}", error.what(), advice));
  }
  const Names found = differences_from(*output, destination.scan);
  if (found.empty()) return output;
  throw InputError(fmt::format("{} holds a different scan:\n  {}\n{}", destination.name.string(),
                               join(found, "\n  "), advice));
}

void warn_if_too_large(const Destination& destination) {
  double needed = destination.scan.output_bytes();
  struct stat status {};
  if (stat(destination.path.c_str(), &status) == 0) needed -= 512.0 * static_cast<double>(status.st_blocks);
  std::error_code error;
  const auto available = static_cast<double>(fs::space(folder_of(destination.path), error).available);
  if (error || needed <= available) return;
  warn("disk_space",
       fmt::format(
           "{} will not fit: it needs {} more, and its file system has {} free. When that is full, the scan "
           "stops, and can be resumed once there is room",
           destination.name.string(), readable_bytes(needed), readable_bytes(available)));
}

}  // namespace

void protect_inputs(std::vector<Path> inputs, const std::vector<Path>& outputs) {
  std::vector<Path> taken = std::move(inputs);
  for (const Path& written : outputs) {
    if (written.empty()) continue;
    if (std::any_of(taken.begin(), taken.end(),
                    [&](const Path& other) { return same_file(written, other); })) {
      throw InputError(
          fmt::format("writing {} would destroy a file of this scan; choose another name", written.string()));
    }
    taken.push_back(written);
  }
}

Destination open_destination(const RunRequest& request) {
  Destination destination{.name = request.output};
  bool named_by_config = false;
  if (request.config != nullptr) {
    destination.scan = request.config->scan;
    if (destination.name.empty()) destination.name = request.config->output;
    named_by_config = request.output.empty() && request.config->names_output;
  }
  destination.path = output_path(destination.name);
  check_collisions(request, destination);
  if (!request.options.reuse.empty() && (request.overwrite || !fs::exists(destination.path)))
    read_output(request.options.reuse);  // A mistake in its name should show before anything is compiled.
  if (named_by_config && request.overwrite && fs::exists(destination.path))
    check_overwriting(request, destination);

  // A finished output needs no claim, and may lie in a read-only folder.
  destination.existing = read_existing(request, destination);
  const bool litter = fs::exists(with_suffix(destination.path, ".lock")) &&
                      access(folder_of(destination.path).c_str(), W_OK) == 0;
  if (!destination.complete() || litter) {
    destination.claim = std::make_unique<Claim>(destination.path);
    destination.existing =
        read_existing(request, destination);  // Another job may have moved it on meanwhile.
    if (destination.complete()) {
      RestartFolder(destination.path).remove_stages();
      RestartFolder(destination.path).keep_only({});
    }
  }
  if (destination.existing) {
    if (has_former_defaults(*destination.existing)) mention_former_defaults(request, destination);
    std::vector<GnuplotFile> named = std::move(destination.scan.gnuplot_files);
    destination.scan = destination.existing->scan;
    if (request.config != nullptr) destination.scan.gnuplot_files = std::move(named);
    if (request.config == nullptr)
      check_collisions(request, destination);  // Only the output names its files.
  }
  if (!destination.complete()) warn_if_too_large(destination);
  return destination;
}

}  // namespace dynscan
