#include "kinds/noise.hpp"

#include "kernels/flow/noise.hpp"
#include "model/chain_rule.hpp"
#include "model/derivative.hpp"
#include "model/noise.hpp"

namespace dynscan {

// Euler's method converges to Itô's solution, and one of higher order to Stratonovich's. The two differ by
// half of each noise's factors, differentiated along themselves.
void read_calculus(Setting& orbit, System& system) {
  if (system.noises.empty()) {
    if (const Setting* calculus = orbit.find("calculus"))
      calculus->fail_at_key("orbit.calculus is for white noises; declare one, as in system.wiener: [w]");
    return;
  }
  const bool wants_ito = orbit.get("calculus", "ito").choice({"ito", "stratonovich"}) == 0;
  const bool gives_ito = system.ode().method == Ode::Method::euler;
  Graph& g = system.graph;
  Sparse s(g);
  int noise = 0;
  for (const Nodes& factors : system.ode().diffusion) {
    const Node leaf = g.leaf(Op::wiener, noise++);
    for (std::size_t i = 0; i < system.dimension(); ++i) {
      if (factors[i] == no_node) continue;
      Node rate = s.sparse(system.equations[i]);
      if (wants_ito != gives_ito) {
        const Node turn = s.sparse(derivatives(g, {factors[i]}, factors)[0]);
        rate = s.add(rate, s.multiply(g.number(wants_ito ? -0.5 : 0.5), turn));
      }
      const Node kick = s.multiply(factors[i], leaf);
      system.equations[i] = rate == no_node ? kick : g.fused_add(kick, rate);
    }
  }
}

Node allowance_for_steps(System& system, Node term) {
  // -zeta(1/2) / sqrt(2 pi), by which a Gaussian walk with steps of size 1 overshoots a far level on average.
  constexpr double mean_overshoot = 0.5825971579390107;
  Graph& g = system.graph;
  Node variance = no_node;
  for (const Node rate : noise_in(system, term)) variance = Sparse(g).add(variance, g.multiply(rate, rate));
  if (variance == no_node) return no_node;
  const Node step = g.parameter(system.ode().times.dt);
  return g.multiply(g.number(mean_overshoot), g.call(Op::sqrt, g.multiply(variance, step)));
}

void plan_noise(const Setting& section, Scan& scan) {
  const System& system = scan.system;
  if (system.noises.empty()) return;
  constexpr int place_of_noise = -1;  // Those of uniform() and normal() count from 0.
  scan.plan.stepper.set(dyn::NoiseKeys::noise_key, dyn::random_key(scan.seed, place_of_noise));
  scan.plan.step_cost += 60 * static_cast<int>(system.noises.size());

  Nodes others = system.observed;
  others.insert(others.end(), system.initial.begin(), system.initial.end());
  others.push_back(system.ode().section_zero);
  for (const Event& event : system.ode().events) {
    others.push_back(event.zero);
    others.insert(others.end(), event.reset.begin(), event.reset.end());
  }
  for (const KernelPart& part : scan.plan.parts) {
    for (const KernelSettings::Function& function : part.settings.functions) {
      if (!part.follows_stages) others.insert(others.end(), function.outputs.begin(), function.outputs.end());
    }
  }
  if (uses_noise(system.graph, others)) {
    section.find("wiener")->fail(
        "a white noise has no value at an instant, so only the equations may use it; for its integral, add a "
        "variable whose equation is the noise");
  }
}

}  // namespace dynscan
