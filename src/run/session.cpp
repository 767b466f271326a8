#include "run/session.hpp"

#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <ctime>

#include "base/shell.hpp"
#include "base/watchdog.hpp"
#include "export/gnuplot_files.hpp"
#include "run/recovery.hpp"
#include "run/report.hpp"
#include "run/warnings.hpp"

namespace dynscan {
namespace {

std::string utc_now() {
  const std::time_t time = std::time(nullptr);
  std::tm parts{};
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%FT%TZ", gmtime_r(&time, &parts))};
}

u64 peak_memory_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<u64>(usage.ru_maxrss) * 1024;
}

// Only rank 0 reads the user's files; the others get the scan from it.
void share_scan(const World& world, Destination& destination) {
  if (world.size() == 1) return;
  const Bytes packed = world.from_root([&] {
    const StoredScan stored = to_stored(destination.scan);
    Packer out;
    out.put_bytes(std::filesystem::absolute(destination.path).string()).put_bytes(stored.yaml);
    for (const auto& [name, bytes] : stored.files) out.put_bytes(name).put_bytes(bytes);
    return out.take();
  });
  world.together([&] {
    if (world.is_root()) return;
    Unpacker in(packed);
    destination.path = in.get_bytes();
    StoredScan stored{std::string(in.get_bytes()), {}};
    while (!in.empty()) {
      const std::string name(in.get_bytes());
      stored.files[name] = in.get_bytes();
    }
    destination.scan = from_stored(stored, "the config from rank 0");
  });
}

void note_complete(const World& world, const RunOptions& options, const Destination& destination,
                   double started) {
  world.from_root([&] {
    if (!options.quiet) say(destination.name.string() + " is complete already");
    const Record& record = destination.existing->record;
    const std::vector<RankFigures> ranks(static_cast<std::size_t>(world.size()),
                                         {.wall_seconds = now() - started});
    if (!options.report.empty()) {
      write_report(options.report, destination.scan,
                   {record.history.back().backend, record.history.back().device, "", {record}, ranks});
    }
    return Bytes();
  });
}

ExitCode write_text_files(const World& world, const Destination& destination, const StopWatch& stop_watch) {
  const Bytes stopped = world.from_root([&]() -> Bytes {
    const auto must_stop = [&] { return stop_watch.reason().has_value(); };
    if (write_gnuplot_files(destination.name, destination.scan.gnuplot_files, must_stop)) return "";
    say(fmt::format("stopped by {} while writing the gnuplot files; to go on, run the same command again",
                    *stop_watch.reason()));
    return "yes";
  });
  return stopped.empty() ? exit_complete : exit_stopped;
}

// Rank 0's. Returns where the results lie in the file.
std::vector<u64> prepare_output(Destination& destination, const Hardware& hardware, const RunOptions& options,
                                std::optional<StartingPoint>& start) {
  const Provenance run{DYNSCAN_VERSION, hardware.backend, hardware.arithmetic, hardware.devices[0]->name,
                       utc_now()};
  const Layout& layout = destination.scan.layout;
  const bool resumed = destination.existing.has_value();
  if (!resumed) {
    create_output(destination.path, destination.scan, run);
    destination.claim->mark_output();
    destination.existing = read_output(destination.path);
  }
  start = recover(destination.path, *destination.existing, run);
  if (!options.quiet) {
    const std::string done =
        resumed ? fmt::format("resuming with {} of ", grouped(start->record.points_done(layout))) : "";
    say(fmt::format("{}: {}{}{}; {}", destination.name.string(), done, counted(layout.points, "point"),
                    resumed ? " done" : "", hardware.summary));
  }
  return destination.existing->offsets.results;
}

// Rank 0's.
ExitCode conclude(const Destination& destination, const RunOptions& options, const RunSummary& summary,
                  Device& device) {
  if (!summary.ending.failure.empty()) {
    throw std::runtime_error(fmt::format("{}\nOnce that is put right, go on with: {}", summary.ending.failure,
                                         resume_command(destination.name)));
  }
  const bool complete = summary.ending.record.complete();
  if (!options.quiet || !complete) print_summary(destination.scan, destination.name, summary);
  for (const Finding& finding : complete
                                    ? findings_for(destination.scan, summary.ending.record.tally, &device)
                                    : std::vector<Finding>{}) {
    if (finding.is_fault) {
      warn(finding.text);
    } else if (!options.quiet) {
      say(finding.text);
    }
  }
  if (!options.report.empty()) write_report(options.report, destination.scan, summary);
  return complete ? exit_complete : exit_stopped;
}

}  // namespace

ExitCode run_scan(const World& world, const RunRequest& request, double started) {
  const RunOptions& options = request.options;
  // A large system can compile for longer than a stop may take. Until it computes, a run has nothing to save.
  constexpr double patience_seconds = 6;
  const StopWatch stop_watch(started, options.time_limit, world.is_root());
  const auto leave = [&] {
    if (world.is_root())
      say(fmt::format("stopped by {} before computing began; to go on, run the same command again",
                      *stop_watch.reason()));
    _exit(exit_stopped);
  };
  std::optional<Watchdog> setting_up(std::in_place, patience_seconds, leave,
                                     [&] { return stop_watch.reason().has_value(); });
  Destination destination;
  DeviceOptions devices = options.devices;
  devices.backend = world.from_root([&]() -> Bytes {
    destination = open_destination(request);
    if (destination.complete()) return "";
    if (!devices.backend.empty()) return devices.backend;
    return destination.existing && devices.gpus.empty() ? destination.existing->record.history.back().backend
                                                        : "auto";
  });
  if (devices.backend.empty()) {
    setting_up.reset();
    note_complete(world, options, destination, started);
    return write_text_files(world, destination, stop_watch);
  }
  share_scan(world, destination);
  const Scan& scan = destination.scan;

  Hardware hardware = choose_hardware(world, scan, devices);
  const double compile_seconds = load_kernels(world, scan, hardware, options.quiet);
  std::optional<StartingPoint> start;
  const Bytes packed = world.from_root(
      [&] { return Packer().put_list(prepare_output(destination, hardware, options, start)).take(); });
  const auto offsets = Unpacker(packed).get_list<u64>();

  setting_up.reset();
  RankOutcome outcome =
      run_rank(world, hardware, {scan, options, destination.path, offsets, stop_watch, std::move(start)});
  outcome.figures.compile_seconds = compile_seconds;
  outcome.figures.wall_seconds = now() - started;
  outcome.figures.peak_memory_bytes = peak_memory_bytes();
  RunSummary summary{hardware.backend, hardware.devices[0]->name, outcome.reduced_with, outcome.ending, {}};
  for (const Bytes& bytes : world.gather(Packer().put(outcome.figures).take())) {
    summary.ranks.push_back(Unpacker(bytes).get<RankFigures>());
  }
  const Bytes ending = world.from_root(
      [&] { return Packer().put(conclude(destination, options, summary, *hardware.devices[0])).take(); });
  if (Unpacker(ending).get<ExitCode>() == exit_stopped) return exit_stopped;
  return write_text_files(world, destination, stop_watch);
}

}  // namespace dynscan
