// The values of formulas, as far as the converter itself needs them.
#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "config/xpp/formula.hpp"

namespace dynscan::xpp {

std::optional<double> applied(const std::string& word, const std::vector<double>& operands) {
  static const std::map<std::string, double (*)(double)> unary{
      {"negate", [](double x) { return -x; }},
      {"not", [](double x) { return x == 0 ? 1.0 : 0.0; }},
      {"heav", [](double x) { return x < 0 ? 0.0 : 1.0; }},
      {"sign", [](double x) { return x == 0 ? 0 : std::copysign(1.0, x); }},
      {"abs", std::fabs},
      {"flr", std::floor},
      {"ceil", std::ceil},
      {"sqrt", std::sqrt},
      {"exp", std::exp},
      {"ln", std::log},
      {"log", std::log},
      {"log10", std::log10},
      {"sin", std::sin},
      {"cos", std::cos},
      {"tan", std::tan},
      {"asin", std::asin},
      {"acos", std::acos},
      {"atan", std::atan},
      {"sinh", std::sinh},
      {"cosh", std::cosh},
      {"tanh", std::tanh}};
  if (operands.size() == 1 && unary.contains(word)) return unary.at(word)(operands[0]);
  if (operands.size() == 3 && word == "if") return operands[0] != 0 ? operands[1] : operands[2];
  if (operands.size() != 2) return std::nullopt;
  const double a = operands[0];
  const double b = operands[1];
  if (word == "+") return a + b;
  if (word == "-") return a - b;
  if (word == "*") return a * b;
  if (word == "/" && b != 0) return a / b;
  if (word == "^") return std::pow(a, b);
  if (word == "min") return std::min(a, b);
  if (word == "max") return std::max(a, b);
  if (word == "mod") return std::fmod(a, b) + (std::fmod(a, b) < 0 ? b : 0);
  if (word == "&") return a != 0 && b != 0;
  if (word == "|") return a != 0 || b != 0;
  if (word == "<" || word == ">=") return (a < b) == (word == "<");
  if (word == ">" || word == "<=") return (a > b) == (word == ">");
  if (word == "==" || word == "!=") return (a == b) == (word == "==");
  return std::nullopt;
}

std::optional<double> value_of(const Formula& formula, const Lookup& lookup) {
  if (formula.kind == Formula::Kind::number) return formula.number;
  if (formula.kind == Formula::Kind::name)
    return formula.word == "pi" ? std::numbers::pi : lookup(formula.word);
  std::vector<double> values;
  for (const Formula& operand : formula.operands) {
    const auto value = value_of(operand, lookup);
    if (!value) return std::nullopt;
    values.push_back(*value);
  }
  const auto value = applied(formula.word, values);
  return value && std::isfinite(*value) ? value : std::nullopt;
}

}  // namespace dynscan::xpp
