#include "codegen/fixed_terms.hpp"

#include <algorithm>
#include <cmath>

namespace dynscan {
namespace {

bool is_exactly_rounded(Op op) {
  constexpr std::array exact{Op::number, Op::truth,  Op::parameter, Op::negate, Op::add,   Op::multiply,
                             Op::divide, Op::fma,    Op::select,    Op::less,   Op::equal, Op::less_equal,
                             Op::both,   Op::either, Op::invert,    Op::abs,    Op::floor, Op::ceil,
                             Op::min,    Op::max,    Op::sqrt};
  return std::find(exact.begin(), exact.end(), op) != exact.end();
}

// A double holds enough digits that rounding twice does no harm, except to a fused multiply-add.
float in_single_precision(const Term& term, const std::array<double, 3>& operands) {
  const auto [a, b, c] = operands;
  return term.op == Op::fma ? std::fma(static_cast<float>(a), static_cast<float>(b), static_cast<float>(c))
                            : static_cast<float>(evaluate(term, a, b, c));
}

}  // namespace

FixedTerms::FixedTerms(const Graph& graph, bool single_precision) : values_(graph.size()) {
  for (std::size_t node = 0; node < graph.size(); ++node) {
    const Term& term = graph[static_cast<Node>(node)];
    bool known = term.depends == 0 && is_exactly_rounded(term.op);
    std::array<double, 3> exact{};
    std::array<double, 3> rounded{};
    for (std::size_t i = 0; known && i < 3 && term.operands[i] != no_node; ++i) {
      known = contains(term.operands[i]);
      exact[i] = value(term.operands[i], true);
      rounded[i] = value(term.operands[i], false);
    }
    if (!known) continue;
    const double in_double = evaluate(term, exact[0], exact[1], exact[2]);
    values_[node] = {in_double, single_precision ? in_single_precision(term, rounded) : in_double};
  }
}

double FixedTerms::value(Node node, bool exact) const {
  const Values values = values_[static_cast<std::size_t>(node)].value_or(Values{NAN, NAN});
  return exact ? values.exact : values.rounded;
}

}  // namespace dynscan
