#include "scan/planner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "model/derivative.hpp"
#include "scan/analyses/list.hpp"

namespace dynscan {

std::int64_t Planner::add_result(Result result) {
  scan.results.push_back(std::move(result));
  return static_cast<std::int64_t>(scan.results.size()) - 1;
}

std::int64_t Planner::add_accumulator(Accumulator accumulator) {
  accumulator.offset = scan.accumulator_words;
  scan.accumulator_words += accumulator.words;
  scan.accumulators.push_back(accumulator);
  return static_cast<std::int64_t>(accumulator.offset);
}

u64 Planner::set_begin(KernelPart& part, Setting& options, std::optional<u64> last) {
  Setting* own = options.find("transient");
  u64 begin = 0;
  if (scan.system.has_rates()) {
    Graph& g = scan.system.graph;
    Node after =
        g.call(Op::abs, own != nullptr ? read_flow_transient(*own, scan, scope) : scan.flow.transient);
    if (last && (scan.flow.section == Flow::Section::none || scan.flow.section == Flow::Section::every)) {
      const Node needed =
          g.multiply(g.number(static_cast<double>(*last) + 1), g.call(Op::abs, scan.flow.interval));
      after = g.call(Op::max, after, g.subtract(g.call(Op::abs, scan.flow.time), needed));
    }
    part.settings.functions.push_back({"transient", {after}, KernelSettings::Function::Kind::exact});
  } else {
    begin = own != nullptr ? read_transient(*own, scan.steps) : scan.transient;
    if (last) begin = std::max(begin, scan.steps - std::min(scan.steps, *last));
    if (scan.system.field) {
      part.settings.functions.push_back({"transient",
                                         {scan.system.graph.number(static_cast<double>(begin))},
                                         KernelSettings::Function::Kind::exact});
    }
  }
  if (!scan.system.field) part.settings.set_integer("begin", begin);
  return begin;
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
  part.settings.functions.push_back({"tangent",
                                     tangent_image(system.graph, system.equations, system.dimension()),
                                     KernelSettings::Function::Kind::tangent});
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
  if (system.hidden_jumps) {
    options.fail(
        fmt::format("{} cannot be derived: the equations use atan2, whose jump has no saltation matrix here; "
                    "write them without it, as in x/hypot(x, y) for cos(atan2(y, x))",
                    options.title()));
  }
  using Kind = KernelSettings::Function::Kind;
  Nodes image = tangent_image(graph, system.equations, dimension);
  // Not where the vectors' rounding would steer adaptive steps, and with them the orbit.
  if (scan.steady()) image = fuse_products(graph, image);
  Node volume_change = graph.number(0);
  if (with_volume)
    volume_change =
        (system.flow ? trace : determinant)(graph, jacobian(graph, system.equations, dimension), dimension);
  part.settings.functions.push_back({"tangent", image, Kind::tangent});
  part.settings.functions.push_back({"volume_change", {volume_change}});
  part.settings.set("constant_volume_change", (graph[volume_change].depends & on_orbit) == 0);
  if (system.flow && scan.flow.method == Flow::Method::rosenbrock) {
    // These second derivatives only raise the step's order. That of abs(x)^1.5 is infinite at 0.
    const auto rate_of = [&](const Nodes& terms) {
      return finite_or_zero(graph, directional_derivatives(graph, terms, dimension));
    };
    part.settings.functions.push_back({"tangent_rate", rate_of(image), Kind::tangent});
    part.settings.functions.push_back({"volume_change_rate", rate_of({volume_change})});
  }
  part.tangent_vectors = vectors;
  part.registers = 2 + static_cast<int>(vectors * dimension);
  return graph.cost(image);
}

Dimension Planner::variable_dimension() const {
  return {.name = "variable", .size = scan.system.observables.size(), .labels = scan.system.observables};
}

u64 read_transient(Setting& transient, u64 steps) {
  const u64 value = transient.count(0);
  if (value >= steps) {
    transient.fail(
        fmt::format("{} is {}, which leaves nothing of an orbit of {} to measure; shorten it, or raise "
                    "orbit.steps, which includes the transient",
                    transient.title(), grouped(value), counted(steps, "step")));
  }
  return value;
}

Node read_time(Setting& setting, Scan& scan, Scope& scope) {
  const Node node = scope.fixed(setting.expression(), setting.title());
  if (!std::isfinite(scan.system.graph.fixed_value(node).value_or(0))) {
    setting.fail(setting.title() + " is not a finite number; check for a division by zero");
  }
  return node;
}

Node read_flow_transient(Setting& transient, Scan& scan, Scope& scope) {
  const Node node = read_time(transient, scan, scope);
  const auto value = scan.system.graph.fixed_value(node);
  const auto time = scan.system.graph.fixed_value(scan.flow.time);
  if (value && time && (std::abs(*value) >= std::abs(*time) || (*value < 0 && *time > 0))) {
    transient.fail(
        fmt::format("{} is {}, but the orbit's time is {}; it must be from 0 to below that, since orbit.time "
                    "includes the transient",
                    transient.title(), *value, *time));
  }
  return node;
}

Node read_flow_term(const Text& text, const std::string& what, Graph& graph, Scope& scope) {
  const Node node = scope.real(text, what);
  if ((graph[node].depends & on_noise) != 0) {
    throw InputError(text.whole(),
                     what +
                         " draws random numbers, which an ODE or a PDE cannot do as it runs; draw them in a "
                         "parameter or an initial value, or write the scheme as a map");
  }
  return node;
}

void plan_analyses(Setting& analyses, Scan& scan, Scope& scope) {
  Names names;
  const auto plan_of = [&](const AnalysisEntry& entry) {
    return scan.system.field ? entry.plan_for_fields : entry.plan;
  };
  for (const AnalysisEntry& entry : analysis_list) {
    const Setting* options = analyses.kind == Setting::Kind::map ? analyses.find(entry.name) : nullptr;
    if (options != nullptr && plan_of(entry) == nullptr)
      options->fail_at_key(
          fmt::format("{} is {} for lattices and PDEs", entry.name, scan.system.field ? "not" : "only"));
    if (plan_of(entry) != nullptr) names.emplace_back(entry.name);
  }
  analyses.as_map(names);
  if (analyses.items.empty()) analyses.fail("analysis is empty; name at least one of " + join(names));

  Planner planner{scan, scope, analyses};
  for (const AnalysisEntry& entry : analysis_list) {
    if (Setting* options = analyses.find(entry.name)) plan_of(entry)(*options, planner);
  }
  const auto has_results = [&](bool per_bundle) {
    return std::any_of(scan.results.begin(), scan.results.end(),
                       [&](const Result& result) { return result.per_bundle == per_bundle; });
  };
  if (has_results(false)) {
    planner.add_result({.name = "status",
                        .description =
                            "0 not computed, 1 ok, 2 diverged, 3 gave up, 4 on an unstable cycle, 5 "
                            "never crossed its section",
                        .type = ValueType::u8,
                        .role = Result::Role::marker});
  }
  if (has_results(true)) {
    planner.add_result({.name = "bundle_status",
                        .description = "0 not computed, 1 computed",
                        .type = ValueType::u8,
                        .per_bundle = true,
                        .role = Result::Role::marker});
  }
}

}  // namespace dynscan
