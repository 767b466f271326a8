// A map: its steps, and the phases into which its analyses cut them.
#include <algorithm>
#include <set>

#include "kernels/orbit/phases.hpp"
#include "kinds/clock.hpp"
#include "kinds/history.hpp"
#include "kinds/settling.hpp"
#include "scan/analyses/drift.hpp"

namespace dynscan {
namespace {

// The first phase starts at step 0 with no analysis, and each onset starts another. But the analyses of the
// last steps share one, so that it does not matter which of them wants the most steps.
void plan_phases(const Steps& steps, Plan& plan) {
  std::multiset<Onset> last;
  for (const KernelPart& part : plan.parts) {
    if (part.begin.tie == Onset::Tie::last_steps) last.insert(part.begin);
  }
  const auto shared = [&](const Onset& onset) { return last.contains(onset) ? *last.begin() : onset; };
  std::set<Onset> onsets;
  for (const KernelPart& part : plan.parts)
    onsets.insert({shared(part.begin), shared(part.prepare.value_or(part.begin))});
  const auto phase_from = [&](const Onset& onset) {
    return 1 + std::distance(onsets.begin(), onsets.find(shared(onset)));
  };
  for (KernelPart& part : plan.parts) {
    const Onset prepare = part.prepare.value_or(part.begin);
    part.settings.set(dyn::AnalysisKeys::begin, part.begin.step);
    part.settings.set(dyn::AnalysisKeys::begin_phase, phase_from(part.begin));
    part.settings.set(dyn::AnalysisKeys::may_begin_later, last.size() > 1 && last.contains(part.begin));
    part.settings.set(dyn::AnalysisKeys::prepare_from, prepare.step);
    part.settings.set(dyn::AnalysisKeys::prepare_phase, phase_from(prepare));
  }
  std::vector<u64> ends;
  ends.reserve(onsets.size() + 1);
  for (const Onset& onset : onsets) ends.push_back(onset.step);
  ends.push_back(steps.count);
  plan.stepper.set(dyn::MapKeys::phases, ends.size());
  plan.stepper.set(dyn::MapKeys::phase_end, ends);
}

}  // namespace

void read_orbit(Map& map, const OrbitRequest& request) {
  if (request.section != nullptr)
    request.section->fail_at_key("only an ODE has a section; a map's analyses see every step");
  if (const Setting* time = request.orbit.find("time"))
    time->fail_at_key("a map's orbit is measured in steps; write steps: 10000, or type: ode");
  map.steps =
      read_steps(request.orbit.as_map({"steps", "transient", "bound", "settle", "max_delay", "conserved"}),
                 largest_count);
  read_history_limits(request.orbit, request.scan, request.scope);
  read_conserved(request.orbit, request.scan.system, request.scope);
  if (read_settle(request.orbit)) {
    request.scan.plan.warnings.emplace_back(
        "orbit.settle has no effect: a map skips the laps of an orbit that repeats exactly in any case");
  }
}

void set_begin(const Map& map, const BeginRequest& request) { begin_by_steps(map.steps, request); }

void plan_stepper(const Map& map, const Setting& /*section*/, Scan& scan) {
  Plan& plan = scan.plan;
  plan.orbit_type = "MapOrbit";
  plan.headers = {"orbit/map.hpp"};
  plan.orbit_steps = static_cast<double>(map.steps.count);
  // A lap of a cycle cannot pause, so it must stay short in time.
  plan.stepper.set(dyn::MapKeys::longest_cycle, std::clamp((1 << 24) / (plan.step_cost + 1), 512, 1 << 20));
  plan_phases(map.steps, plan);
}

}  // namespace dynscan
