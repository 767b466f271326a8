#include "kinds/settling.hpp"

#include <algorithm>
#include <cfloat>

#include "kernels/flow/settling.hpp"
#include "model/polynomials.hpp"
#include "scan/analyses/shared.hpp"

namespace dynscan {
namespace {

// Without these, time could yet throw a switch or end a ramp, long after the orbit seems to have converged.
bool is_periodic_force(const Graph& g, Node node) {
  return (g[node].op == Op::sin || g[node].op == Op::cos) && is_polynomial(g, g[node].operands[0], 1);
}

std::string obstacle_in_time(const System& system) {
  const Graph& g = system.graph;
  const Ode& ode = system.ode();
  Nodes terms = system.equations;
  for (const Nodes* more : {&ode.modes, &system.observed})
    terms.insert(terms.end(), more->begin(), more->end());
  for (const Event& event : ode.events) {
    terms.push_back(event.zero);
    terms.insert(terms.end(), event.reset.begin(), event.reset.end());
  }
  if (ode.section_zero != no_node) terms.push_back(ode.section_zero);
  if (!system.noises.empty()) return "a noisy orbit does not settle";
  if (!g.delays().empty()) return "the system has delays";
  if (system.conserved != no_node) return "orbit.conserved needs the whole orbit";
  if (system.source && (system.source->uses_time || system.source->has_memory))
    return "the system file uses the time or lasting variables";
  if ((g.depends(terms) & on_time) == 0) return "";
  const Nodes rest = g.needed_by(terms, [&](Node node) { return is_periodic_force(g, node); });
  if (std::any_of(rest.begin(), rest.end(), [&](Node node) { return g[node].op == Op::time; }))
    return "the system depends on t other than through sines and cosines";
  return ode.section == Ode::Section::every
             ? ""
             : "a forced system needs a section at the force's period, as in {every: 2*pi/w}";
}

std::string obstacle_in_analyses(const Planner& planner) {
  for (const Setting& analysis : planner.analyses.items) {
    const std::string& name = analysis.key.value;
    if (!index_of(Names{"period", "last_states", "symbols", "statistics"}, name))
      return name + " needs the whole orbit";
  }
  for (const std::string name : {"mean", "wave_number", "std"}) {
    if (planner.scan.result_index(name) >= 0) return "the " + name + " of statistics needs the whole orbit";
  }
  return "";
}

}  // namespace

bool read_settle(Setting& orbit) {
  Setting* settle = orbit.find("settle");
  const bool wanted = settle != nullptr && settle->flag();
  if (settle != nullptr && !wanted) orbit.erase("settle");
  return wanted;
}

void plan_settling(Planner& planner) {
  Scan& scan = planner.scan;
  Ode& ode = scan.system.ode();
  if (ode.settles) {
    std::string obstacle = obstacle_in_analyses(planner);
    if (obstacle.empty()) obstacle = obstacle_in_time(scan.system);
    ode.settles = obstacle.empty();
    if (!ode.settles) scan.plan.warnings.push_back("orbit.settle has no effect: " + obstacle);
  }
  KernelSettings& settings = scan.plan.stepper;
  settings.set(dyn::SettlingKeys::settles, ode.settles);
  if (!ode.settles) return;

  // A cycle must be followed to well within the tolerance of its period.
  double share = scan.single_precision ? 1e-4 : 1e-5;
  double limit = FLT_MAX;
  u64 longest = 64;
  if (Setting* period = planner.analyses.find("period")) {
    const PeriodTolerance tolerance = read_period_tolerance(*period, scan);
    (tolerance.relative ? share : limit) = std::min(tolerance.relative ? share : limit, tolerance.value / 4);
    longest = std::min<u64>(period->find("max")->count(1), 256);
  }
  settings.set(dyn::SettlingKeys::settling_share, share);
  settings.set(dyn::SettlingKeys::settling_limit, limit);
  settings.set(dyn::SettlingKeys::kept_crossings, longest + 1);
  const u64 values = ode.section == Ode::Section::none ? 1 : (longest + 1) * (scan.system.dimension() + 1);
  settings.set(dyn::SettlingKeys::settling_result,
               planner.add_result({.dimensions = {{.size = values}}, .role = Result::Role::scratch}));
}

}  // namespace dynscan
