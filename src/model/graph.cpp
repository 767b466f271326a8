#include "model/graph.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "kernels/thresholds.hpp"
#include "model/data_array.hpp"

namespace dynscan {
namespace {

double signed_remainder(double a, double b) {
  double rest = std::fmod(a, b);
  if (rest != 0 && (rest < 0) != (b < 0)) rest += b;
  return rest == b ? 0 : rest;
}

double exprel(double a, double /*unused*/) { return a == 0 ? 1 : a == INFINITY ? a : std::expm1(a) / a; }

double log_gamma(double a, double /*unused*/) {
  int sign = 0;
  return lgamma_r(a, &sign);
}

constexpr int library = 30;

constexpr std::array<Builtin, 32> builtin_table{{
    {"abs", Op::abs, 1, 0, [](double a, double) { return std::abs(a); }},
    {"sign", Op::sign, 1, 4, [](double a, double) { return a > 0   ? 1
                                                           : a < 0 ? -1
                                                                   : a; }},
    {"floor", Op::floor, 1, 1, [](double a, double) { return std::floor(a); }},
    {"ceil", Op::ceil, 1, 1, [](double a, double) { return std::ceil(a); }},
    {"round", Op::round, 1, 6, [](double a, double) { return std::round(a); }},
    {"mod", Op::mod, 2, 16, signed_remainder},
    {"min", Op::min, 2, 3, [](double a, double b) { return a < b || std::isnan(a) ? a : b; }},
    {"max", Op::max, 2, 3, [](double a, double b) { return a > b || std::isnan(a) ? a : b; }},
    {"sqrt", Op::sqrt, 1, 8, [](double a, double) { return std::sqrt(a); }},
    {"cbrt", Op::cbrt, 1, library, [](double a, double) { return std::cbrt(a); }},
    {"exp", Op::exp, 1, library, [](double a, double) { return std::exp(a); }},
    {"log", Op::log, 1, library, [](double a, double) { return std::log(a); }},
    {"log2", Op::log2, 1, library, [](double a, double) { return std::log2(a); }},
    {"log10", Op::log10, 1, library, [](double a, double) { return std::log10(a); }},
    {"sin", Op::sin, 1, library, [](double a, double) { return std::sin(a); }},
    {"cos", Op::cos, 1, library, [](double a, double) { return std::cos(a); }},
    {"tan", Op::tan, 1, library, [](double a, double) { return std::tan(a); }},
    {"asin", Op::asin, 1, library, [](double a, double) { return std::asin(a); }},
    {"acos", Op::acos, 1, library, [](double a, double) { return std::acos(a); }},
    {"atan", Op::atan, 1, library, [](double a, double) { return std::atan(a); }},
    {"atan2", Op::atan2, 2, library, [](double a, double b) { return std::atan2(a, b); }},
    {"sinh", Op::sinh, 1, library, [](double a, double) { return std::sinh(a); }},
    {"cosh", Op::cosh, 1, library, [](double a, double) { return std::cosh(a); }},
    {"tanh", Op::tanh, 1, library, [](double a, double) { return std::tanh(a); }},
    {"hypot", Op::hypot, 2, library, [](double a, double b) { return std::hypot(a, b); }},
    {"pow", Op::pow, 2, 2 * library, [](double a, double b) { return std::pow(a, b); }},
    {"expm1", Op::expm1, 1, library, [](double a, double) { return std::expm1(a); }},
    {"log1p", Op::log1p, 1, library, [](double a, double) { return std::log1p(a); }},
    {"exprel", Op::exprel, 1, library + 10, exprel},
    {"erf", Op::erf, 1, 2 * library, [](double a, double) { return std::erf(a); }},
    {"erfc", Op::erfc, 1, 2 * library, [](double a, double) { return std::erfc(a); }},
    {"lgamma", Op::lgamma, 1, 4 * library, log_gamma},
}};

unsigned leaf_dependence(Op op) {
  switch (op) {
    case Op::state:
    case Op::mode:
    case Op::direction:
    case Op::shared:
    case Op::past:
    case Op::past_rate:
    case Op::wiener:
    case Op::partner:
    case Op::source:
    case Op::source_symbol:
    case Op::event: return on_state;
    case Op::tangent: return on_tangent;
    case Op::time:
    case Op::time_mode: return on_time;
    case Op::uniform:
    case Op::normal: return on_noise;
    default: return on_point;
  }
}

}  // namespace

double evaluate(const Term& term, double a, double b, double c, bool single_precision) {
  const bool is_huge = std::abs(term.op == Op::huge ? a : b) > dyn::huge_size(single_precision);
  switch (term.op) {
    case Op::number:
    case Op::truth: return term.value;
    case Op::parameter: return a;
    case Op::negate: return -a;
    case Op::add: return a + b;
    case Op::multiply: return a * b;
    case Op::divide: return a / b;
    case Op::fma: return std::fma(a, b, c);
    case Op::select:
    case Op::rarely: return a != 0 ? b : c;
    case Op::saturated: return is_huge && !std::isfinite(a) ? 0 : a;
    case Op::near_zero: return std::abs(a) < dyn::series_radius(single_precision) ? 1 : 0;
    case Op::huge: return is_huge ? 1 : 0;
    case Op::less: return a < b ? 1 : 0;
    case Op::less_equal: return a <= b ? 1 : 0;
    case Op::equal: return a == b ? 1 : 0;
    case Op::both: return a * b;
    case Op::either: return std::max(a, b);
    case Op::invert: return 1 - a;
    case Op::table: return term.array->value_at(a);
    case Op::table_slope: return term.array->slope_at(a);
    case Op::entry: return term.operands[1] == no_node ? term.array->entry(a) : term.array->entry(a, b);
    case Op::pair:
    case Op::gridded:
    case Op::gap: return NAN;
    default: return find_builtin(term.op)->evaluate(a, b);
  }
}

std::span<const Builtin> builtins() { return builtin_table; }

const Builtin* find_builtin(Op op) {
  const auto* found = std::find_if(builtin_table.begin(), builtin_table.end(),
                                   [&](const Builtin& builtin) { return builtin.op == op; });
  return found == builtin_table.end() ? nullptr : found;
}

std::optional<double> Graph::number_of(Node node) const {
  if ((*this)[node].op != Op::number) return std::nullopt;
  return (*this)[node].value;
}

std::optional<double> Graph::fixed_value(Node node) const {
  if ((*this)[node].depends != 0) return std::nullopt;
  return values({node}, [](Node) { return std::nullopt; })[0];
}

std::vector<double> Graph::values(const Nodes& outputs,
                                  const std::function<std::optional<double>(Node)>& given) const {
  std::map<Node, double> known{{no_node, 0}};
  for (const Node each : needed_by(outputs, [&](Node node) { return given(node).has_value(); })) {
    const Term& term = (*this)[each];
    const std::optional<double> value = given(each);
    known[each] =
        value ? *value
              : evaluate(term, known[term.operands[0]], known[term.operands[1]], known[term.operands[2]]);
  }
  std::vector<double> found;
  for (const Node node : outputs) found.push_back(known[node]);
  return found;
}

unsigned Graph::depends(const Nodes& nodes) const {
  unsigned all = 0;
  for (const Node node : nodes) all |= (*this)[node].depends;
  return all;
}

Nodes Graph::gather(const Nodes& outputs, const std::function<bool(Node)>& given, bool with_rare) const {
  std::vector<bool> needed(size());
  Nodes nodes;
  for (Nodes open = outputs; !open.empty();) {
    const Node node = open.back();
    open.pop_back();
    if (node == no_node || needed[node]) continue;
    needed[node] = true;
    nodes.push_back(node);
    if (given && given(node)) continue;
    const Term& term = (*this)[node];
    const bool skips = term.op == Op::rarely && !with_rare;
    open.insert(open.end(), {term.operands[0], skips ? no_node : term.operands[1], term.operands[2]});
  }
  std::sort(nodes.begin(), nodes.end());
  return nodes;
}

int Graph::cost(const Nodes& outputs) const {
  int total = 0;
  for (const Node node : usually_needed_by(outputs)) {
    const Term& term = (*this)[node];
    if ((term.depends & on_orbit) == 0) continue;
    if (const Builtin* builtin = find_builtin(term.op)) {
      total += builtin->cost;
    } else if (term.op == Op::uniform || term.op == Op::normal) {
      total += 3 * library;
    } else if (term.op == Op::source) {
      total += 2 * library;  // A guess.
    } else if (term.array != nullptr) {
      total += term.calls_grid() ? 2 * library : library;
    } else if (term.op == Op::divide) {
      total += 8;
    } else if (term.op > Op::negate) {
      total += 1;
    }
  }
  return total;
}

Node Graph::intern(Term term) {
  const auto [entry, added] =
      known_.try_emplace({term.op, term.operands, std::bit_cast<std::uint64_t>(term.value), term.index},
                         static_cast<Node>(size()));
  if (added) terms_.push_back(term);
  return entry->second;
}

Node Graph::make(Op op, Node a, Node b, Node c) {
  Term term{.op = op, .operands = {a, b, c}};
  for (const Node operand : term.operands) {
    if (operand != no_node) term.depends |= (*this)[operand].depends;
  }
  return intern(term);
}

Node Graph::number(double value) { return intern({.op = Op::number, .value = value}); }
Node Graph::truth(bool value) { return intern({.op = Op::truth, .value = value ? 1.0 : 0.0}); }
Node Graph::leaf(Op op, int index) {
  return intern({.op = op, .index = index, .depends = leaf_dependence(op)});
}
Node Graph::delayed(int variable, Node lag) {
  const Delay wanted{variable, lag};
  const auto index = std::find(delays_.begin(), delays_.end(), wanted) - delays_.begin();
  if (index == std::ssize(delays_)) delays_.push_back(wanted);
  return leaf(Op::past, static_cast<int>(index));
}
Node Graph::look_up(Op op, const DataArray& array, Node a, Node b) {
  return intern({.op = op,
                 .operands = {a, b, no_node},
                 .index = number_of_array(array),
                 .depends = b == no_node ? (*this)[a].depends : depends({a, b}),
                 .array = &array});
}
Node Graph::parameter(Node value) {
  return intern({.op = Op::parameter,
                 .operands = {value, no_node, no_node},
                 .index = ++parameters_,
                 .depends = (*this)[value].depends});
}

Node Graph::with_operands(Node node, const std::array<Node, 3>& operands) {
  const Term term = (*this)[node];
  if (operands == term.operands) return node;
  if (term.calls_grid()) {
    Term call = term;
    call.operands = operands;
    return call_grid(term.op, *term.array, arguments_of(call), static_cast<int>(term.value));
  }
  if (term.array != nullptr) return look_up(term.op, *term.array, operands[0], operands[1]);
  return make(term.op, operands[0], operands[1], operands[2]);
}

Nodes Graph::substituted(const Nodes& outputs, const std::function<std::optional<Node>(Node)>& replacement) {
  std::map<Node, Node> image{{no_node, no_node}};
  for (const Node node : needed_by(outputs)) {
    const auto [a, b, c] = (*this)[node].operands;
    const Node rebuilt = with_operands(node, {image[a], image[b], image[c]});
    image[node] = replacement(rebuilt).value_or(rebuilt);
  }
  Nodes result;
  for (const Node node : outputs) result.push_back(image[node]);
  return result;
}

Node Graph::negate(Node a) {
  if (const auto x = number_of(a)) return number(-*x);
  return (*this)[a].op == Op::negate ? (*this)[a].operands[0] : make(Op::negate, a);
}

std::optional<std::array<Node, 2>> Graph::factors(Node a) {
  const bool negated = (*this)[a].op == Op::negate;
  const Term product = (*this)[negated ? (*this)[a].operands[0] : a];
  if (product.op != Op::multiply) return std::nullopt;
  return std::array{negated ? negate(product.operands[0]) : product.operands[0], product.operands[1]};
}

Node Graph::add(Node a, Node b) {
  if (number_of(a) && number_of(b)) return number(*number_of(a) + *number_of(b));
  const auto left = factors(a);
  const auto right = factors(b);
  if (left && !right) return make(Op::fma, (*left)[0], (*left)[1], b);
  if (right && !left) return make(Op::fma, (*right)[0], (*right)[1], a);
  return make(Op::add, a, b);
}

Node Graph::fused_add(Node a, Node b) {
  const auto left = factors(a);
  return left ? make(Op::fma, (*left)[0], (*left)[1], b) : add(a, b);
}

Node Graph::multiply(Node a, Node b) {
  if (number_of(a) && number_of(b)) return number(*number_of(a) * *number_of(b));
  return make(Op::multiply, a, b);
}

Node Graph::divide(Node a, Node b) {
  if (number_of(a) && number_of(b)) return number(*number_of(a) / *number_of(b));
  return make(Op::divide, a, b);
}

Node Graph::power(Node base, Node exponent) {
  const auto fixed = number_of(exponent);
  if (fixed && number_of(base)) return number(std::pow(*number_of(base), *fixed));
  if (fixed == 0.5) return make(Op::sqrt, base);
  if (!fixed || std::abs(*fixed) > 64 || *fixed != std::floor(*fixed)) return make(Op::pow, base, exponent);
  Node product = no_node;
  for (auto rest = static_cast<unsigned>(std::abs(*fixed)); rest != 0; rest >>= 1) {
    if ((rest & 1U) != 0) product = product == no_node ? base : multiply(product, base);
    if (rest > 1) base = multiply(base, base);
  }
  if (product == no_node) return number(1);
  return *fixed < 0 ? divide(number(1), product) : product;
}

Node Graph::call(Op op, Node a, Node b) {
  if (op == Op::pow) return power(a, b);
  const auto x = number_of(a);
  const auto y = b == no_node ? std::optional(0.0) : number_of(b);
  return x && y ? number(find_builtin(op)->evaluate(*x, *y)) : make(op, a, b);
}

Node Graph::compare(Op op, Node a, Node b) {
  const auto x = number_of(a);
  const auto y = number_of(b);
  if (!x || !y) return make(op, a, b);
  return truth(op == Op::less ? *x < *y : op == Op::less_equal ? *x <= *y : *x == *y);
}

Node Graph::combine(Op op, Node a, Node b) {
  if ((*this)[b].op == Op::truth) std::swap(a, b);
  if ((*this)[a].op != Op::truth) return make(op, a, b);
  return ((*this)[a].value != 0) == (op == Op::both) ? b : a;
}

Node Graph::invert(Node a) {
  return (*this)[a].op == Op::truth ? truth((*this)[a].value == 0) : make(Op::invert, a);
}

Node Graph::select(Node condition, Node a, Node b) {
  if ((*this)[condition].op == Op::truth) return (*this)[condition].value != 0 ? a : b;
  return a == b ? a : make(Op::select, condition, a, b);
}

Node Graph::as_real(Node a) {
  if (!(*this)[a].is_condition()) return a;
  const Node one = number(1);
  return select(a, one, number(0));
}

Node Graph::as_condition(Node a) {
  return (*this)[a].is_condition() ? a : invert(compare(Op::equal, a, number(0)));
}

}  // namespace dynscan
