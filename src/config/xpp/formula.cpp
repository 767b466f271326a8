#include "config/xpp/formula.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

namespace dynscan::xpp {
namespace {

constexpr int deepest_nesting = 100;
constexpr int greatest_height = 1000;

const Names with_one_argument{"sin", "cos", "tan", "asin",  "acos", "atan", "sinh", "cosh", "tanh", "abs",
                              "exp", "ln",  "log", "log10", "sqrt", "heav", "sign", "flr",  "ran"};
const Names with_two_arguments{"atan2", "max", "min", "mod", "normal", "shift"};
// Not every version of XPPAUT has these, so a model may define its own.
const Names optional_with_one_argument{"ceil", "erf", "erfc", "lgamma"};

class Parser {
 public:
  Parser(std::string_view text, const Statement& statement) : rest_(trim(text)), statement_(statement) {}

  Formula whole() {
    Formula formula = sum();
    if (rest_.starts_with(')')) statement_.fail("unmatched ')'");
    if (rest_.starts_with(',')) unexpected("a decimal number is written with a point, as in 0.5");
    if (rest_.starts_with(';')) unexpected("a statement ends with its line, and commas part a list");
    if (!rest_.empty()) unexpected("write out every operator, as in 2*x");
    return formula;
  }

 private:
  using Rule = Formula (Parser::*)();

  [[noreturn]] void unexpected(const std::string& advice) const {
    std::size_t size = std::max<std::size_t>(name_length(rest_), 1);
    while (size < rest_.size() && (static_cast<unsigned char>(rest_[size]) & 0xc0U) == 0x80U) ++size;
    statement_.fail(rest_.empty() ? "the formula ends too early; " + advice
                                  : fmt::format("unexpected '{}'; {}", rest_.substr(0, size), advice));
  }

  void skip(std::size_t size) { rest_ = trim(rest_.substr(size)); }

  bool take(std::string_view word) {
    const bool found = name_length(word) > 0 ? lower_case(rest_.substr(0, name_length(rest_))) == word
                                             : rest_.starts_with(word);
    if (found) skip(word.size());
    return found;
  }

  void attach(Formula& parent, Formula operand) const {
    parent.height = std::max(parent.height, operand.height + 1);
    if (parent.height > greatest_height)
      statement_.fail(fmt::format("the formula has more than {} operations in a row", greatest_height));
    parent.operands.push_back(std::move(operand));
  }

  Formula nested(Rule rule) {
    if (++nesting_ > deepest_nesting)
      statement_.fail(fmt::format("the formula has more than {} levels of nesting", deepest_nesting));
    Formula formula = (this->*rule)();
    --nesting_;
    return formula;
  }

  Formula chain(std::initializer_list<std::string_view> operators, Rule first, Rule later) {
    Formula left = (this->*first)();
    while (true) {
      const auto* found =
          std::find_if(operators.begin(), operators.end(), [&](auto each) { return take(each); });
      if (found == operators.end()) return left;
      Formula operation{.kind = Formula::Kind::operation, .word = std::string(*found == "**" ? "^" : *found)};
      attach(operation, std::move(left));
      attach(operation, (this->*later)());
      left = std::move(operation);
    }
  }

  Formula prefixed(Rule operand, Rule self) {
    if (take("+")) return nested(self);
    const char* word = take("-") ? "negate" : take("not") ? "not" : nullptr;
    if (word == nullptr) return (this->*operand)();
    Formula operation{.kind = Formula::Kind::operation, .word = word};
    attach(operation, nested(self));
    return operation;
  }

  Formula sum() { return chain({"+", "-", "|"}, &Parser::product, &Parser::product); }
  Formula product() { return chain({"*", "/", "&"}, &Parser::factor, &Parser::factor); }
  Formula factor() { return prefixed(&Parser::power, &Parser::factor); }
  Formula power() {
    return chain({"^", "**", "<=", ">=", "==", "!=", "<", ">"}, &Parser::primary, &Parser::exponent);
  }
  // XPPAUT itself refuses the sign in x^-1 and x<-1, but the meaning is plain.
  Formula exponent() { return prefixed(&Parser::primary, &Parser::exponent); }

  void read_operands(Formula& call) {
    if (!take("(")) unexpected("expected '('");
    do {
      attach(call, nested(&Parser::sum));
    } while (take(","));
    if (!take(")")) unexpected("expected an operator or ')'");
  }

  void read_clause(Formula& call, std::string_view word, std::size_t operands_before) {
    if (call.operands.size() != operands_before || !take(word))
      unexpected(call.word == "if" ? "write if(c)then(a)else(b)" : "write sum(first,last)of(term)");
    read_operands(call);
  }

  Formula number() {
    Formula leaf;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), leaf.number);
    if (error == std::errc::result_out_of_range) statement_.fail("a number is out of range");
    if (error != std::errc{}) unexpected("expected a number, a name or '('");
    leaf.word = (rest_[0] == '.' ? "0" : "") + std::string(rest_.data(), end);
    skip(static_cast<std::size_t>(end - rest_.data()));
    return leaf;
  }

  Formula primary() {
    if (take("(")) {
      Formula inner = nested(&Parser::sum);
      if (!take(")")) unexpected("expected an operator or ')'");
      inner.bracketed = true;
      return inner;
    }
    const std::size_t size = name_length(rest_);
    if (size == 0) return number();
    Formula leaf{.kind = Formula::Kind::name, .word = lower_case(rest_.substr(0, size))};
    skip(size);
    if (leaf.word == "i" && take("'")) leaf.word = "i'";
    if (!rest_.starts_with('(')) return leaf;
    leaf.kind = Formula::Kind::call;
    read_operands(leaf);
    if (leaf.word == "sum") read_clause(leaf, "of", 2);
    if (leaf.word == "if") {
      read_clause(leaf, "then", 1);
      read_clause(leaf, "else", 2);
    }
    return leaf;
  }

  std::string_view rest_;
  const Statement& statement_;
  int nesting_ = 0;
};

}  // namespace

bool Formula::is_comparison() const {
  return kind == Kind::operation && word.find_first_of("<>=") != word.npos;
}

bool Formula::is_plain_number() const {
  const Formula& size = kind == Kind::operation && word == "negate" ? operands[0] : *this;
  return size.kind == Kind::number && !size.bracketed && !bracketed;
}

Formula parse_formula(std::string_view text, const Statement& statement) {
  return Parser(text, statement).whole();
}

std::size_t arity_of(const std::string& function) {
  if (function == "delay") return 2;
  if (index_of(with_one_argument, function) || index_of(optional_with_one_argument, function)) return 1;
  return index_of(with_two_arguments, function) ? 2 : function == "if" || function == "sum" ? 3 : 0;
}

bool is_reserved(const std::string& name) {
  return index_of(with_one_argument, name) || index_of(with_two_arguments, name) ||
         index_of({"t", "pi", "if", "then", "else", "not", "sum", "of"}, name);
}

bool names_any(const Formula& formula, const std::function<bool(const std::string&)>& wanted) {
  return (formula.kind != Formula::Kind::number && wanted(formula.word)) ||
         std::any_of(formula.operands.begin(), formula.operands.end(),
                     [&](const Formula& operand) { return names_any(operand, wanted); });
}

}  // namespace dynscan::xpp
