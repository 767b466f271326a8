// What the kernel of a lattice is told of its agents.
#include "model/agents.hpp"

#include "kernels/agents/colony.hpp"
#include "kernels/field/order.hpp"
#include "kinds/field_stepper.hpp"

namespace dynscan {
namespace {

using Keys = dyn::AgentKeys;

// Which leaves the functions need, and so which changes can make a turn stale.
void plan_reading(const Nodes& turn, const System& system, KernelSettings& settings) {
  const Field& field = system.field();
  const Agents& agents = *field.agents;
  Integers uses(field.leaves.size()), sight(3);
  const auto mark = [&](const Nodes& terms, dyn::LeafUse use) {
    for (const Node node : system.graph.needed_by(terms)) {
      if (system.graph[node].op == Op::state) uses[system.graph[node].index] |= use;
    }
  };
  mark(turn, dyn::used_in_turn);
  mark(agents.initial_values, dyn::used_in_start);
  mark({agents.may_start}, dyn::used_in_site);
  bool sees_moves = false;
  for (std::size_t index = 0; index < uses.size(); ++index) {
    // A new value is compared with the old one.
    if (index < agents.cells.size() && agents.cells[index] != no_node) uses[index] |= dyn::used_in_turn;
    const Leaf& leaf = field.leaves[index];
    if (leaf.kind != dyn::leaf_value || (uses[index] & dyn::used_in_turn) == 0) continue;
    const bool is_moved = leaf.index == agents.counter || agents.taken[leaf.index];
    sees_moves = sees_moves || is_moved;
    for (std::size_t axis = 0; axis < 3 && (is_moved || agents.cells[leaf.index] != no_node); ++axis)
      sight[axis] = std::max<std::int64_t>(sight[axis], std::abs(leaf.offset[axis]));
  }
  settings.set(Keys::leaf_uses, uses);
  settings.set(Keys::sight, sight);
  settings.set(Keys::sees_moves, sees_moves);
  settings.set(Keys::turn_means, means_of(field, system.graph, turn));
}

}  // namespace

u64 plan_agents(Scan& scan) {
  System& system = scan.system;
  const Agents& agents = *system.field().agents;
  KernelSettings& settings = scan.plan.stepper;
  scan.plan.headers.emplace_back("agents/field.hpp");
  Nodes turn;
  Integers is_set;
  for (const Node cell : agents.cells) {
    is_set.push_back(cell != no_node ? 1 : 0);
    turn.push_back(cell != no_node ? cell : system.graph.number(0));
  }
  turn.insert(turn.end(), agents.if_stays.begin(), agents.if_stays.end());
  turn.insert(turn.end(), agents.if_moves.begin(), agents.if_moves.end());
  turn.insert(turn.end(), agents.step.begin(), agents.step.end());

  settings.set(Keys::agent_count, {agents.count});
  settings.set(Keys::most_agents, agents.most);
  settings.set(Keys::own_values, agents.values.size());
  settings.set(Keys::exclusive, agents.exclusive);
  settings.set(Keys::may_start, {agents.may_start});
  settings.set(Keys::initial_values, agents.initial_values);
  settings.set(Keys::turn, turn);
  settings.set(Keys::agents_key, dyn::random_key(scan.seed, dyn::agents_place));
  settings.set(Keys::agent_draws, agents.draws);
  settings.set(Keys::is_set, is_set);
  settings.set(Keys::is_taken, Integers(agents.taken.begin(), agents.taken.end()));
  plan_reading(turn, system, settings);

  scan.plan.field_bytes += sizeof(double) * agents.most * (system.field().rank + agents.values.size());
  // Turns follow one another, while sites are updated by a whole team.
  constexpr u64 sites_for_turn = 256;
  return agents.most * sites_for_turn;
}

}  // namespace dynscan
