// A C file as tokens, without its comments.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/error.hpp"

namespace dynscan {

struct Token {
  enum class Kind { name, number, literal, sign };  // An operator is a run of signs, one character each.

  Kind kind = Kind::sign;
  std::string text;
  Span span;
  std::size_t line = 0;
  bool spaced = false;  // from the token before it
  bool starts_line = false;

  bool is(std::string_view word) const { return text == word; }
  bool opens() const { return is("(") || is("[") || is("{"); }
  bool closes() const { return is(")") || is("]") || is("}"); }
  [[noreturn]] void fail(const std::string& message) const { throw InputError(span, message); }
};
using Tokens = std::vector<Token>;
using TokenView = std::span<const Token>;

Tokens tokenize_c(const std::shared_ptr<const Source>& file);

// Refuses brackets that do not pair up. `where` completes "... in".
void check_brackets(TokenView tokens, const std::string& where);

// The first of `signs` from `begin` on that is outside all brackets; the size if there is none.
std::size_t find_outside_brackets(TokenView tokens, std::size_t begin, std::string_view signs);

// Whether the word can begin the declaration of a number.
bool is_type_word(std::string_view word);

// The tokens up to the end of the first one's line.
TokenView first_line(TokenView tokens);

// Gives a real literal the scan's precision.
void adapt_c_number(std::string& text, bool single_precision);

// Refuses the names that generated code keeps for itself.
void refuse_reserved(const Token& token);

// What compilers are told that the user's file is called.
constexpr std::string_view user_file_mark = "dynscan_system_file";

// The tokens as text. With `located`, compilers attribute each to its line in the user's file.
std::string spell(TokenView tokens, bool located = true);

}  // namespace dynscan
