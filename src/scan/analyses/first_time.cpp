#include <map>

#include "kernels/analyses/first_time.hpp"
#include "model/derivative.hpp"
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
      shortfall[node] = g.subtract(a, b);
    } else {
      shortfall[node] = term.op == Op::invert
                            ? g.negate(shortfall[a])
                            : g.call(term.op == Op::both ? Op::max : Op::min, shortfall[a], shortfall[b]);
    }
  }
  return shortfall[condition];
}

}  // namespace

std::int64_t add_first_time(std::string description, Planner& planner) {
  return planner.add_result({"first_time",
                             std::move(description),
                             {.long_name = "first time", .plot = "survives", .nan_meaning = "never"}});
}

void plan_first_time(Setting& options, Planner& planner) {
  System& system = planner.scan.system;
  Graph& graph = system.graph;
  options.as_map({"when", "transient"});
  Setting& when = options.require("when", "x > 2");
  const Node condition = planner.scope.condition(when.expression(), when.title());

  KernelPart part{
      .type = system.is<Ode>() ? "FlowFirstTime" : "FirstTime", .header = "first_time.hpp", .registers = 2};
  planner.set_begin(part, options);
  part.cost = 3 + graph.cost({condition});
  part.settings.set(dyn::FirstTimeKeys::autonomous, (graph[condition].depends & (on_time | on_noise)) == 0);
  part.settings.set(dyn::FirstTimeKeys::holds, {graph.as_real(condition)});
  if (system.is<Ode>()) {
    read_flow_term(when.text, when.title(), graph, planner.scope);
    const Node shortfall = shortfall_of(condition, when, graph);
    part.settings.set(dyn::FirstTimeKeys::shortfall, {shortfall});
    part.settings.set(dyn::FirstTimeKeys::shortfall_noise,
                      sensitivities(graph, {shortfall}, system.dimension()));
  }
  part.settings.set(dyn::FirstTimeKeys::first_time_result,
                    add_first_time("when the condition first held; NaN if never", planner));
  planner.scan.plan.parts.push_back(part);
}

}  // namespace dynscan
