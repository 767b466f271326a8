#include <fmt/core.h>

#include <map>

#include "kernels/analyses/noisy_first_time.hpp"
#include "kinds/noise.hpp"
#include "model/derivative.hpp"
#include "model/plateaus.hpp"
#include "model/polynomials.hpp"
#include "scan/analyses/shared.hpp"

namespace dynscan {
namespace {

// A continuous term that is negative where the condition holds, so that its first time is a zero.
Node shortfall_of(Node condition, const Setting& when, Graph& g) {
  std::map<Node, Node> shortfall;
  const auto is_leaf = [&](Node node) {
    return g[node].op != Op::both && g[node].op != Op::either && g[node].op != Op::invert;
  };
  for (const Node node : g.needed_by({condition}, is_leaf)) {
    const Term term = g[node];
    const Node a = term.operands[0];
    const Node b = term.operands[1];
    if ((term.depends & on_orbit) == 0) {
      const Node holds = g.number(-1e30);
      shortfall[node] = g.select(node, holds, g.number(1e30));
    } else if (term.op == Op::equal) {
      when.fail(
          "a flow passes an equality between two instants; write the condition with < or >, as in x > 1");
    } else if (is_leaf(node)) {
      shortfall[node] = through_plateaus(g, g.subtract(a, b), g.subtract(a, b), node);
    } else {
      shortfall[node] = term.op == Op::invert
                            ? g.negate(shortfall[a])
                            : g.call(term.op == Op::both ? Op::max : Op::min, shortfall[a], shortfall[b]);
    }
  }
  return shortfall[condition];
}

void plan_for_noise(Node shortfall, KernelPart& part, Planner& planner) {
  System& system = planner.scan.system;
  part.type = "NoisyFirstTime";
  part.header = "noisy_first_time.hpp";
  const Node allowance = allowance_for_steps(system, shortfall);
  part.settings.set(dyn::FirstTimeKeys::shortfall,
                    {allowance != no_node ? system.graph.subtract(shortfall, allowance) : shortfall});
  part.settings.set(dyn::NoisyFirstTimeKeys::stops_late, planner.scan.plan.stops_early &&
                                                             planner.analyses.items.size() == 1 &&
                                                             system.conserved == no_node);
}

// What stands against ending orbits early; nothing if it is empty.
std::string obstacle_to_stop(const Planner& planner) {
  for (const Setting& other : planner.analyses.items) {
    const std::string& name = other.key.value;
    if (name != "first_time" && name != "last_states")
      return fmt::format("{} needs the whole orbit; compute it in a scan of its own", name);
    const Setting* count = other.kind == Setting::Kind::map ? other.find("count") : nullptr;
    if (name == "last_states" && planner.scan.system.is_field() && count != nullptr &&
        Setting(*count).count(1, longest_sequence) > 1)
      return "a field keeps only the state at the stop; give last_states a count of 1";
  }
  return planner.scan.layout.line_points > 1
             ? "a carried sweep goes on from the ends of whole orbits; remove carry"
             : "";
}

}  // namespace

void plan_stop(Planner& planner) {
  Setting* options = planner.analyses.find("first_time");
  if (options == nullptr || options->kind != Setting::Kind::map) return;
  Plan& plan = planner.scan.plan;
  Setting* stop = options->find("stop");
  const std::string obstacle = obstacle_to_stop(planner);
  plan.stops_early = stop != nullptr && stop->flag();
  plan.could_stop_early = !plan.stops_early && obstacle.empty() && planner.analyses.items.size() == 1;
  if (plan.stops_early && !obstacle.empty())
    stop->fail_at_key("first_time.stop ends each orbit early, but " + obstacle);
  // With and without `stop: false` it is the same scan.
  if (stop != nullptr && !plan.stops_early) options->erase("stop");
}

std::int64_t add_first_time(std::string description, Planner& planner) {
  return planner.add_result({"first_time",
                             std::move(description),
                             {.long_name = "first time", .plot = "survives", .nan_meaning = "never"}});
}

void plan_first_time(Setting& options, Planner& planner) {
  System& system = planner.scan.system;
  Graph& graph = system.graph;
  options.as_map({"when", "stop", "transient"});
  Setting& when = options.require("when", "x > 2");
  const Node condition = planner.scope.condition(when.expression(), when.title());

  KernelPart part{
      .type = system.is<Ode>() ? "FlowFirstTime" : "FirstTime", .header = "first_time.hpp", .registers = 2};
  planner.set_begin(part, options);
  part.cost = 3 + graph.cost({condition});
  part.settings.set(dyn::FirstTimeKeys::autonomous, (graph[condition].depends & (on_time | on_noise)) == 0);
  part.settings.set(dyn::FirstTimeKeys::holds, {graph.as_real(condition)});
  part.settings.set(dyn::FirstTimeKeys::stop, planner.scan.plan.stops_early);
  if (system.is<Ode>()) read_flow_term(when.text, when.title(), graph, planner.scope);
  if (!system.noises.empty()) {
    plan_for_noise(shortfall_of(condition, when, graph), part, planner);
  } else if (system.is<Ode>()) {
    const Node shortfall = shortfall_of(condition, when, graph);
    part.settings.set(dyn::FirstTimeKeys::shortfall, {shortfall});
    part.settings.set(dyn::FirstTimeKeys::shortfall_noise,
                      sensitivities(graph, {shortfall}, system.dimension()));
    const bool tame = system.ode().has_short_steps() && is_polynomial(graph, shortfall, most_tame_degree);
    part.settings.set(dyn::FirstTimeKeys::shortfall_is_tame, tame);
    if (tame)
      part.settings.set(dyn::FirstTimeKeys::shortfall_rate,
                        directional_derivatives(graph, {shortfall}, system.dimension()));
  }
  part.settings.set(dyn::FirstTimeKeys::first_time_result,
                    add_first_time("when the condition first held; NaN if never", planner));
  planner.scan.plan.parts.push_back(part);
}

}  // namespace dynscan
