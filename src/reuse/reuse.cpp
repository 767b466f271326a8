#include "reuse/reuse.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/host.hpp"
#include "stages/supply.hpp"
#include "store/result_reader.hpp"

namespace dynscan {
namespace {

constexpr const char* warning_name = "reuse";
constexpr u64 sites_between_checks = 1 << 16;

bool is_stored(const Result& result) { return result.role != Result::Role::scratch; }

}  // namespace

std::unique_ptr<Reuse> Reuse::of(const Path& path, Output old, const Scan& scan, const Provenance& run) {
  std::string obstacle = obstacle_to_reuse(old, scan, run);
  const AnalysisChange change = compare_analyses(old.scan, scan);
  if (obstacle.empty()) obstacle = change.obstacle;
  if (obstacle.empty()) {
    auto reuse = std::make_unique<Reuse>(path, std::move(old), scan, change);
    obstacle = reuse->choose_results();
    if (obstacle.empty()) obstacle = reuse->compare_values();
    if (obstacle.empty()) return reuse;
  }
  warn(warning_name,
       fmt::format("nothing is reused from {}, and all is computed: {}", path.string(), obstacle));
  return nullptr;
}

Reuse::Reuse(Path path, Output old, const Scan& scan, AnalysisChange change)
    : path_(std::move(path)),
      old_(std::move(old)),
      scan_(scan),
      change_(std::move(change)),
      site_points_(site_points_of(scan)),
      to_old_(scan, old_.scan, axes_of_sites(scan)) {}

std::string Reuse::choose_results() {
  const Scan added = lacking().empty() ? Scan{} : with_analyses(scan_, lacking());
  for (std::size_t i = 0; i < scan_.results.size(); ++i) {
    const Result& result = scan_.results[i];
    if (!is_stored(result) || result.is_late) continue;
    const int there = old_.scan.result_index(result.name);
    const bool fits = there >= 0 && is_stored(old_.scan.results[there]) &&
                      old_.scan.results[there].row_bytes() == result.row_bytes() &&
                      (!result.per_bundle || old_.scan.layout.bundle_points == scan_.layout.bundle_points);
    const bool is_added = added.result_index(result.name) >= 0;
    if (!fits && !is_added) return fmt::format("it has no {} of the same shape", result.name);
    if (fits && (!is_added || result.role == Result::Role::marker)) results_.push_back(i);
  }
  return "";
}

std::string Reuse::compare_values() const {
  Names notes;
  bool renumbers = false;
  for (std::size_t i = 0; i < axes_of_sites(scan_); ++i) {
    const Axis& axis = scan_.axes[i];
    const auto [common, near] = to_old_.axis(i).count_common_and_near();
    if (common == 0) return fmt::format("it has none of the values of {}", axis.name);
    if (near != 0) {
      notes.push_back(
          fmt::format("{} of {} miss those in {} by a rounding, so their points are computed anew",
                      counted(near, "value"), axis.name, path_.string()));
    }
    renumbers = renumbers || (i != 0 && axis.points != old_.scan.axes[i].points) ||
                to_old_.axis(i).find(common - 1) != common - 1;
  }
  if (renumbers && scan_.draws()) {
    notes.emplace_back(
        "random draws depend on a point's number, so only points that keep theirs are reused; all do if the "
        "first axis is extended at its end");
  }
  for (const std::string& note : notes) warn(warning_name, note);
  return "";
}

Words Reuse::available(const Words& sites, const Check& check) const {
  struct Marker {
    ResultReader reader;
    const Result& result;
  };
  std::vector<Marker> markers;
  for (const Result& result : old_.scan.results) {
    if (result.role == Result::Role::marker) markers.push_back({{path_, old_, result}, result});
  }
  const auto stands = [&](char status) {
    // An analysis that is no longer wanted may have caused these two.
    const bool is_of_analysis = status == dyn::status_gave_up || status == dyn::status_unstable_cycle;
    return status != dyn::status_not_computed && status != dyn::status_inferred &&
           !(change_.drops && is_of_analysis);
  };
  const bool draws = scan_.draws();
  Words found;
  Bytes statuses;
  for (u64 i = 0; i < sites.size(); ++i) {
    if (i % sites_between_checks == 0) check();
    const std::optional<u64> site = to_old_.find(sites[i]);
    if (!site || (draws && *site != sites[i])) continue;
    statuses.clear();
    for (Marker& marker : markers) {
      const Layout points{.bundle_points = old_.scan.layout.bundle_points};
      const Range rows = points.rows_of(marker.result, {*site * site_points_, (*site + 1) * site_points_});
      marker.reader.append(rows.begin, rows.size(), statuses);
    }
    if (std::ranges::all_of(statuses, stands)) found.push_back(sites[i]);
  }
  return found;
}

void Reuse::copy(const Words& sites, const File& to, const Words& offsets, const Check& check) const {
  constexpr u64 most_held_bytes = 4 << 20;
  Words old_sites;
  for (const u64 site : sites) old_sites.push_back(to_old_.find(site).value());
  for (const std::size_t index : results_) {
    const Result& result = scan_.results[index];
    ResultReader reader(path_, old_, stored_result(old_.scan, result.name));
    const u64 values = result.row_bytes() / result.value_bytes() * (result.per_bundle ? 1 : site_points_);
    u64 offset = offsets[index];
    Bytes held;
    for (u64 i = 0; i < sites.size(); ++i) {
      reader.append(old_sites[i] * values, values, held);
      if (held.size() < most_held_bytes && i + 1 < sites.size()) continue;
      to.write_at(std::exchange(offset, offset + held.size()), held);
      held.clear();
      check();
    }
  }
}

void Reuse::pass_on_warnings(u64 reused_points, Tally& tally) const {
  Tally theirs = old_.record.tally;
  // Those that are stored have been counted.
  if (const int status = scan_.result_index("status"); status < 0 || is_stored(scan_.results[status]))
    theirs.status = {};
  if (reused_points != old_.scan.layout.points || change_.drops) {
    Names names;
    for (std::size_t kind = 0; kind < doubt_kinds.size(); ++kind) {
      if (theirs.doubts[kind] != 0) names.emplace_back(doubt_kinds[kind].name);
    }
    if (reused_points != 0 && !names.empty()) {
      warn(warning_name, fmt::format("{} has points in doubt ({}), which may be among those that were "
                                     "reused; see dynscan info on it",
                                     path_.string(), join(names)));
    }
    return;
  }
  // Where orbits were run again, they have told once more what became of them.
  if (!lacking().empty()) {
    theirs.failures = {};
    for (std::size_t kind = 0; kind < doubt_kinds.size(); ++kind) {
      const dyn::Doubt doubt = doubt_kinds[kind].doubt;
      if (doubt == dyn::doubt_drift || doubt == dyn::doubt_lost_population) theirs.doubts[kind] = 0;
    }
  }
  const SiteMap to_new(old_.scan, scan_, axes_of_sites(scan_));
  const auto moved = [&](u64 point) {
    return to_new.find(point / site_points_).value_or(0) * site_points_ + point % site_points_;
  };
  for (FailedPoints& failed : theirs.failures)
    failed = {failed.count, moved(failed.first), moved(failed.last)};
  add_tally(theirs, tally);
}

}  // namespace dynscan
