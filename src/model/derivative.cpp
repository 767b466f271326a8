#include "model/derivative.hpp"

#include <algorithm>

#include "model/chain_rule.hpp"

namespace dynscan {
namespace {

Node sparse_determinant(Graph& graph, const Nodes& matrix, std::size_t dimension) {
  Sparse s(graph);
  if (dimension == 1) return s.sparse(matrix[0]);
  Node sum = no_node;
  for (std::size_t column = 0; column < dimension; ++column) {
    Nodes minor;
    for (std::size_t i = dimension; i < matrix.size(); ++i) {
      if (i % dimension != column) minor.push_back(matrix[i]);
    }
    const Node product =
        s.multiply(s.sparse(matrix[column]), sparse_determinant(graph, minor, dimension - 1));
    sum = s.add(sum, column % 2 == 0 ? product : s.negate(product));
  }
  return sum;
}

// A delayed value moves along the past as the time that it looks back to does. `of_past` has a further change
// for each delay, or is empty.
Nodes rates_along(Graph& graph, const Nodes& outputs, const Nodes& direction, Node time_rate,
                  const Nodes& of_past) {
  Sparse s(graph);
  const auto of_delay = [&](int index) {
    const Node of_lag = s.sparse(derivatives(graph, {graph.delays()[index].lag}, direction, time_rate)[0]);
    const Node sliding = s.multiply(graph.leaf(Op::past_rate, index), s.add(time_rate, s.negate(of_lag)));
    return s.add(sliding, of_past.empty() ? no_node : of_past[index]);
  };
  ChainRule rule(graph);
  for (const Node node : graph.needed_by(outputs)) {
    const Term term = graph[node];
    rule.visit(node, term.op == Op::state  ? direction[term.index]
                     : term.op == Op::time ? time_rate
                     : term.op == Op::past ? of_delay(term.index)
                                           : no_node);
  }
  Nodes result;
  for (const Node node : outputs) result.push_back(s.dense(rule.rate(node)));
  return result;
}

}  // namespace

Nodes derivatives(Graph& graph, const Nodes& outputs, const Nodes& direction, Node time_rate) {
  return rates_along(graph, outputs, direction, time_rate, {});
}

Nodes tangent_image(Graph& graph, const Nodes& outputs, std::size_t dimension) {
  Nodes direction;
  for (std::size_t i = 0; i < dimension; ++i)
    direction.push_back(graph.leaf(Op::tangent, static_cast<int>(i)));
  Nodes of_past;
  for (std::size_t k = 0; k < graph.delays().size(); ++k)
    of_past.push_back(graph.leaf(Op::tangent, static_cast<int>(dimension + k)));
  return rates_along(graph, outputs, direction, no_node, of_past);
}

Nodes fuse_products(Graph& graph, const Nodes& outputs) {
  const Nodes nodes = graph.needed_by(outputs);
  std::map<Node, int> uses;
  for (const Node node : outputs) ++uses[node];
  for (const Node node : nodes) {
    for (const Node operand : graph[node].operands) ++uses[operand];
  }
  std::map<Node, Node> fused{{no_node, no_node}};
  for (const Node node : nodes) {
    const Term term = graph[node];
    const auto [a, b, c] = term.operands;
    const std::array operands{fused[a], fused[b], fused[c]};
    if (term.op != Op::add || (term.depends & on_tangent) == 0) {
      fused[node] = graph.with_operands(node, operands);
    } else if (const Term sum = graph[operands[0]];
               uses[a] == 1 && sum.op == Op::fma && graph[sum.operands[2]].op == Op::multiply) {
      // (pq + rs) + t becomes pq + (rs + t).
      fused[node] = graph.with_operands(
          operands[0], {sum.operands[0], sum.operands[1], graph.fused_add(sum.operands[2], operands[1])});
    } else {
      fused[node] = graph.fused_add(operands[0], operands[1]);
    }
  }
  Nodes result;
  for (const Node node : outputs) result.push_back(fused[node]);
  return result;
}

Nodes directional_derivatives(Graph& graph, const Nodes& outputs, std::size_t dimension) {
  Nodes direction;
  for (std::size_t i = 0; i <= dimension; ++i)
    direction.push_back(graph.leaf(Op::direction, static_cast<int>(i)));
  return derivatives(graph, outputs, direction, direction.back());
}

Nodes sensitivities(Graph& graph, const Nodes& outputs, std::size_t dimension) {
  Sparse s(graph);
  // A rough bound needs no stable forms, whose derivatives would be repeated for each variable.
  const Nodes written = graph.substituted(outputs, [&](Node node) {
    return graph[node].op == Op::rarely ? std::optional(graph[node].operands[2]) : std::nullopt;
  });
  Nodes sums(outputs.size(), no_node);
  for (std::size_t column = 0; column <= dimension + graph.delays().size(); ++column) {
    Nodes direction(dimension + 1, no_node);
    Nodes of_past(graph.delays().size(), no_node);
    if (column <= dimension) {
      direction[column] = graph.leaf(Op::direction, static_cast<int>(column));
    } else {
      const std::size_t delay = column - dimension - 1;
      of_past[delay] = graph.leaf(Op::direction, graph.delays()[delay].variable);
    }
    const Nodes changes = rates_along(graph, written, direction, direction.back(), of_past);
    for (std::size_t i = 0; i < sums.size(); ++i) {
      if (s.sparse(changes[i]) != no_node) sums[i] = s.add(sums[i], graph.call(Op::abs, changes[i]));
    }
  }
  for (Node& sum : sums) sum = s.dense(sum);
  // Where the slope is infinite or unknown, so would the bound be, and nothing would ever pass it.
  return finite_or_zero(graph, sums);
}

Nodes finite_or_zero(Graph& graph, Nodes terms) {
  // A polynomial is finite wherever the state is, and needs no test.
  std::vector<bool> can_fail(graph.size());
  for (const Node node : graph.needed_by(terms)) {
    const Term& term = graph[node];
    can_fail[node] = term.op == Op::divide ||
                     (term.op >= Op::sqrt && term.op != Op::sin && term.op != Op::cos) ||
                     std::any_of(term.operands.begin(), term.operands.end(),
                                 [&](Node operand) { return operand != no_node && can_fail[operand]; });
    can_fail[node] = can_fail[node] && (term.depends & on_orbit) != 0;
  }
  for (Node& term : terms) {
    if (!can_fail[term]) continue;
    const Node finite = is_finite(graph, term);
    term = graph.select(finite, term, graph.number(0));
  }
  return terms;
}

Nodes jacobian(Graph& graph, const Nodes& outputs, std::size_t dimension) {
  Nodes matrix(outputs.size() * dimension);
  for (std::size_t column = 0; column < dimension; ++column) {
    Nodes direction(dimension, no_node);
    direction[column] = graph.number(1);
    const Nodes slopes = derivatives(graph, outputs, direction);
    for (std::size_t row = 0; row < outputs.size(); ++row) matrix[row * dimension + column] = slopes[row];
  }
  return matrix;
}

Node trace(Graph& graph, const Nodes& matrix, std::size_t dimension) {
  Sparse s(graph);
  Node sum = no_node;
  for (std::size_t i = 0; i < dimension; ++i) sum = s.add(sum, s.sparse(matrix[i * dimension + i]));
  return s.dense(sum);
}

Node determinant(Graph& graph, const Nodes& matrix, std::size_t dimension) {
  return Sparse(graph).dense(sparse_determinant(graph, matrix, dimension));
}

}  // namespace dynscan
