#include "model/network/network_terms.hpp"

#include <fmt/core.h>

#include <cmath>

#include "model/chain_rule.hpp"
#include "model/data_array.hpp"
#include "model/network/factoring.hpp"
#include "model/network/pair_sums.hpp"

namespace dynscan {

Names NetworkTerms::known_names(bool functions) const {
  return functions ? Names{"sum", "mean", "quenched"} : Names{"i", "j", "node", "N"};
}

std::optional<Node> NetworkTerms::name(const std::string& word, const Lookup& /*lookup*/) {
  if (word == "i" || word == "node") return own_index();
  // A term under `define` may use it too, and then belongs inside a sum.
  if (word == "j") return at_partner(word, own_index());
  return word == "N" ? std::optional(graph.number(nodes())) : std::nullopt;
}

std::optional<Node> NetworkTerms::operation(const std::string& /*word*/, const Nodes& /*operands*/) {
  return std::nullopt;
}

Node NetworkTerms::closed(Node term, std::string_view place) {
  if (const Names open = open_indices(term); !open.empty()) {
    throw Refusal{fmt::format("the index {} {}", open[0], place),
                  fmt::format("it has a meaning only within sum({}, ...)", open[0])};
  }
  return scope_.stabilised(graph.as_real(term));
}

Node NetworkTerms::finish(Node term, Stabiliser& /*stabiliser*/) {
  closed(term, "outside a sum");
  return scope_.stabilised(term);
}

std::optional<Node> NetworkTerms::whole_array(const DataArray& array) {
  if (!array.is_vector() && array.rows == static_cast<u64>(nodes()) && array.columns == array.rows)
    throw Refusal{fmt::format("the matrix '{}' without indices", array.name),
                  fmt::format("write sum(j, {}[i,j]*x[j])", array.name)};
  if (!array.is_vector()) return std::nullopt;
  check_index(array, {}, own_index(), array.values.size());
  return graph.look_up(Op::entry, array, own_index());
}

void NetworkTerms::check_index(const DataArray& array, const Syntax& written, Node index, u64 size) {
  if (index == own_index() || is_partner_index(index)) {
    if (size == static_cast<u64>(nodes())) return;
    throw Refusal{fmt::format("'{}' does not fit the network", array.name),
                  fmt::format("it is {}, but there are {}{}", array.description(), counted(nodes(), "node"),
                              array.is_vector() ? "" : ". A list of links must be a Matrix Market file")};
  }
  if (written.kind == Syntax::Kind::name && written.word == "i" && scope_.is_declared("i"))
    throw Refusal{"your own i as an index", "write node for the node's index, or rename yours"};
}

std::optional<Node> NetworkTerms::index_of_sum(const Syntax& sum) {
  if (sum.operands.size() != 2 || sum.operands[0].kind != Syntax::Kind::name)
    throw Refusal{"a sum without its index", "write it as in sum(j, x[j])"};
  const std::string& index = sum.operands[0].word;
  if (index == "i" || index == "node")
    throw Refusal{"a sum over " + index, "that is the node itself; write it as in sum(j, x[j])"};
  return at_partner(index, own_index());
}

std::optional<Node> NetworkTerms::call(const std::string& word, const Nodes& operands) {
  if (word == "delay") throw Refusal{"delay()", "a network cannot have delays; only type: map or ode can"};
  if (word == "sum") return sum(operands[0], graph.as_real(operands[1]));
  if (word == "[" && operands.size() != 2)
    throw Refusal{"a node with several indices", "only an array of system.data has two"};
  if (word == "[") return at_node(closed(operands[0], "before [...]"), graph.as_real(operands[1]));
  if (word != "mean" && word != "quenched") return std::nullopt;
  if (operands.size() != 1)
    throw Refusal{fmt::format("'{}' is given {}", word, counted(operands.size(), "argument")), "it takes 1"};
  const Node term = closed(operands[0], fmt::format("within {}(...)", word));
  if (word == "mean") return mean(term);
  for (const Node part : graph.needed_by({term})) {
    const Op op = graph[part].op;
    if ((op == Op::state || op == Op::time) && sides(part).moves)
      throw Refusal{"a quenched term that changes along the orbit", "write it as in quenched(normal())"};
  }
  return quenched(term);
}

Node NetworkTerms::sum(Node index, Node term) {
  const std::string name = open_indices(index)[0];
  for (const std::string& open : open_indices(term)) {
    if (open == name) continue;
    throw Refusal{
        fmt::format("the index {} within a sum over {}", open, name),
        fmt::format("name the inner sum under `define`, as a term of i, and use that as NAME[{}]", open)};
  }
  if (sides(term).own && !sides(term).partner) {
    throw Refusal{fmt::format("a sum over {0} whose term does not use {0}", name),
                  fmt::format("x is the node's own value, and x[{}] the other's", name)};
  }
  if ((graph[term].depends & on_noise) != 0)
    throw Refusal{"a random number within a sum",
                  "pairs have no draws of their own; draw it outside the sum"};
  term = scope_.stabilised(term);
  const auto products = factors_ ? factored_sum(*this, term) : std::nullopt;
  if (!products) return sum_over_pairs(*this, term);
  Sparse s(graph);
  const auto or_one = [&](Node factor) { return factor == no_node ? graph.number(1) : factor; };
  Node all = no_node;
  for (const auto& [own, pair, partner] : *products) {
    const Node weight = or_one(pair);
    const Node inner = sum_over_pairs(*this, s.multiply(weight, or_one(partner)));
    all = s.add(all, s.multiply(or_one(own), inner));
  }
  return all;
}

Node NetworkTerms::at_node(Node term, Node index) {
  const Sides by = sides(index);
  if (index == own_index() || !sides(term).own) return term;
  const Names open = open_indices(index);
  if (by.is_mixed() || open.size() > 1) {
    throw Refusal{"a node that both indices name",
                  "sum over the other node itself, as in sum(j, G[mod(j - i, N)]*x[j])"};
  }
  if (by.partner) return at_partner(open[0], at_node(term, as_own(index)));
  if (!by.own) return at_one_node(term, index);
  const std::vector<std::size_t> read = leaves_of(field, graph, {index});
  if ((graph[index].depends & ~on_state) != 0 || read.size() != 1 ||
      field.leaves[read[0]].kind != dyn::leaf_coordinate) {
    throw Refusal{"a node that is not known beforehand",
                  fmt::format("its index may use {}, data and parameters that are not scanned",
                              scope_.is_declared("i") ? "node (your own i hides the index)" : "i")};
  }
  const auto [entry, added] = linked_.try_emplace({term, index}, no_node);
  if (added) entry->second = at_linked_node(*this, term, index);
  return entry->second;
}

Node NetworkTerms::at_one_node(Node term, Node index) {
  if (const double fixed = graph.fixed_value(index).value_or(0); !dyn::is_index(fixed, nodes())) {
    throw Refusal{fmt::format("the node {}", fixed),
                  fmt::format("nodes run from 0 to {}, and the one before this is x[i - 1]", nodes() - 1)};
  }
  const Node there = graph.compare(Op::equal, own_index(), index);
  const Node found = total(graph.select(there, term, graph.number(0)));
  if (graph.number_of(index)) return found;
  const Node exists = total(graph.as_real(there));
  return graph.select(graph.as_condition(exists), found, graph.number(NAN));
}

}  // namespace dynscan
