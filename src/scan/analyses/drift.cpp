#include "scan/analyses/drift.hpp"

#include "kernels/analyses/drift.hpp"
#include "model/magnitudes.hpp"

namespace dynscan {

void read_conserved(Setting& orbit, System& system, Scope& scope) {
  Setting* conserved = orbit.find("conserved");
  if (conserved == nullptr) return;
  system.conserved = scope.real(conserved->expression(), conserved->title());
  const unsigned depends = system.graph[system.conserved].depends;
  if ((depends & on_state) == 0 || (depends & on_noise) != 0)
    conserved->fail(
        "orbit.conserved must be a term of the variables, such as the energy, without random numbers");
}

void plan_drift(Planner& planner) {
  Scan& scan = planner.scan;
  System& system = scan.system;
  if (system.conserved == no_node) return;
  KernelPart part{.type = "Drift",
                  .header = "drift.hpp",
                  .cost = 3 + system.graph.cost({system.conserved}),
                  .registers = 2,
                  .begin = {0, Onset::Tie::start},
                  .after = system.graph.number(0)};
  part.settings.set(dyn::DriftKeys::conserved, {system.conserved});
  part.settings.set(dyn::DriftKeys::magnitude, magnitudes(system.graph, {system.conserved}, 0));
  part.settings.set(dyn::DriftKeys::drift_result,
                    planner.add_result({"drift",
                                        "the largest change of the conserved quantity",
                                        {"drift", "logarithmic"},
                                        scan.real_type()}));
  const std::int64_t doubts = planner.add_result({.type = ValueType::u8, .role = Result::Role::scratch});
  part.settings.set(dyn::DriftKeys::doubts_result, doubts);
  scan.plan.doubts_result = doubts;
  scan.plan.parts.push_back(part);
}

}  // namespace dynscan
