#include "kinds/shared_terms.hpp"

#include <algorithm>
#include <set>

#include "kernels/analyses/tangent_user.hpp"

namespace dynscan {
namespace {

// Each stage keeps its terms, which only pays for so many.
constexpr std::size_t most_shared_terms = 64;

bool is_of_time_alone(const Term& term) { return (term.depends & on_orbit) == on_time; }

bool is_costly(const Term& term) {
  return term.op == Op::divide || term.op == Op::rarely || term.op >= Op::sqrt;
}

// The terms that change, but not with the present state. A value that a fixed lag looks up is one.
std::set<Node> terms_of_time(const Graph& g, const Nodes& outputs) {
  std::set<Node> found;
  for (const Node node : g.needed_by(outputs)) {
    const Term& term = g[node];
    const auto is_known = [&](Node operand) {
      return operand == no_node || (g[operand].depends & on_orbit) == 0 || found.contains(operand);
    };
    const bool of_past = term.op == Op::past
                             ? (g[g.delays()[term.index].lag].depends & on_state) == 0
                             : term.operands[0] != no_node && (term.depends & on_orbit) != 0 &&
                                   std::all_of(term.operands.begin(), term.operands.end(), is_known);
    if (of_past || is_of_time_alone(term)) found.insert(node);
  }
  return found;
}

// Those of them that are worth keeping, where they meet the state.
Nodes find_time_terms(const Graph& g, const Nodes& outputs) {
  const std::set<Node> of_time = terms_of_time(g, outputs);
  std::set<Node> found;
  const auto consider = [&](Node node) {
    if (of_time.contains(node) && !g[node].is_condition() && g[node].op != Op::past && g.cost({node}) > 0)
      found.insert(node);
  };
  for (const Node node : outputs) consider(node);
  for (const Node node : g.usually_needed_by(outputs)) {
    // Gridded data take their time in double precision, in which a stage does not keep it.
    if (of_time.contains(node) || g[node].calls_grid() || g[node].op == Op::pair) continue;
    for (const Node operand : g[node].operands) consider(operand);
  }
  return {found.begin(), found.end()};
}

// A sine comes cheaply with its cosine, so it counts as a part of the equations if that does. So does a
// slope of gridded data with their value.
Nodes find_state_terms(Graph& g, const Nodes& equations, const Nodes& derivatives) {
  const Nodes of_equations = g.usually_needed_by(equations);
  const auto in_equations = [&](Node node) {
    return std::binary_search(of_equations.begin(), of_equations.end(), node);
  };
  const std::set<Node> of_time = terms_of_time(g, equations);
  const auto is_shared = [&](Node node) {
    return (g[node].depends & on_state) != 0 && !of_time.contains(node) && is_costly(g[node]) &&
           in_equations(node);
  };
  std::set<Node> found;
  for (const Node node : g.usually_needed_by(derivatives, is_shared)) {
    const Term term = g[node];
    if (is_shared(node)) found.insert(node);
    if (term.op == Op::gridded) {
      const Node value = g.call_grid(Op::gridded, *term.array, g.arguments_of(term));
      if (is_shared(value)) found.insert({node, value});
    }
    if (term.op != Op::sin && term.op != Op::cos) continue;
    const Node partner = g.call(term.op == Op::sin ? Op::cos : Op::sin, term.operands[0]);
    if (is_shared(partner)) found.insert({node, partner});
  }
  return {found.begin(), found.end()};
}

// The same terms, with leaves in place of the shared ones. Those of time keep their own parts, which single
// precision computes in double.
Nodes using_shared(Graph& g, const Nodes& outputs, const Nodes& shared) {
  std::map<Node, Node> image{{no_node, no_node}};
  for (std::size_t i = 0; i < shared.size(); ++i) image[shared[i]] = g.leaf(Op::shared, static_cast<int>(i));
  for (const Node node : g.needed_by(outputs)) {
    const auto [a, b, c] = g[node].operands;
    image.try_emplace(
        node, is_of_time_alone(g[node]) ? node : g.with_operands(node, {image[a], image[b], image[c]}));
  }
  Nodes result;
  for (const Node node : outputs) result.push_back(image[node]);
  return result;
}

bool is_crowded(const Scan& scan) {
  u64 vectors = 0;
  for (const KernelPart& part : scan.plan.parts) vectors += part.follows_stages ? part.tangent_vectors : 0;
  const std::size_t dimension = scan.system.dimension();
  return scan.system.ode().steady() && vectors == 1 && dimension > 8 && dimension <= 48;
}

}  // namespace

void plan_shared_terms(Scan& scan) {
  Graph& g = scan.system.graph;
  const Nodes& equations = scan.system.equations;
  std::vector<Nodes*> functions;
  Nodes derivatives;
  for (KernelPart& part : scan.plan.parts) {
    for (KernelSettings::Function& function : part.settings.functions) {
      if (!part.follows_stages || (function.name != dyn::TangentKeys::tangent.name &&
                                   function.name != dyn::TangentKeys::volume_change.name))
        continue;
      functions.push_back(&function.outputs);
      derivatives.insert(derivatives.end(), function.outputs.begin(), function.outputs.end());
    }
  }
  Nodes all = equations;
  all.insert(all.end(), derivatives.begin(), derivatives.end());
  Nodes shared = find_time_terms(g, all);
  Nodes of_state = find_state_terms(g, equations, derivatives);
  if (shared.size() > most_shared_terms) shared.clear();
  if (of_state.size() > most_shared_terms) of_state.clear();

  KernelSettings& settings = scan.plan.stepper;
  settings.set(dyn::StageKeys::time_term_count, shared.size());
  settings.set(dyn::StageKeys::state_term_count, of_state.size());
  if (!shared.empty()) settings.set(dyn::StageKeys::time_terms, shared);
  if (!of_state.empty()) settings.set(dyn::StageKeys::state_terms, using_shared(g, of_state, shared));
  shared.insert(shared.end(), of_state.begin(), of_state.end());
  const Nodes rates = using_shared(g, equations, shared);
  if (!shared.empty()) settings.set(dyn::StageKeys::rates, rates);
  for (Nodes* outputs : functions) *outputs = using_shared(g, *outputs, shared);

  const bool joint = is_crowded(scan);
  settings.set(dyn::StageKeys::has_joint_rates, joint);
  if (!joint) return;
  Nodes in_turn;
  for (std::size_t i = 0; i < rates.size(); ++i)
    in_turn.insert(in_turn.end(), {rates[i], (*functions[0])[i]});
  settings.set(dyn::StageKeys::joint_rates, in_turn);
}

}  // namespace dynscan
