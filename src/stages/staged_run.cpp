#include "stages/staged_run.hpp"

#include <numeric>

#include "base/host.hpp"
#include "refine/refinement.hpp"

namespace dynscan {
namespace {

// What assembling is taken to need of a part's time.
constexpr double assembly_share = 0.1;

u64 part_points(const Scan& scan) {
  if (scan.refine) return scan.refine->by_labels ? scan.layout.bundle_points : scan.layout.points;
  // These bound rank 0's memory, and the room that stages take beside the output.
  constexpr double most_sites = 1 << 27;
  constexpr double most_bytes = 64e9;
  const u64 sites = scan.layout.points / site_points_of(scan);
  const double fitting =
      std::clamp(most_bytes / scan.output_bytes() * static_cast<double>(sites), 1.0, most_sites);
  return std::min(static_cast<u64>(fitting), sites) * site_points_of(scan);
}

// Rank 0's.
class Leader {
 public:
  Leader(StageRunner& runner, const RankPlan& plan, const Reuse* reuse)
      : runner_(runner), scan_(plan.scan), start_(plan.start.value()), reuse_(reuse) {}

  Record& record() { return start_.record; }

  void run() {
    const u64 size = part_points(scan_);
    while (!record().has_all_points()) {
      const u64 begin = scan_.layout.points_of(record().unfinished[0].units).begin / size * size;
      run_part({begin, std::min(begin + size, scan_.layout.points)});
      runner_.folder().clear();
    }
  }

 private:
  void run_part(Range points) {
    Host own = host();
    Supply supply(scan_, runner_, reuse_, points.begin, [&, progress = own.progress](double share) {
      done_ = std::max(done_, points.begin + static_cast<u64>(share * static_cast<double>(points.size())));
      progress(std::min(done_, points.end), scan_.layout.points);
    });
    own.progress = [&](u64 done, u64 total) { supply.tell_progress(done, total); };
    const Hosted hosted(std::move(own));

    const Range sites{points.begin / site_points_of(scan_), points.end / site_points_of(scan_)};
    Staging staging = record().staging;
    Recipe recipe;
    if (scan_.refine) {
      recipe = refine_grid(scan_, sites.begin, supply, staging.audit);
    } else {
      Words all(sites.size());
      std::iota(all.begin(), all.end(), sites.begin);
      supply.expect(1 - assembly_share);
      supply.obtain(all);
    }
    recipe.stages = supply.names();
    recipe.first_site = sites.begin;
    recipe.publish(runner_.folder());

    // A run that takes up the assembly must not count the part again.
    if (staging.counted < points.end) {
      staging.counted = points.end;
      staging.reused += supply.reused_points();
      add_tally(supply.tally, record().tally);
      if (reuse_ != nullptr && points.end == scan_.layout.points)
        reuse_->pass_on_warnings(staging.reused, record().tally);
      record().staging = staging;
    }
    supply.expect(1);
    assemble(points.end / scan_.layout.line_points);
  }

  void assemble(u64 end) {
    StartingPoint part = start_;
    part.later = {end, scan_.layout.units()};
    std::erase_if(part.record.unfinished, [&](const auto& each) { return each.units.begin >= end; });
    for (Record::Unfinished& each : part.record.unfinished) each.units.end = std::min(each.units.end, end);
    if (part.checkpoint) part.checkpoint->load();  // Another copy of it has written since.
    runner_.assemble(std::move(part), record());
  }

  StageRunner& runner_;
  const Scan& scan_;
  StartingPoint start_;
  const Reuse* reuse_;
  u64 done_ = 0;
};

}  // namespace

bool has_levels(const Scan& scan) { return scan.refine && Levels(*scan.refine).finest() > 0; }

RankOutcome run_in_stages(const World& world, Hardware& hardware, const RankPlan& plan, const Path& output,
                          const Reuse* reuse) {
  StageRunner runner(world, hardware, plan, output);
  std::optional<Leader> leader;
  RankOutcome outcome = runner.run([&] { leader.emplace(runner, plan, reuse).run(); });
  if (leader) outcome.ending.record = leader->record();
  return outcome;
}

}  // namespace dynscan
