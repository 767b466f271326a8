#include "run/report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/host.hpp"
#include "base/replace.hpp"
#include "base/shell.hpp"
#include "refine/audit.hpp"

namespace dynscan {
namespace {

// Counts add up over ranks. Times overlap, so the longest stands for all.
RankFigures combined(const std::vector<RankFigures>& ranks) {
  RankFigures all;
  for (const RankFigures& rank : ranks) {
    all.add_counts(rank);
    all.workers += rank.workers;
    for (const auto time : {&RankFigures::compile_seconds, &RankFigures::kernel_seconds,
                            &RankFigures::write_seconds, &RankFigures::wall_seconds}) {
      all.*time = std::max(all.*time, rank.*time);
    }
    all.peak_memory_bytes = std::max(all.peak_memory_bytes, rank.peak_memory_bytes);
  }
  return all;
}

nlohmann::ordered_json json_of(const RankFigures& figures) {
  nlohmann::ordered_json json{{"points_computed", figures.points_computed},
                              {"compile_seconds", figures.compile_seconds},
                              {"kernel_seconds", figures.kernel_seconds},
                              {"write_seconds", figures.write_seconds},
                              {"wall_seconds", figures.wall_seconds},
                              {"peak_memory_bytes", figures.peak_memory_bytes},
                              {"workers", figures.workers},
                              {"writes", figures.writes},
                              {"syncs", figures.syncs},
                              {"restart_files", figures.restart_files},
                              {"reductions", figures.reductions}};
  if (figures.lane_steps != 0)
    json["lane_use"] = static_cast<double>(figures.busy_steps) / static_cast<double>(figures.lane_steps);
  return json;
}

}  // namespace

const Names& status_keys() {
  static const Names keys{"not_computed",   "ok",          "diverged",  "gave_up",
                          "unstable_cycle", "no_crossing", "left_data", "inferred"};
  return keys;
}

std::string describe_tally(const Tally& tally) {
  const Names words{"",
                    "ok",
                    "diverged",
                    "gave up",
                    "on an unstable cycle",
                    "never crossed the section",
                    "left the data",
                    "inferred"};
  Names parts;
  for (std::size_t status = dyn::status_ok; status < tally.status.size(); ++status) {
    if (tally.status[status] != 0) parts.push_back(grouped(tally.status[status]) + " " + words[status]);
  }
  return join(parts);
}

void print_summary(const Scan& scan, const Path& output, const RunSummary& summary) {
  const Record& record = summary.ending.record;
  if (record.staging.counted < scan.layout.points && (scan.refine || !record.staging.reuses.empty()) &&
      !record.complete()) {
    say(fmt::format("stopped by {}; what has been computed waits in {}.restart; to go on: {}",
                    summary.ending.stop_reason, output.string(), resume_command(output)));
    return;
  }
  if (!record.complete()) {
    say(fmt::format("stopped by {} with {} of {} done; to go on: {}", summary.ending.stop_reason,
                    grouped(record.points_done(scan.layout)), counted(scan.layout.points, "point"),
                    resume_command(output)));
    return;
  }
  const RankFigures all = combined(summary.ranks);
  const std::string tally = describe_tally(record.tally);
  say(fmt::format("{} is complete: {}{}. This run took {} (compiling {}, computing {})", output.string(),
                  counted(scan.layout.points, "point"), tally.empty() ? "" : ", " + tally,
                  readable_seconds(all.wall_seconds), readable_seconds(all.compile_seconds),
                  readable_seconds(all.kernel_seconds)));
  if (scan.refine) say(describe_audit(scan, record.staging.audit));
  if (record.staging.reused != 0)
    say(fmt::format("{} came from {}", counted(record.staging.reused, "point"), record.staging.reuses));
  constexpr double noticeable_seconds = 1;
  if (scan.plan.could_stop_early && all.kernel_seconds > noticeable_seconds)
    say("orbits ran on after their first_time; with `stop: true` there they end at once, which can save most "
        "of that time");
}

void write_report(const Path& path, const Scan& scan, const RunSummary& summary) {
  nlohmann::ordered_json report = json_of(combined(summary.ranks));
  report["state"] = summary.ending.record.complete() ? "complete" : "unfinished";
  report["points_done"] = summary.ending.record.points_done(scan.layout);
  report["points_total"] = scan.layout.points;
  report["backend"] = summary.backend;
  report["device"] = summary.device;
  report["grants"] = summary.ending.grants;
  report["reductions"] = summary.ending.reductions;
  report["reduced_with"] = summary.reduced_with;
  report["ledger_entries"] = summary.ending.most_entries;
  report["ranks"] = nlohmann::ordered_json::array();
  for (const RankFigures& rank : summary.ranks) report["ranks"].push_back(json_of(rank));
  replace_file(path, report.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n");
}

}  // namespace dynscan
