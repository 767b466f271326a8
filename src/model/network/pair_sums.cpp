#include "model/network/pair_sums.hpp"

#include <fmt/core.h>

#include <cmath>

#include "model/data_array.hpp"

namespace dynscan {
namespace {

// Following a link costs several times as much as a step through a whole row.
bool is_mostly_zero(const DataArray& matrix) {
  return matrix.is_sparse() || 8 * static_cast<u64>(std::count_if(matrix.values.begin(), matrix.values.end(),
                                                                  [](double value) { return value != 0; })) <
                                   matrix.values.size();
}

int number_of_coupling(Field& field, const Coupling& wanted) {
  const auto place =
      std::find(field.couplings.begin(), field.couplings.end(), wanted) - field.couplings.begin();
  if (place == std::ssize(field.couplings)) field.couplings.push_back(wanted);
  return static_cast<int>(place);
}

// Whether a term is 0 wherever an entry is.
bool vanishes_with_entry(const Graph& g, Node term, Node entry) {
  std::map<Node, std::optional<double>> known{{no_node, 0}, {entry, 0}};
  for (const Node node : g.needed_by({term}, [&](Node part) { return part == entry; })) {
    if (node == entry) continue;
    const Term& own = g[node];
    const std::optional<double> a = known[own.operands[0]], b = known[own.operands[1]],
                                c = known[own.operands[2]];
    const bool is_leaf = own.operands[0] == no_node && own.op != Op::number && own.op != Op::truth;
    const bool chooses = own.op == Op::select || own.op == Op::rarely;
    std::optional<double>& value = known[node];
    // The value of a parameter must not decide the kernel's shape.
    if (is_leaf || own.op == Op::parameter || own.array != nullptr) continue;
    if (a && b && c) {
      value = evaluate(own, *a, *b, *c);
    } else if (own.op == Op::multiply || own.op == Op::fma || own.op == Op::both) {
      if (a == 0.0 || b == 0.0) value = c;
    } else if ((own.op == Op::divide || own.op == Op::pow) && a == 0.0) {
      if (own.op == Op::divide || b > 0.0) value = 0;
    } else if (chooses) {
      value = a ? (*a != 0 ? b : c) : b == c || own.op == Op::rarely ? c : std::nullopt;
    }
  }
  return known[term] == 0.0;
}

class PairSum {
 public:
  PairSum(Gathering& network, Node term) : network_(network), g_(network.graph), term_(term) {}

  Node leaf() {
    bool reads_sparse = false;
    for (const Node node : g_.needed_by({term_})) {
      const std::optional<Coupling> coupling = coupling_read_by(node);
      if (!coupling || links_ != no_node) continue;
      reads_sparse = reads_sparse || coupling->matrix->is_sparse();
      if (vanishes_with_entry(g_, term_, node) && is_mostly_zero(*coupling->matrix)) {
        links_ = node;
        followed_ = number_of_coupling(network_.field, {coupling->matrix, coupling->transposed, true});
      }
    }
    // Its parts may each vanish with a matrix of their own.
    const Term term = g_[term_];
    if (reads_sparse && links_ == no_node && (term.op == Op::add || term.op == Op::fma)) {
      const auto [a, b, c] = term.operands;
      const Node first = sum_over_pairs(network_, term.op == Op::add ? a : g_.multiply(a, b));
      return g_.add(first, sum_over_pairs(network_, term.op == Op::add ? b : c));
    }
    return network_.summed(image_of(term_), followed_);
  }

 private:
  // If a node is A[i,j] or A[j,i].
  std::optional<Coupling> coupling_read_by(Node node) {
    const Term term = g_[node];
    if (term.op != Op::entry || term.operands[1] == no_node) return std::nullopt;
    for (const int side : {0, 1}) {
      if (term.operands[side] == network_.own_index() && network_.is_partner_index(term.operands[1 - side]))
        return Coupling{g_.arrays()[term.index], side == 1, false};
    }
    return std::nullopt;
  }

  // 1 for i - j, -1 for j - i, and else 0.
  int sign_of_distance(Node node) {
    const Term term = g_[node];
    for (const int side : {0, 1}) {
      if (term.op != Op::add || g_[term.operands[side]].op != Op::negate) continue;
      const Node plus = term.operands[1 - side];
      const Node minus = g_[term.operands[side]].operands[0];
      if (plus == network_.own_index() && network_.is_partner_index(minus)) return 1;
      if (minus == network_.own_index() && network_.is_partner_index(plus)) return -1;
    }
    return 0;
  }

