// The expression language's grammar. Names are not looked up here.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"

namespace dynscan {

struct Syntax {
  enum class Kind { number, name, call, operation };

  Kind kind = Kind::number;
  std::string word;  // the name, or the operator: + - * / ^ < <= > >= == != and or not negate ?
  double number = 0;
  std::vector<Syntax> operands;
  std::size_t offset = 0;  // of the word in the text
  std::size_t size = 0;
  int height = 1;
};

// `what` completes "... in": "the equation for x".
Syntax parse_expression(const Text& text, const std::string& what);

// Letters, digits and underscores, not starting with a digit; letters of any script count.
bool is_name(std::string_view word);

}  // namespace dynscan
