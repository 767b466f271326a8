// The text of a config's expressions, with no more brackets than they need.
#pragma once

#include "base/text.hpp"

namespace dynscan::xpp {

struct Expression {
  // How tightly its outermost operator binds in a config.
  enum class Level { either, both, negation, comparison, sum, product, sign, power, atom };

  std::string text;
  Level level = Level::atom;
};

// In brackets if it binds more loosely than `least`.
std::string operand_text(Expression operand, Expression::Level least);
// `word` is XPPAUT's operator.
Expression infix(Expression left, const std::string& word, Expression right);
Expression call_of(const std::string& function, const std::vector<Expression>& operands);

}  // namespace dynscan::xpp