  // A term of i - j alone has only 2N - 1 values, which are computed once.
  std::optional<Node> by_distance(Node node) {
    if (links_ != no_node || network_.sides(node).moves || g_[node].is_condition()) return std::nullopt;
    Nodes distances;
    for (const Node part : g_.needed_by({node}, [&](Node each) { return sign_of_distance(each) != 0; })) {
      const Sides sides = network_.sides(part);
      if (sign_of_distance(part) != 0) distances.push_back(part);
      if (g_[part].operands[0] == no_node && (sides.own || sides.partner)) return std::nullopt;
    }
    const auto with_distance = [&](Node distance) {
      std::map<Node, Node> images;
      for (const Node each : distances)
        images[each] = sign_of_distance(each) > 0 ? distance : g_.negate(distance);
      return network_.replaced(
          node, [&](const Leaf& read) { return network_.leaf(read); }, images);
    };
    const Node index = network_.own_index();
    const Node behind =
        with_distance(g_.subtract(index, g_.number(static_cast<double>(network_.field.padded_sites()))));
    const Node ahead = network_.kept_in_a_row(behind, with_distance(index));
    return network_.leaf({dyn::leaf_by_distance, g_[ahead].index});
  }

  Node image_of(Node node) {
    if (const auto known = images_.find(node); known != images_.end()) return known->second;
    return images_[node] = new_image_of(node);
  }

  Node new_image_of(Node node) {
    const Term term = g_[node];
    const Sides sides = network_.sides(node);
    if (!sides.is_mixed() && !term.is_condition()) {
      if (!sides.partner) return network_.kept_if_costly(node);
      const Node kept = network_.kept(network_.as_own(node));
      return network_.leaf({dyn::leaf_partner, g_[kept].index});
    }
    if (node == links_) return network_.leaf({dyn::leaf_weight, followed_});
    if (const auto coupling = coupling_read_by(node);
        coupling && links_ == no_node && !coupling->matrix->is_sparse())
      return network_.leaf({dyn::leaf_weight, number_of_coupling(network_.field, *coupling)});
    if (const auto tabulated = by_distance(node)) return *tabulated;
    std::array<Node, 3> operands{};
    for (std::size_t i = 0; i < 3; ++i) operands[i] = image_of(term.operands[i]);
    return g_.with_operands(node, operands);
  }

  Gathering& network_;
  Graph& g_;
  Node term_;
  Node links_ = no_node;  // the entry of the matrix whose links the sum follows
  int followed_ = -1;     // its number among the couplings
  std::map<Node, Node> images_{{no_node, no_node}};
};

}  // namespace

Node sum_over_pairs(Gathering& network, Node term) {
  const Sides sides = network.sides(term);
  if (!sides.partner) return network.graph.multiply(network.graph.number(network.nodes()), term);
  return sides.own ? PairSum(network, term).leaf() : network.total(network.as_own(term));
}

Node at_linked_node(Gathering& network, Node term, Node index) {
  Graph& g = network.graph;
  const Node own_index = network.own_index();
  const auto nodes = static_cast<std::uint32_t>(network.nodes());
  std::vector<MatrixEntry> links;
  for (std::uint32_t i = 0; i < nodes; ++i) {
    const double target = g.values(
        {index}, [&](Node node) { return node == own_index ? std::optional<double>(i) : std::nullopt; })[0];
    if (!std::isfinite(target) || target != std::floor(target))
      throw Scope::Extension::Refusal{fmt::format("the index {} at node {}", target, i),
                                      "it must be a whole number"};
    links.push_back({i, static_cast<std::uint32_t>(find_builtin(Op::mod)->evaluate(target, nodes)), 1});
  }
  network.field.couplings.push_back(
      {std::make_shared<DataArray>(sparse_matrix(nodes, nodes, std::move(links))), false, true});
  const int coupling = static_cast<int>(network.field.couplings.size()) - 1;
  const Node kept = network.kept(term);
  return network.summed(network.leaf({dyn::leaf_partner, g[kept].index}), coupling);
}

}  // namespace dynscan
