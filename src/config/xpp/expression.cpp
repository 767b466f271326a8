#include "config/xpp/expression.hpp"

namespace dynscan::xpp {

using Level = Expression::Level;

std::string operand_text(Expression operand, Level least) {
  return operand.level >= least ? std::move(operand.text) : "(" + operand.text + ")";
}

Expression infix(Expression left, const std::string& word, Expression right) {
  const Level level = word == "|"                  ? Level::either
                      : word == "&"                ? Level::both
                      : word == "+" || word == "-" ? Level::sum
                      : word == "*" || word == "/" ? Level::product
                      : word == "^"                ? Level::power
                                                   : Level::comparison;
  const auto tighter = static_cast<Level>(static_cast<int>(level) + 1);
  const bool chains = level != Level::power && level != Level::comparison;
  const bool two_signs = level >= Level::sum && right.text.starts_with('-');
  std::string text = operand_text(std::move(left), chains ? level : tighter);
  text += word == "|" ? " or " : word == "&" ? " and " : level > Level::sum ? word : " " + word + " ";
  text += operand_text(std::move(right), two_signs ? Level::atom : tighter);
  return {std::move(text), level};
}

Expression call_of(const std::string& function, const std::vector<Expression>& operands) {
  Names texts;
  for (const Expression& operand : operands) texts.push_back(operand.text);
  return {function + "(" + join(texts) + ")"};
}

}  // namespace dynscan::xpp
