#include "model/network/gathering.hpp"

#include <fmt/core.h>

namespace dynscan {
namespace {

// A set of them has a bit for each.
constexpr std::size_t most_gathered = 63;

}  // namespace

Scope::Extension::Refusal noise_in_a_flow() {
  return {"a random number that is drawn as the network flows",
          "for a value that each node draws once, write quenched(normal()); for noise, write the scheme as a "
          "map"};
}

Sides Gathering::sides_of_leaf(const Term& term) {
  const auto index = static_cast<std::size_t>(term.index);
  if (term.op == Op::partner) return {false, true, sides(partners_[index].second).moves};
  if (term.op != Op::state) return {(term.depends & on_noise) != 0, false, (term.depends & on_orbit) != 0};
  const Leaf& read = field.leaves[index];
  return {!is_same_everywhere(field, read), false, moves(field, read)};
}

Sides Gathering::sides(Node term) {
  const auto is_known = [&](Node node) { return sides_.contains(node); };
  for (const Node node : is_known(term) ? Nodes{} : graph.needed_by({term}, is_known)) {
    if (is_known(node)) continue;
    Sides all = graph[node].operands[0] == no_node ? sides_of_leaf(graph[node]) : Sides{};
    for (const Node operand : graph[node].operands) {
      const Sides part = sides_.at(operand);
      all = {all.own || part.own, all.partner || part.partner, all.moves || part.moves};
    }
    sides_[node] = all;
  }
  return sides_.at(term);
}

Node Gathering::at_partner(const std::string& index, Node term) {
  if (!sides(term).own) return term;
  const std::pair wanted{index, term};
  const auto place = std::find(partners_.begin(), partners_.end(), wanted) - partners_.begin();
  if (place == std::ssize(partners_)) partners_.push_back(wanted);
  return graph.leaf(Op::partner, static_cast<int>(place));
}

bool Gathering::is_partner_index(Node term) {
  const Node index = own_index();
  return graph[term].op == Op::partner && partners_[graph[term].index].second == index;
}

Names Gathering::open_indices(Node term) const {
  Names names;
  for (const Node node : graph.needed_by({term})) {
    if (graph[node].op != Op::partner) continue;
    const std::string& name = partners_[graph[node].index].first;
    if (!index_of(names, name)) names.push_back(name);
  }
  return names;
}

Node Gathering::as_own(Node term) {
  return graph.substituted({term}, [&](Node node) {
    return graph[node].op == Op::partner ? std::optional(partners_[graph[node].index].second) : std::nullopt;
  })[0];
}

bool Gathering::is_costly(Node term) const {
  constexpr int cost_of_keeping = 4;
  return graph.cost({term}) > cost_of_keeping;
}

// Few threads add up a term, so all of them compute a costly one first.
Node Gathering::over_all_nodes(dyn::GatheredKind kind, Node term) {
  const bool fixed = !sides(term).moves;
  return gathered({kind, fixed}, fixed ? term : kept_if_costly(term));
}

Node Gathering::kept(Node term) {
  if (graph[term].op == Op::state) {
    const Leaf& read = field.leaves[graph[term].index];
    if (read.kind == dyn::leaf_value || (read.kind == dyn::leaf_mean && sides(term).own)) return term;
  }
  return gathered({dyn::gathered_value, !sides(term).moves}, term);
}

Node Gathering::quenched(Node term) { return gathered({dyn::gathered_value, true}, term); }

Node Gathering::kept_if_costly(Node term) { return sides(term).own && is_costly(term) ? kept(term) : term; }

Node Gathering::kept_in_a_row(Node first, Node second) {
  const auto [entry, added] = known_.try_emplace({dyn::gathered_value, true, first, second}, no_node);
  if (!added) return entry->second;
  add_gathered({dyn::gathered_value, true}, first);
  return entry->second = add_gathered({dyn::gathered_value, true}, second);
}

Node Gathering::summed(Node term, int coupling) {
  return gathered({dyn::gathered_sum, !sides(term).moves, coupling}, term);
}

Node Gathering::gathered(Gathered how, Node term) {
  const std::tuple key{how.kind, how.fixed, how.coupling, term};
  if (known_.contains(key)) return known_.at(key);
  if (field.continuous && !how.fixed && (graph[term].depends & on_noise) != 0) throw noise_in_a_flow();
  if (!how.fixed && how.kind != dyn::gathered_sum) term = with_fixed_parts_kept(term, {});
  return known_[key] = add_gathered(how, term);
}

Node Gathering::add_gathered(Gathered how, Node term) {
  const auto number = static_cast<int>(field.mean_terms.size());
  if (field.mean_terms.size() == most_gathered) {
    throw Scope::Extension::Refusal{
        "too many sums",
        fmt::format("a network may have {} sums, means and terms of other nodes, after factoring; "
                    "system.sums: written needs fewer",
                    most_gathered)};
  }
  field.mean_terms.push_back(term);
  field.gathered.push_back(how);
  if (how.kind == dyn::gathered_sum)
    field.mean_terms.back() = graph.fused_add(term, leaf({dyn::leaf_running, number}));
  return leaf({dyn::leaf_mean, number});
}

Node Gathering::with_fixed_parts_kept(Node term, std::map<Node, Node> images) {
  const auto is_whole = [&](Node node) {
    return images.contains(node) || (!sides(node).moves && !graph[node].is_condition());
  };
  for (const Node node : graph.needed_by({term}, is_whole)) {
    // This only saves time, so it leaves room for the sums that are still to be read.
    if (is_whole(node) && field.mean_terms.size() < most_gathered / 2)
      images.try_emplace(node, kept_if_costly(node));
  }
  return replaced(
      term, [&](const Leaf& read) { return leaf(read); }, std::move(images));
}

Node Gathering::with_kept_parts(Node term) {
  const std::int64_t needed = means_of(field, graph, {term});
  std::map<Node, Node> images;
  for (std::size_t i = 0; i < field.gathered.size(); ++i) {
    const Gathered& how = field.gathered[i];
    if ((needed >> i & 1) != 0 && how.kind == dyn::gathered_value && !how.fixed)
      images[field.mean_terms[i]] = leaf({dyn::leaf_mean, static_cast<int>(i)});
  }
  return with_fixed_parts_kept(term, std::move(images));
}

}  // namespace dynscan
