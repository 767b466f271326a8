#include "model/polynomials.hpp"

#include <algorithm>

namespace dynscan {

bool is_polynomial(const Graph& graph, Node term, int most) {
  const int too_high = most + 1;
  std::map<Node, int> degrees{{no_node, 0}};
  for (const Node node : graph.needed_by({term})) {
    const Term& own = graph[node];
    const int a = degrees[own.operands[0]];
    const int b = degrees[own.operands[1]];
    const int c = degrees[own.operands[2]];
    const int degree = [&] {
      switch (own.op) {
        case Op::state:
        case Op::time: return 1;
        case Op::parameter:
        case Op::negate:
        case Op::add: return std::max(a, b);
        case Op::multiply:
        case Op::fma: return std::max(a + b, c);
        case Op::divide: return b == 0 ? a : too_high;
        case Op::select: return a == 0 ? std::max(b, c) : too_high;
        case Op::past:
        case Op::past_rate:
        case Op::source:
        case Op::source_symbol: return too_high;
        default: return a + b + c == 0 ? 0 : too_high;
      }
    }();
    degrees[node] = std::min(degree, too_high);
  }
  return degrees[term] <= most;
}

}  // namespace dynscan
