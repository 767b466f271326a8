#include "diagnosis/point_model.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "diagnosis/term_text.hpp"
#include "kernels/philox.hpp"
#include "model/chain_rule.hpp"

namespace dynscan {

PointModel::PointModel(const Scan& of, u64 point) : scan(of), graph_(of.system.graph), point_(point) {
  u64 stride = scan.layout.points;
  for (const Axis& axis : scan.axes) {
    stride /= axis.points;
    for (std::size_t column = 0; column < axis.targets.size(); ++column)
      inputs_.push_back(axis.value(point / stride % axis.points, column));
  }
}

std::string PointModel::coordinates() const {
  Names parts;
  for (const Axis& axis : scan.axes) {
    for (const std::string& target : axis.targets)
      parts.push_back(fmt::format("{} = {}", target, inputs_[parts.size()]));
  }
  return join(parts);
}

// As kernels/random.hpp draws it.
double PointModel::draw(const Term& term, const Place& at) const {
  const bool each_step = (term.depends & on_noise) != 0 && !scan.system.is<Ode>();
  const dyn::RandomBits bits =
      dyn::philox(dyn::random_key(scan.seed, term.index), point_, each_step ? static_cast<u64>(at.time) : 0);
  const int digits = scan.single_precision ? 24 : 53;
  const auto unit = [&](u64 word) { return std::ldexp(static_cast<double>(word >> (64 - digits)), -digits); };
  if (term.op == Op::uniform || term.op == Op::point_uniform) return unit(bits.first);
  return std::sqrt(-2 * std::log(1 - unit(bits.first))) * std::cos(2 * std::numbers::pi * unit(bits.second));
}

double PointModel::leaf_value(const Term& term, const Place& at) const {
  const auto entry = [&](const State& of) {
    return static_cast<std::size_t>(term.index) < of.size() ? of[static_cast<std::size_t>(term.index)] : NAN;
  };
  switch (term.op) {
    case Op::number:
    case Op::truth: return term.value;
    case Op::input: return entry(inputs_);
    case Op::state: return entry(at.x);
    case Op::tangent: return entry(tangent_);
    case Op::mode:
    case Op::time_mode: return entry(modes_);
    case Op::time: return at.time;
    case Op::uniform:
    case Op::normal:
    case Op::point_uniform:
    case Op::point_normal: return draw(term, at);
    default: return NAN;
  }
}

State PointModel::values(const Nodes& outputs, const Place& at) {
  const Ode* ode = std::get_if<Ode>(&scan.system.kind);
  if (ode != nullptr && !ode->modes.empty() && &outputs != &ode->modes) modes_ = values(ode->modes, at);
  const auto [order, added] = orders_.try_emplace(outputs);
  if (added) order->second = graph_.needed_by(outputs);
  values_.resize(graph_.size());
  const auto value_of = [&](Node node) { return node == no_node ? 0 : values_[node]; };
  for (const Node node : order->second) {
    const Term& term = graph_[node];
    const auto [a, b, c] = term.operands;
    const double value = a == no_node
                             ? leaf_value(term, at)
                             : evaluate(term, value_of(a), value_of(b), value_of(c), scan.single_precision);
    values_[node] =
        scan.single_precision && (term.depends & on_state) != 0 ? static_cast<float>(value) : value;
  }
  State found;
  for (const Node node : outputs) found.push_back(values_[node]);
  return found;
}

Place PointModel::start() {
  Place place{scan.system.is<Ode>() ? fixed_value(scan.system.times().start) : 0, {}};
  place.x = values(scan.system.initial, place);
  return place;
}

const Nodes& PointModel::rates() {
  if (!rates_.empty()) return rates_;
  ChainRule rule(graph_);
  for (const Node node : graph_.needed_by(scan.system.equations)) {
    const Term term = graph_[node];
    rule.visit(node, term.op == Op::state ? graph_.leaf(Op::tangent, term.index) : no_node);
    rate_of_[node] = Sparse(graph_).dense(rule.rate(node));
  }
  for (const Node equation : scan.system.equations) rates_.push_back(rate_of_[equation]);
  return rates_;
}

State PointModel::tangent_image(const Place& at, const State& vector) {
  tangent_ = vector;
  return values(rates(), at);
}

Node PointModel::source_of(Node node, const std::function<bool(Node)>& is_bad) const {
  while (true) {
    const Term& term = graph_[node];
    Nodes operands(term.operands.begin(), term.operands.end());
    // A stable form fails only where the written one does, and that is the one that the user knows.
    if (term.op == Op::rarely) operands = {term.operands[2]};
    if (term.op == Op::select) operands = {term.operands[values_[term.operands[0]] != 0 ? 1 : 2]};
    const auto bad = std::find_if(operands.begin(), operands.end(),
                                  [&](Node each) { return each != no_node && is_bad(each); });
    if (bad == operands.end()) return node;
    node = *bad;
  }
}

std::string PointModel::value_text(Node node) const {
  return fmt::format("{} = {:.6g}", term_text(scan.system, node), values_[node]);
}

std::optional<PointModel::Blame> PointModel::blame(const Nodes& outputs, const Place& at,
                                                   std::string_view role) {
  const State found = values(outputs, at);
  const auto bad =
      std::find_if(found.begin(), found.end(), [](double value) { return !std::isfinite(value); });
  if (bad == found.end()) return std::nullopt;
  const auto variable = static_cast<std::size_t>(bad - found.begin());
  const Node node = source_of(outputs[variable], [&](Node each) { return !std::isfinite(values_[each]); });
  const Term& term = graph_[node];
  const Node a = term.operands[0];
  const Node b = term.operands[1];
  const auto said = [&](std::string_view what, Node argument, std::string cure) {
    const std::string cause = argument == no_node ? "" : ", as " + value_text(argument);
    return Blame{fmt::format("{} in {} {} {}{}", term_text(scan.system, node), role,
                             scan.system.variables[variable], what, cause),
                 std::move(cure), what == "overflows"};
  };
  const auto limited = [&](std::string_view limit) {
    return fmt::format("Keep the argument in its range, as with {}",
                       fmt::format(fmt::runtime(limit), term_text(scan.system, a)));
  };
  const bool logarithm =
      term.op == Op::log || term.op == Op::log2 || term.op == Op::log10 || term.op == Op::log1p;
  if ((term.op == Op::sqrt || term.op == Op::pow) && values_[a] < 0 && std::isnan(values_[node]))
    return said("is a root of a negative number", a, limited("max({}, 0)"));
  if (term.op == Op::entry)
    return said("does not exist", b == no_node ? a : no_node,
                "An index must be whole, and lie within its array");
  if (logarithm)
    return said("is the logarithm of a number that is not positive", a,
                limited(term.op == Op::log1p ? "max({}, -0.999999)" : "max({}, 1e-30)"));
  if (term.op == Op::asin || term.op == Op::acos)
    return said("is not defined beyond -1 and 1", a, limited("min(max({}, -1), 1)"));
  const Node divisor = term.op == Op::divide || term.op == Op::mod ? b : term.op == Op::pow ? a : no_node;
  if (divisor != no_node && values_[divisor] == 0)
    return said(
        "divides by zero", divisor,
        fmt::format("Give it a value there, with if({} == 0, ..., ...)", term_text(scan.system, divisor)));
  return said("overflows", a,
              scan.single_precision ? "Use precision: double, or other units"
                                    : "Use other units, or rearrange the term");
}

std::optional<std::string> PointModel::blame_derivative(const Place& at) {
  State generic;
  for (std::size_t i = 0; i < at.x.size(); ++i)
    generic.push_back(1 + std::sin(static_cast<double>(i + 1)) / 2);
  const State image = tangent_image(at, generic);
  const auto bad =
      std::find_if(image.begin(), image.end(), [](double value) { return !std::isfinite(value); });
  if (bad == image.end()) return std::nullopt;
  const auto variable = static_cast<std::size_t>(bad - image.begin());
  Nodes everything;
  for (const auto& [node, rate] : rate_of_) everything.insert(everything.end(), {node, rate});
  values(everything, at);
  const Node node = source_of(scan.system.equations[variable],
                              [&](Node each) { return !std::isfinite(values_[rate_of_.at(each)]); });
  const Node argument = graph_[node].operands[graph_[node].op == Op::divide ? 1 : 0];
  return fmt::format("{} in the equation for {} has no finite derivative where {}",
                     term_text(scan.system, node), scan.system.variables[variable], value_text(argument));
}

}  // namespace dynscan
