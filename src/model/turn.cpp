#include "model/turn.hpp"

#include <cmath>

#include "kernels/field/order.hpp"

namespace dynscan {

Turn::Turn(FieldLeaves& leaves)
    : leaves_(leaves), graph_(leaves.graph), applies_(graph_.truth(true)), has_moved_(graph_.truth(false)) {
  step_.fill(graph_.number(0));
}

// In a mirror, a neighbour can be the agent's own site.
Node Turn::cell_now(const Leaf& leaf) {
  const auto change = changed_.find(leaves_.leaf({dyn::leaf_value, leaf.index}));
  if (change == changed_.end()) return leaves_.leaf(leaf);
  Node is_own = graph_.truth(true);
  for (int axis = 0; axis < 3; ++axis) {
    const int distance = leaf.offset[axis];
    if (distance == 0) continue;
    const bool mirrors = leaves_.field.axes[axis].edge == dyn::edge_mirror && distance % 2 != 0;
    is_own = graph_.combine(Op::both, is_own,
                            mirrors ? leaves_.is_from_end(axis, distance < 0 ? 0 : 1, std::abs(distance) / 2)
                                    : graph_.truth(false));
  }
  return graph_.select(is_own, change->second, leaves_.leaf(leaf));
}

Node Turn::now(Node term) {
  return leaves_.replaced(unpinned(leaves_, term), [&](const Leaf& leaf) {
    if (leaf.kind == dyn::leaf_value) return cell_now(leaf);
    const Node own = leaves_.leaf(leaf);
    return changed_.contains(own) ? changed_.at(own) : own;
  });
}

Node Turn::with_step(Node term, const Step& step) {
  return leaves_.replaced(term, [&](const Leaf& leaf) {
    return leaf.kind == dyn::leaf_step ? step[leaf.index] : leaves_.leaf(leaf);
  });
}

void Turn::begin_rule(Node condition) {
  applies_ = graph_.combine(Op::both, graph_.invert(has_moved_), now(condition));
}

void Turn::set(const Changes& changes) {
  Changes next = changed_;
  for (const auto& [target, value] : changes) {
    const Node chosen = now(value);
    next[target] = graph_.select(applies_, chosen, now(target));
  }
  changed_ = next;
}

void Turn::move(const Step& step) {
  for (int axis = leaves_.field.first_axis(); axis < 3; ++axis)
    step_[axis] = graph_.select(applies_, step[axis], step_[axis]);
  has_moved_ = graph_.combine(Op::either, has_moved_, applies_);
}

void Turn::after_move(const Changes& changes) {
  Changes values;
  for (const auto& [target, value] : changes) values[target] = with_step(now(value), step_);
  after_moves_.emplace_back(applies_, values);
}

Turn::Step Turn::step_by(const Step& distances) {
  Step step{};
  for (int axis = leaves_.field.first_axis(); axis < 3; ++axis)
    step[axis] = graph_.call(Op::round, now(distances[axis]));
  return step;
}

Turn::Step Turn::step_to(const Step& indices) {
  Step step = step_by(indices);
  for (int axis = leaves_.field.first_axis(); axis < 3; ++axis)
    step[axis] = graph_.subtract(step[axis], leaves_.index_along(axis));
  return step;
}

std::vector<Offset> Turn::neighbours(dyn::GroupKind among) const {
  std::vector<Offset> found;
  for (int place = 0; place < 27; ++place) {
    const Offset offset{place / 9 - 1, place / 3 % 3 - 1, place % 3 - 1};
    const auto zeros = std::ranges::count(offset, 0);
    const int absent = leaves_.field.first_axis();
    if (std::count(offset.begin(), offset.begin() + absent, 0) != absent || zeros == 3) continue;
    if (among == dyn::group_moore || zeros == 2) found.push_back(offset);
  }
  return found;
}

Node Turn::is_inside(const Offset& offset) {
  Node inside = graph_.truth(true);
  for (int axis = 0; axis < 3; ++axis) {
    if (offset[axis] == 0 || leaves_.field.axes[axis].edge == dyn::edge_periodic) continue;
    inside =
        graph_.combine(Op::both, inside, graph_.invert(leaves_.is_from_end(axis, offset[axis] < 0 ? 0 : 1)));
  }
  return inside;
}

Node Turn::at_neighbour(Node term, const Offset& offset) {
  const Step step{graph_.number(offset[0]), graph_.number(offset[1]), graph_.number(offset[2])};
  return with_step(now(leaves_.shifted(term, offset)), step);
}

// Every kind of choice comes down to a weight for each neighbour, and one random number.
Turn::Step Turn::step_to(const NeighbourChoice& choice) {
  Graph& g = graph_;
  const Node zero = g.number(0);
  const std::vector<Offset> offsets = neighbours(choice.among);
  const bool blind = choice.where == no_node && choice.best == no_node && choice.weight == no_node;
  Nodes allowed, scores;
  Node top = g.number(-INFINITY);
  for (const Offset& offset : offsets) {
    allowed.push_back(blind ? g.truth(true) : is_inside(offset));
    if (choice.where != no_node)
      allowed.back() = g.combine(Op::both, allowed.back(), at_neighbour(choice.where, offset));
    if (choice.best == no_node) continue;
    scores.push_back(at_neighbour(choice.best, offset));
    top = g.select(allowed.back(), g.call(Op::max, top, scores.back()), top);
  }

  Nodes possible, sums{zero};  // of the weights before each neighbour, and then of all
  for (std::size_t k = 0; k < offsets.size(); ++k) {
    const Node weight = choice.weight != no_node
                            ? g.call(Op::max, at_neighbour(choice.weight, offsets[k]), zero)
                            : g.number(1);
    if (choice.best != no_node)
      allowed[k] = g.combine(Op::both, allowed[k], g.compare(Op::equal, scores[k], top));
    possible.push_back(g.combine(Op::both, allowed[k], g.compare(Op::less, zero, weight)));
    sums.push_back(g.add(sums.back(), g.select(allowed[k], weight, zero)));
  }

  const Node drawn = g.multiply(g.leaf(Op::uniform, dyn::agents_place - choices_++), sums.back());
  // A step that is no number makes the orbit diverge, so that a wrong score cannot pass for standing still.
  const Node is_sound = g.combine(Op::both, g.compare(Op::equal, top, top),
                                  g.compare(Op::less, sums.back(), g.number(INFINITY)));
  Step step{};
  for (int axis = leaves_.field.first_axis(); axis < 3; ++axis) {
    step[axis] = zero;
    for (std::size_t k = 0; k < offsets.size(); ++k) {
      const Node reached = g.combine(Op::both, possible[k], g.compare(Op::less_equal, sums[k], drawn));
      step[axis] = g.select(reached, g.number(offsets[k][axis]), step[axis]);
    }
    step[axis] = g.select(is_sound, step[axis], g.number(NAN));
  }
  return step;
}

void Turn::finish() {
  Agents& agents = *leaves_.field.agents;
  for (int variable = 0; variable <= agents.counter; ++variable) {
    const auto change = changed_.find(leaves_.leaf({dyn::leaf_value, variable}));
    agents.cells.push_back(change != changed_.end() ? change->second : no_node);
  }
  for (int index = 0; index < std::ssize(agents.values); ++index) {
    const Node own = leaves_.leaf({dyn::leaf_own_value, index});
    agents.if_stays.push_back(now(own));
    Node value = agents.if_stays.back();
    for (const auto& [applies, values] : after_moves_) {
      if (values.contains(own)) value = graph_.select(applies, values.at(own), value);
    }
    agents.if_moves.push_back(value);
  }
  agents.step = step_;

  // One random block gives the kernel four numbers, so it draws them itself. The turn's come first, as they
  // are needed so much more often.
  std::map<Node, Node> draws;
  const auto replace_draws = [&](std::span<Node> terms) {
    for (Node& term : terms) {
      if (term == no_node) continue;
      term = graph_.substituted({term}, [&](Node node) -> std::optional<Node> {
        if (graph_[node].op != Op::uniform) return std::nullopt;
        if (!draws.contains(node)) draws.emplace(node, leaves_.leaf({dyn::leaf_draw, agents.draws++}));
        return draws.at(node);
      })[0];
    }
  };
  replace_draws(agents.cells);
  replace_draws(agents.if_stays);
  replace_draws(agents.if_moves);
  replace_draws(agents.step);
  replace_draws(agents.initial_values);
  // A site's number is no agent's, so the two must not share a draw.
  draws.clear();
  replace_draws({&agents.may_start, 1});
}

}  // namespace dynscan
