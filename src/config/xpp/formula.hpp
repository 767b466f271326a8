// XPPAUT's formulas. Its operators bind in three levels, each from the left, loosest first:
//   + - |        * / & and the prefixes - not        ^ < <= > >= == !=
#pragma once

#include "config/xpp/statements.hpp"

namespace dynscan::xpp {

struct Formula {
  enum class Kind { number, name, call, operation };

  Kind kind = Kind::number;
  // Digits as written, a name in lower case, or an operator; "negate" is the prefix -. if/then/else and
  // sum/of are calls with three operands.
  std::string word;
  double number = 0;
  std::vector<Formula> operands;
  bool bracketed = false;
  bool divides_by_zero = false;  // at the start of the orbit
  int height = 1;

  bool is_comparison() const;
  // Digits, perhaps with a sign.
  bool is_plain_number() const;
};

Formula parse_formula(std::string_view text, const Statement& statement);

// The number of arguments of the built-in function with this lower-case name; 0 if there is none.
std::size_t arity_of(const std::string& function);
// Whether a model cannot declare this lower-case name.
bool is_reserved(const std::string& name);

// Whether it has a name, or calls a function, that is wanted.
bool names_any(const Formula& formula, const std::function<bool(const std::string&)>& wanted);

// An operator's or a built-in function's result; nothing for one that is random or unknown.
std::optional<double> applied(const std::string& word, const std::vector<double>& operands);

using Lookup = std::function<std::optional<double>(const std::string& name)>;
// Nothing unless it is finite, and made of operators, built-in functions, numbers and the names that `lookup`
// knows.
std::optional<double> value_of(const Formula& formula, const Lookup& lookup);

}  // namespace dynscan::xpp
