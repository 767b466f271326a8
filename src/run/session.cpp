#include "run/session.hpp"

#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <ctime>

#include "base/clock.hpp"
#include "base/host.hpp"
#include "base/shell.hpp"
#include "config/references.hpp"
#include "export/gnuplot_files.hpp"
#include "refine/audit.hpp"
#include "run/completion.hpp"
#include "run/file_sink.hpp"
#include "run/kernels.hpp"
#include "run/memory_sink.hpp"
#include "run/pack.hpp"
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

Provenance provenance_of(const Hardware& hardware) {
  return {DYNSCAN_VERSION, hardware.backend, hardware.arithmetic, hardware.devices[0]->name, utc_now()};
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

// Returns false if the run was stopped first.
bool write_text_files(const World& world, const Destination& destination) {
  const Bytes stopped = world.from_root([&]() -> Bytes {
    const auto must_stop = [&] { return host().stop_reason().has_value(); };
    if (write_gnuplot_files(destination.name, destination.scan.gnuplot_files, must_stop)) return "";
    say(fmt::format("stopped by {} while writing the gnuplot files; to go on, run the same command again",
                    *host().stop_reason()));
    return "yes";
  });
  return stopped.empty();
}

// Returns false if the run was stopped first.
bool pack_in_place(const World& world, const RunRequest& request, Destination& destination) {
  if (!request.pack) return true;
  u64 former_bytes = 0;
  const Bytes needed = world.from_root([&]() -> Bytes {
    if (read_output(destination.path).packed()) return "";
    if (!destination.claim) destination.claim = std::make_unique<Claim>(destination.path);
    former_bytes = std::filesystem::file_size(destination.path);
    return "yes";
  });
  if (needed.empty()) return true;
  const bool packed = pack_output(world, destination.path, destination.path, request.options.devices.threads);
  if (world.is_root() && !packed)
    say("stopped while packing; the output is whole, and the same command packs it");
  if (world.is_root() && packed && !request.options.quiet)
    say("packed " + describe_packing(destination.name, former_bytes));
  return packed;
}

// Rank 0's. The large inputs of a scan that goes on may have moved since it began, but not changed.
void find_large_inputs(const RunRequest& request, Destination& destination) {
  if (!destination.existing) return;
  Scan& scan = destination.scan;
  const InputFiles* config = request.config != nullptr ? &request.config->scan.files : nullptr;
  if (!find_references(scan.files, config, {folder_of(destination.name), "."})) return;
  Scan moved = from_stored(to_stored(scan), "its config");
  moved.gnuplot_files = std::move(scan.gnuplot_files);
  scan = std::move(moved);
}

// Rank 0's. Returns where the results lie in the file.
std::vector<u64> prepare_output(Destination& destination, const Hardware& hardware, const RunOptions& options,
                                std::optional<StartingPoint>& start, std::unique_ptr<Reuse>& reuse) {
  const Provenance run = provenance_of(hardware);
  const Layout& layout = destination.scan.layout;
  const bool resumed = destination.existing.has_value();
  reuse = open_reuse(destination.scan, options, resumed ? &destination.existing->record : nullptr, run);
  if (!resumed) {
    create_output(destination.path, destination.scan, run,
                  reuse ? std::filesystem::absolute(reuse->path()) : Path());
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

// Rank 0's. Returns whether the scan is complete.
bool conclude(const Destination& destination, const RunOptions& options, const RunSummary& summary,
              Device& device) {
  if (!summary.ending.failure.empty()) {
    throw std::runtime_error(fmt::format("{}\nOnce that is put right, go on with: {}", summary.ending.failure,
                                         resume_command(destination.name)));
  }
  const bool complete = summary.ending.record.complete();
  if (!options.quiet || !complete) print_summary(destination.scan, destination.name, summary);
  if (complete) tell_findings(destination.scan, summary.ending.record.tally, device, options.quiet);
  if (!options.report.empty()) write_report(options.report, destination.scan, summary);
  return complete;
}

}  // namespace

void share_scan(const World& world, Scan& scan) {
  if (world.size() == 1) return;
  const Bytes packed = world.from_root([&] {
    const StoredScan stored = to_stored(scan);
    Packer out;
    out.put_bytes(stored.yaml);
    for (const auto& [name, content] : stored.files) out.put_bytes(name).put_bytes(content.bytes());
    return out.take();
  });
  world.together([&] {
    if (world.is_root()) return;
    Unpacker in(packed);
    StoredScan stored{std::string(in.get_bytes()), {}};
    while (!in.empty()) {
      const std::string name(in.get_bytes());
      stored.files[name] = Bytes(in.get_bytes());
    }
    scan = from_stored(stored, "the config from rank 0");
  });
}

bool run_into_file(const World& world, const RunRequest& request, double started) {
  const RunOptions& options = request.options;
  Destination destination;
  DeviceOptions devices = options.devices;
  devices.backend = world.from_root([&]() -> Bytes {
    destination = open_destination(request);
    if (destination.complete()) return "";
    find_large_inputs(request, destination);
    if (!devices.backend.empty()) return devices.backend;
    return destination.existing && devices.gpus.empty() ? destination.existing->record.history.back().backend
                                                        : "auto";
  });
  if (devices.backend.empty()) {
    host().set_up();
    note_complete(world, options, destination, started);
    return write_text_files(world, destination) && pack_in_place(world, request, destination);
  }
  share_scan(world, destination.scan);
  const Path path = world.from_root([&] { return std::filesystem::absolute(destination.path).string(); });
  if (!world.is_root()) destination.path = path;
  const Scan& scan = destination.scan;

  const Bytes may_reuse = world.from_root([&]() -> Bytes {
    return (destination.existing ? destination.existing->record.staging.reuses : options.reuse.string());
  });
  destination.scan.plan.chooses_units = scan.plan.chooses_units || !may_reuse.empty();
  Hardware hardware = choose_hardware(world, scan, devices);
  const double compile_seconds = load_kernels(world, scan, hardware, options.quiet);
  host().waiting();  // The last moment at which cancelling leaves an old output as it is.
  std::optional<StartingPoint> start;
  std::unique_ptr<Reuse> reuse;
  const Bytes packed = world.from_root([&] {
    Packer out;
    out.put_list(prepare_output(destination, hardware, options, start, reuse));
    return out.put(has_levels(scan) || !start->record.staging.reuses.empty()).take();
  });
  Unpacker prepared(packed);
  const Words offsets = prepared.get_list<u64>();
  const Means means{prepared.get<bool>(), destination.path, reuse.get(),
                    rows_in_file(scan, destination.path, offsets)};
  const auto open_sink = [&](Switchboard& switchboard, Pool& pool) {
    return std::make_unique<FileSink>(scan, world.open_output(destination.path), offsets,
                                      options.checkpoint_seconds, world.size(), switchboard, pool);
  };

  host().set_up();
  RankOutcome outcome = complete_scan(world, hardware, {scan, options, open_sink, std::move(start)}, means);
  outcome.figures.compile_seconds = compile_seconds;
  outcome.figures.wall_seconds = now() - started;
  outcome.figures.peak_memory_bytes = peak_memory_bytes();
  RunSummary summary{hardware.backend, hardware.devices[0]->name, outcome.reduced_with, outcome.ending, {}};
  for (const Bytes& bytes : world.gather(Packer().put(outcome.figures).take())) {
    summary.ranks.push_back(Unpacker(bytes).get<RankFigures>());
  }
  const Bytes ending = world.from_root(
      [&] { return Packer().put(conclude(destination, options, summary, *hardware.devices[0])).take(); });
  return Unpacker(ending).get<bool>() && write_text_files(world, destination) &&
         pack_in_place(world, request, destination);
}

std::optional<Dataset> run_into_memory(const Scan& planned, const RunOptions& options,
                                       const std::function<void(const Dataset&)>& begun) {
  std::optional<Scan> choosing;
  if (!options.reuse.empty()) choosing.emplace(planned).plan.chooses_units = true;
  const Scan& scan = choosing ? *choosing : planned;
  const World alone;
  Dataset dataset = describe_without_axis_values(scan);
  const std::vector<char*> rows = allocate_results(scan, dataset);
  Hardware hardware = choose_hardware(alone, scan, options.devices);
  const Provenance run = provenance_of(hardware);
  const std::unique_ptr<Reuse> reuse = open_reuse(scan, options, nullptr, run);
  load_kernels(alone, scan, hardware, options.quiet);
  describe_origin(run, dataset);

  host().set_up();
  const auto open_sink = [&](Switchboard&, Pool& pool) { return make_memory_sink(scan, rows, pool); };
  const auto hand_over = [&] {
    add_axis_values(scan, dataset);
    begun(dataset);
  };
  RankPlan plan{scan, options, open_sink, StartingPoint{.record = fresh_record(scan)}};
  // The attributes of a refined scan are known only at its end.
  const bool hands_over_late = scan.refine || reuse;
  if (!hands_over_late) plan.meanwhile = hand_over;
  const Means means{has_levels(scan) || reuse, {}, reuse.get(), rows_in_memory(scan, rows)};
  const Ending ending = complete_scan(alone, hardware, std::move(plan), means).ending;
  if (!ending.failure.empty()) throw std::runtime_error(ending.failure);
  if (!ending.record.complete()) return std::nullopt;
  const Audit& audit = ending.record.staging.audit;
  std::ranges::copy(audit_attributes(scan, audit), std::back_inserter(dataset.attributes));
  if (hands_over_late) hand_over();
  if (scan.refine) say(describe_audit(scan, audit));
  tell_findings(scan, ending.record.tally, *hardware.devices[0], options.quiet);
  return dataset;
}

}  // namespace dynscan
