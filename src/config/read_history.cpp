#include "config/read_history.hpp"

#include <fmt/core.h>

#include <cmath>

#include "model/chain_rule.hpp"
#include "model/noise.hpp"
#include "model/switches.hpp"

namespace dynscan {
namespace {

// Leaves the drifts as the equations, until the method and the calculus are known.
void take_noises_out(Setting& section, System& system) {
  Graph& g = system.graph;
  Ode& ode = system.ode();
  ode.hidden_jumps = jumps_with_state(g, system.equations);
  ode.diffusion.assign(system.noises.size(), Nodes(system.dimension(), no_node));
  for (std::size_t i = 0; i < system.dimension(); ++i) {
    const std::optional<NoisyTerm> parts = split_noise(g, system.equations[i]);
    if (!parts) {
      section.find("equations")
          ->find(system.variables[i])
          ->fail(fmt::format(
              "the equation for {0} is not linear in the white noise, which has no values to take a function "
              "of; write it as f + g*{1}, or filter the noise through a variable, as in "
              "u: (sigma*{1} - u)/tau",
              system.variables[i], system.noises[0]));
    }
    system.equations[i] = Sparse(g).dense(parts->drift);
    for (const auto& [noise, factor] : parts->factors) ode.diffusion[noise][i] = factor;
  }
}

void read_values_before(Setting& history, System& system, Scope& scope) {
  Graph& g = system.graph;
  for (Setting& entry : history.as_map(system.variables).items) {
    const std::string what = "the history of " + entry.key.value;
    const Node node = scope.real(entry.expression(), what);
    if (!delays_in(g, {node}).empty() || uses_noise(g, {node}))
      entry.fail(what + " may use t, parameters and initial values, but no delay or white noise");
    if (!std::isfinite(g.number_of(node).value_or(0)))
      entry.fail(what + " is not a finite number; check for a division by zero");
    system.history.before[index_of(system.variables, entry.key.value).value_or(0)] = node;
  }
}

}  // namespace

void declare_delays_and_noises(Setting& section, System& system, Scope& scope) {
  if (system.is_field()) return;
  if (section.find("source") == nullptr) scope.provide_delay();
  Setting* noises = section.find("wiener");
  if (noises == nullptr) return;
  if (!system.is<Ode>())
    noises->fail_at_key("only an ODE has white noises; a map draws its own numbers with normal()");
  if (section.find("source") != nullptr)
    noises->fail_at_key("a system file cannot use white noises; write the equations as expressions");
  for (const Setting& entry : noises->as_list("[w]").items) {
    scope.declare_noise(entry.word(), static_cast<int>(system.noises.size()));
    system.noises.push_back(entry.word().value);
  }
}

void read_history(Setting& section, System& system, Scope& scope) {
  if (system.is_field()) return;
  Nodes dynamics = system.equations;
  if (system.is<Ode>()) {
    for (const Event& event : system.ode().events) {
      dynamics.push_back(event.zero);
      dynamics.insert(dynamics.end(), event.reset.begin(), event.reset.end());
    }
  }
  system.history.driving = delays_in(system.graph, dynamics);
  system.history.before.assign(system.dimension(), no_node);
  if (Setting* history = section.find("history")) read_values_before(*history, system, scope);
  if (!system.noises.empty()) take_noises_out(section, system);
}

}  // namespace dynscan
