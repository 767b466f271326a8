#include "scan/planner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "kernels/analyses/tangent_user.hpp"
#include "kinds/elements.hpp"
#include "kinds/kinds.hpp"
#include "kinds/settling.hpp"
#include "kinds/taylor.hpp"
#include "model/derivative.hpp"
#include "model/noise.hpp"
#include "scan/analyses/drift.hpp"
#include "scan/analyses/shared.hpp"

namespace dynscan {
namespace {

struct AnalysisEntry {
  std::string_view name;
  PlanAnalysis* plan;
  PlanAnalysis* plan_for_fields;
};

#define DYNSCAN_ORBITS(name) AnalysisEntry{#name, plan_##name, nullptr},
#define DYNSCAN_FIELDS(name) AnalysisEntry{#name, nullptr, plan_field_##name},
#define DYNSCAN_BOTH(name) AnalysisEntry{#name, plan_##name, plan_field_##name},
constexpr std::array analysis_list{DYNSCAN_ANALYSES(DYNSCAN_ORBITS, DYNSCAN_FIELDS, DYNSCAN_BOTH)};

// Why a flow's nearby orbits cannot be followed; empty if they can.
std::string obstacle_to_vectors(System& system) {
  const Ode& ode = system.ode();
  if (!system.noises.empty()) {
    if (ode.hidden_jumps)
      return "a noisy orbit's switches are not located; smooth them, as with tanh, or write a kink with abs, "
             "min or max";
    for (const Event& event : ode.events) {
      if (!noise_in(system, event.zero).empty()) return "white noise drives the orbit through an event";
    }
  }
  if (ode.hidden_jumps) {
    return "the equations use atan2, whose jump has no saltation matrix here; write them without it, as in "
           "x/hypot(x, y) for cos(atan2(y, x))";
  }
  const bool by_ito = !system.noises.empty() && ode.method == Ode::Method::euler;
  if (system.sphere && (ode.method == Ode::Method::rosenbrock || by_ito || !system.graph.delays().empty()))
    return "on a sphere, tangent vectors cannot be carried with delays, by rosenbrock, or through noise by "
           "euler";
  if (system.is_delayed() && ode.method == Ode::Method::rosenbrock)
    return "with delays, only explicit methods carry tangent vectors; use orbit.method: tsit5";
  if (system.is_delayed() && (!ode.events.empty() || (system.graph.depends(ode.modes) & on_state) != 0))
    return "the system has both delays and events or switches; smooth a switch, as with tanh";
  return "";
}

}  // namespace

std::int64_t Planner::add_result(Result result) {
  scan.results.push_back(std::move(result));
  return static_cast<std::int64_t>(scan.results.size()) - 1;
}

u64 Planner::add_accumulator(Accumulator accumulator) { return scan.add_accumulator(accumulator); }

void Planner::set_begin(KernelPart& part, Setting& options, std::optional<u64> last) {
  dynscan::set_begin(part, options.find("transient"), last, scan, scope);
}

void Planner::needs_points() {
  if (scan.system.is<Ode>()) scan.system.ode().sampled = scan.system.ode().section == Ode::Section::none;
}

std::optional<double> Planner::measured_length(const KernelPart& part) const {
  const System& system = scan.system;
  if (!system.has_rates()) return static_cast<double>(system.steps().count - part.begin.step);
  const auto time = system.graph.fixed_value(system.times().time);
  const auto after = system.graph.fixed_value(part.after);
  if (!time || !after) return std::nullopt;
  return std::abs(*time) - *after;
}

void Planner::require_room_for_vectors(const Setting& options, u64 vectors) const {
  constexpr u64 most_components = 16'384;
  const std::size_t dimension = scan.system.dimension();
  if (vectors * dimension <= most_components) return;
  options.fail(fmt::format("{} needs {}, but only {} fit in one orbit's memory; ask for fewer exponents",
                           options.title(), counted(vectors, "tangent vector"), most_components / dimension));
}

void Planner::add_tangent_function(KernelPart& part) {
  System& system = scan.system;
  part.settings.set(dyn::TangentKeys::tangent,
                    tangent_image(system.graph, system.equations, system.dimension()));
}

int Planner::add_variational_equations(KernelPart& part, const Setting& options, u64 vectors,
                                       bool with_volume) {
  System& system = scan.system;
  Graph& graph = system.graph;
  const std::size_t dimension = system.dimension();
  require_room_for_vectors(options, vectors);
  if (system.source) {
    options.fail(fmt::format(
        "{} needs derivatives, which a system file does not have; write the equations as expressions{}",
        options.title(), part.type == "FlowLyapunov" ? ", or the file as a map that takes one step" : ""));
  }
  const Ode* ode = std::get_if<Ode>(&system.kind);
  if (const std::string obstacle = ode != nullptr ? obstacle_to_vectors(system) : ""; !obstacle.empty())
    options.fail(fmt::format("{} cannot be derived: {}", options.title(), obstacle));
  Nodes image = tangent_image(graph, system.equations, dimension);
  Node volume_change = graph.number(0);
  if (with_volume)
    volume_change = (system.is<Ode>() ? trace : determinant)(
        graph, jacobian(graph, system.equations, dimension), dimension);
  if (system.sphere) measure_in_lengths(system, image, volume_change);
  // Not where the vectors' rounding would steer adaptive steps, and with them the orbit.
  if (ode != nullptr && ode->steady()) image = fuse_products(graph, image);
  part.settings.set(dyn::TangentKeys::tangent, image);
  part.settings.set(dyn::TangentKeys::volume_change, {volume_change});
  part.settings.set(dyn::TangentKeys::constant_volume_change, (graph[volume_change].depends & on_orbit) == 0);
  if (ode != nullptr && ode->method == Ode::Method::rosenbrock) {
    // These second derivatives only raise the step's order. That of abs(x)^1.5 is infinite at 0.
    const auto rate_of = [&](const Nodes& terms) {
      return finite_or_zero(graph, directional_derivatives(graph, terms, dimension));
    };
    part.settings.set(dyn::TangentKeys::tangent_rate, rate_of(image));
    part.settings.set(dyn::TangentKeys::volume_change_rate, rate_of({volume_change}));
  }
  if (ode != nullptr && ode->method == Ode::Method::taylor)
    plan_tangent_series(system, image, volume_change, options, part.settings);
  part.settings.set(dyn::TangentKeys::vectors, vectors);
  part.settings.set(dyn::TangentKeys::with_volume, with_volume);
  part.tangent_vectors = vectors;
  part.follows_stages = ode != nullptr && ode->method != Ode::Method::taylor;
  part.registers = 2 + static_cast<int>(vectors * dimension);
  return graph.cost(image);
}

KernelPart Planner::tangent_user(std::string type, std::string header, Setting& options, u64 vectors) {
  if (scan.system.is_delayed())
    options.fail_at_key(options.key.value + " is not for systems with delays; use lyapunov");
  KernelPart part{.type = std::move(type), .header = std::move(header)};
  set_begin(part, options);
  const int renormalising = 2 * static_cast<int>(scan.system.dimension()) + 4;
  part.cost =
      static_cast<int>(vectors) * (add_variational_equations(part, options, vectors, false) + renormalising);
  return part;
}

Dimension Planner::variable_dimension() const {
  return {.name = "variable",
          .size = scan.system.observables.size(),
          .role = "component",
          .labels = scan.system.observables};
}

Node read_flow_term(const Text& text, const std::string& what, Graph& graph, Scope& scope) {
  const Node node = scope.real(text, what);
  if ((graph[node].depends & on_noise) != 0) {
    throw InputError(
        text.whole(),
        what +
            " draws random numbers, which an ODE or a PDE cannot do as it runs; draw them in a "
            "parameter or an initial value, or give an ODE a white noise, as in system.wiener: [w]");
  }
  return node;
}

void plan_analyses(Setting& analyses, Scan& scan, Scope& scope) {
  Names names;
  const auto plan_of = [&](const AnalysisEntry& entry) {
    if (scan.system.is<FlowMap>()) return entry.name == "ftle" ? plan_mesh_ftle : nullptr;
    return scan.system.is_field() ? entry.plan_for_fields : entry.plan;
  };
  for (const AnalysisEntry& entry : analysis_list) {
    const Setting* options = analyses.kind == Setting::Kind::map ? analyses.find(entry.name) : nullptr;
    if (options != nullptr && plan_of(entry) == nullptr && scan.system.is<FlowMap>())
      options->fail_at_key(fmt::format("{} needs whole orbits; a flow map has only ftle", entry.name));
    if (options != nullptr && plan_of(entry) == nullptr)
      options->fail_at_key(fmt::format("{} is {} for lattices, PDEs and networks", entry.name,
                                       scan.system.is_field() ? "not" : "only"));
    if (plan_of(entry) != nullptr) names.emplace_back(entry.name);
  }
  analyses.as_map(names);
  if (analyses.items.empty() && scan.system.conserved == no_node)
    analyses.fail("analysis is empty; name at least one of " + join(names));

  check_analyses_of_elements(analyses, scan.system);

  Planner planner{scan, scope, analyses};
  plan_stop(planner);
  for (const AnalysisEntry& entry : analysis_list) {
    if (Setting* options = analyses.find(entry.name)) plan_of(entry)(*options, planner);
  }
  plan_drift(planner);
  if (scan.system.is<Ode>()) plan_settling(planner);
  const auto has_results = [&](bool per_bundle) {
    return std::any_of(scan.results.begin(), scan.results.end(),
                       [&](const Result& result) { return result.per_bundle == per_bundle; });
  };
  if (has_results(false)) {
    planner.add_result({.name = "status",
                        .description =
                            "0 not computed, 1 ok, 2 diverged, 3 gave up, 4 on an unstable cycle, 5 "
                            "never crossed its section, 6 left the data",
                        .meaning = {"status",
                                    "flags aside",
                                    {{dyn::status_not_computed, "not_computed"},
                                     {dyn::status_ok, "ok"},
                                     {dyn::status_diverged, "diverged"},
                                     {dyn::status_gave_up, "gave_up"},
                                     {dyn::status_unstable_cycle, "unstable_cycle"},
                                     {dyn::status_no_crossing, "no_crossing"},
                                     {dyn::status_left_data, "left_data"}}},
                        .type = ValueType::u8,
                        .role = Result::Role::marker});
  }
  if (has_results(true)) planner.add_result(bundle_marker());
}

}  // namespace dynscan
