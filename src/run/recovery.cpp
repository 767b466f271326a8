#include "run/recovery.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/host.hpp"

namespace dynscan {
namespace {

// Makes `units` unfinished and fresh, whatever the record said of them.
void start_anew(Range units, std::vector<Record::Unfinished>& unfinished) {
  std::vector<Record::Unfinished> kept{{units, {}}};
  for (const Record::Unfinished& entry : unfinished) {
    if (entry.units.begin < units.begin)
      kept.push_back({{entry.units.begin, std::min(entry.units.end, units.begin)}, entry.orbits});
    if (entry.units.end > units.end)
      kept.push_back({{std::max(entry.units.begin, units.end), entry.units.end}, entry.orbits});
  }
  std::sort(kept.begin(), kept.end(),
            [](const auto& a, const auto& b) { return a.units.begin < b.units.begin; });
  unfinished = std::move(kept);
}

void check_restart_files(const Scan& scan, StartingPoint& start) {
  Record& record = start.record;
  const RestartFolder& folder = start.checkpoint->folder();
  const u64 size = scan.layout.bundle_points;
  std::set<std::string> lost;
  // A shared bundle's grid may already hold steps of the lost orbits, so all of it starts anew.
  std::set<u64> spoilt;
  // Reading all saved orbits of a large job would hold up its start. Workers check the rest as they read
  // them.
  u64 reading_budget = u64{1} << 30;
  const auto is_lost = [&](RestartEntry file) {
    const bool read_now = file.bytes <= reading_budget;
    if (read_now) reading_budget -= file.bytes;
    if (read_now ? folder.read(file).has_value() : folder.holds(file)) return false;
    lost.insert(folder.path_of(file.id).string());
    return true;
  };
  for (const Record::SharedBundle& open : record.shared) {
    for (const Record::Unfinished& entry : open.held) {
      if (is_lost(entry.orbits)) spoilt.insert(open.bundle);
    }
  }
  for (Record::Unfinished& entry : record.unfinished) {
    if (!entry.orbits || !is_lost(entry.orbits)) continue;
    entry.orbits = {};
    for (const Record::SharedBundle& open : record.shared) {
      if (entry.units.begin < (open.bundle + 1) * size && entry.units.end > open.bundle * size)
        spoilt.insert(open.bundle);
    }
  }
  for (const Record::SharedBundle& open : std::exchange(record.shared, {})) {
    const std::optional<Bytes> bytes = open.grid ? folder.read(open.grid) : std::nullopt;
    const bool usable = !open.grid || (bytes && bytes->size() == scan.accumulator_words * sizeof(u64));
    if (!usable) lost.insert(folder.path_of(open.grid.id).string());
    if (!usable || spoilt.contains(open.bundle)) {
      start_anew({open.bundle * size, (open.bundle + 1) * size}, record.unfinished);
      continue;
    }
    auto grid = bytes ? std::make_shared<Words>(scan.accumulator_words) : nullptr;
    if (bytes) std::memcpy(grid->data(), bytes->data(), bytes->size());
    record.shared.push_back(open);
    start.grids.emplace_back(std::move(grid));
  }
  if (lost.empty()) return;
  warn("damaged_checkpoint",
       fmt::format("{}{} is missing or damaged; that work starts anew", *lost.begin(),
                   lost.size() > 1 ? fmt::format(" (and {} more)", lost.size() - 1) : ""));
}

void join_history(const Provenance& run, std::vector<Provenance>& history) {
  Provenance& last = history.back();
  const bool same_rounding = last.backend == run.backend && last.arithmetic == run.arithmetic;
  if (same_rounding && last.revision == run.revision && last.version == run.version &&
      last.device == run.device) {
    ++last.runs;
    return;
  }
  if (last.revision != run.revision) {
    warn(
        "arithmetic_changed",
        fmt::format(
            "this scan ran with revision {} of dynscan's arithmetic and goes on with revision {}; results "
            "may "
            "round differently from here on, and chaotic orbits then part from those of an unbroken run. The "
            "change is recorded in the output",
            last.revision, run.revision));
  }
  if (!same_rounding) {
    warn("arithmetic_changed",
         fmt::format(
             "this scan ran on the {} back end ({}) and goes on with {} ({}); functions such as sin and log "
             "may round differently from here on. The change is recorded in the output",
             last.backend, last.arithmetic, run.backend, run.arithmetic));
  }
  history.push_back(run);
}

}  // namespace

std::optional<StartingPoint> recover_stage(const Path& path, u64 record_offset, const Scan& scan) {
  StartingPoint start{Checkpoint(path, record_offset, scan.layout), {}, {}};
  try {
    start.record = start.checkpoint->load();
  } catch (const std::runtime_error&) {
    warn("damaged_checkpoint", path.string() + " is damaged; that work starts anew");
    return std::nullopt;
  }
  check_restart_files(scan, start);
  return start;
}

StartingPoint recover(const Path& path, const Output& output, const Provenance& this_run) {
  StartingPoint start{Checkpoint(path, output.offsets.record, output.scan.layout), {}, {}};
  start.record = start.checkpoint->load();
  if (start.checkpoint->slot_was_damaged()) {
    warn("damaged_checkpoint",
         fmt::format("one of the two checkpoint records in {} is damaged; going on from the other",
                     path.string()));
  }
  check_restart_files(output.scan, start);
  join_history(this_run, start.record.history);
  start.checkpoint->commit(start.record);
  start.checkpoint->sweep();
  return start;
}

}  // namespace dynscan
