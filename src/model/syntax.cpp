#include "model/syntax.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

namespace dynscan {
namespace {

constexpr int deepest_nesting = 200;
constexpr int greatest_height = 2000;

// Spellings of operators, longest first. Those outside ASCII come with text pasted from a paper.
constexpr std::array<std::pair<std::string_view, std::string_view>, 30> spellings{{
    {"[", "["},   {"]", "]"},    {"**", "^"},  {"<=", "<="}, {">=", ">="}, {"==", "=="},
    {"!=", "!="}, {"&&", "and"}, {"||", "or"}, {"+", "+"},   {"-", "-"},   {"*", "*"},
    {"/", "/"},   {"^", "^"},    {"<", "<"},   {">", ">"},   {"!", "not"}, {"(", "("},
    {")", ")"},   {",", ","},    {"?", "?"},   {":", ":"},   {"−", "-"},   {"×", "*"},
    {"·", "*"},   {"⋅", "*"},    {"≤", "<="},  {"≥", ">="},  {"≠", "!="},  {"–", "-"},
}};

bool is_digit(char c) { return c >= '0' && c <= '9'; }

// The length of the letter that `text` starts with; 0 if it starts with none.
std::size_t letter_size(std::string_view text) {
  if (text.empty()) return 0;
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return (lead >= 'a' && lead <= 'z') || (lead >= 'A' && lead <= 'Z') || lead == '_' ? 1 : 0;
  const std::size_t size = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
  if (lead < 0xc2 || lead > 0xf4 || text.size() < size) return 0;
  unsigned code = lead & (0xffU >> (size + 1));
  for (std::size_t i = 1; i < size; ++i) {
    const auto next = static_cast<unsigned char>(text[i]);
    if ((next & 0xc0U) != 0x80U) return 0;
    code = code << 6 | (next & 0x3fU);
  }
  const bool latin_sign = (code < 0xc0 && code != 0xb5) || code == 0xd7 || code == 0xf7;
  const bool punctuation =
      (code >= 0x2000 && code < 0x2080) || (code >= 0x2190 && code < 0x2c00) || code == 0xfeff;
  return latin_sign || punctuation ? 0 : size;
}

std::size_t name_size(std::string_view text) {
  std::size_t size = letter_size(text);
  while (size != 0 && size < text.size()) {
    const std::size_t more = is_digit(text[size]) ? 1 : letter_size(text.substr(size));
    if (more == 0) break;
    size += more;
  }
  return size;
}

bool is_keyword(std::string_view word) { return word == "and" || word == "or" || word == "not"; }

class Parser {
 public:
  Parser(const Text& text, const std::string& what) : text_(text), what_(what) { advance(); }

  Syntax whole() {
    Syntax tree = conditional();
    if (at_end_) return tree;
    if (is(")")) fail("unmatched ')'", "remove it, or add a '('");
    if (is(","))
      fail("unexpected ','", "a decimal number is written with a point, as in 0.5, and 1000 has no comma");
    fail(fmt::format("unexpected '{}'", spelled()), "write out every operator, as in 2*x");
  }

 private:
  std::string spelled() const { return text_.value.substr(token_.offset, token_.size); }

  [[noreturn]] void fail(const std::string& problem, const std::string& advice) const {
    throw InputError(text_.part(token_.offset, token_.size),
                     fmt::format("{} in {}; {}", problem, what_, advice));
  }

  void advance() {
    const std::string_view all = text_.value;
    std::size_t at = token_.offset + token_.size;
    while (true) {
      at = std::min(all.find_first_not_of(" \t\r\n", at), all.size());
      if (!all.substr(at).starts_with("\u00a0")) break;
      at += 2;
    }
    const std::string_view rest = all.substr(at);
    token_ = Syntax{};
    token_.kind = Syntax::Kind::operation;
    token_.offset = at;
    at_end_ = rest.empty();
    if (at_end_) return;
    if (is_digit(rest[0]) || (rest[0] == '.' && rest.size() > 1 && is_digit(rest[1])))
      return read_number(rest);
    if ((token_.size = name_size(rest)) != 0) {
      token_.word = rest.substr(0, token_.size);
      if (!is_keyword(token_.word)) token_.kind = Syntax::Kind::name;
      return;
    }
    for (const auto& [spelling, meaning] : spellings) {
      if (!rest.starts_with(spelling)) continue;
      token_.word = meaning;
      token_.size = spelling.size();
      return;
    }
    token_.size = 1;
    while (token_.size < rest.size() && (static_cast<unsigned char>(rest[token_.size]) & 0xc0U) == 0x80U)
      ++token_.size;
    fail(fmt::format("unexpected '{}'", spelled()),
         rest[0] == '='   ? "to compare, write '=='"
         : rest[0] == '%' ? "write mod(a, b)"
                          : "the operators are + - * / ^ < <= > >= == != and or not");
  }

  void read_number(std::string_view rest) {
    const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), token_.number);
    token_.kind = Syntax::Kind::number;
    token_.size = static_cast<std::size_t>(end - rest.data());
    if (error != std::errc{}) fail("a number out of range", "double precision spans 1e-308 to 1e308");
  }

  bool is(std::string_view word) const {
    return token_.kind == Syntax::Kind::operation && token_.word == word;
  }
  bool is_any(std::initializer_list<std::string_view> words) const {
    return std::any_of(words.begin(), words.end(), [&](std::string_view word) { return is(word); });
  }

  Syntax take() {
    Syntax taken = token_;
    advance();
    return taken;
  }

  void expect(std::string_view word, const std::string& advice) {
    if (!is(word)) fail(fmt::format("missing '{}'", word), advice);
    advance();
  }

  void attach(Syntax& parent, Syntax operand) const {
    parent.height = std::max(parent.height, operand.height + 1);
    if (parent.height > greatest_height) {
      fail(fmt::format("more than {} operations in a row", greatest_height), "split it with `define`");
    }
    parent.operands.push_back(std::move(operand));
  }

  using Rule = Syntax (Parser::*)();

  Syntax nested(Rule rule) {
    if (++nesting_ > deepest_nesting) {
      fail(fmt::format("more than {} levels of nesting", deepest_nesting), "split it with `define`");
    }
    Syntax tree = (this->*rule)();
    --nesting_;
    return tree;
  }

  Syntax infix(Syntax left, Rule right) {
    Syntax operation = take();
    attach(operation, std::move(left));
    attach(operation, nested(right));
    return operation;
  }

  Syntax chain(std::initializer_list<std::string_view> operators, Rule operand) {
    Syntax left = (this->*operand)();
    while (is_any(operators)) left = infix(std::move(left), operand);
    return left;
  }

  Syntax conditional() {
    Syntax condition = chain({"or"}, &Parser::conjunction);
    if (!is("?")) return condition;
    Syntax choice = infix(std::move(condition), &Parser::conditional);
    expect(":", "write \"c ? a : b\" in quotes, or if(c, a, b)");
    attach(choice, nested(&Parser::conditional));
    return choice;
  }

  Syntax conjunction() { return chain({"and"}, &Parser::negation); }

  Syntax negation() {
    if (!is("not")) return comparison();
    Syntax operation = take();
    attach(operation, nested(&Parser::negation));
    return operation;
  }

  bool at_comparison() const { return is_any({"<", "<=", ">", ">=", "==", "!="}); }

  Syntax comparison() {
    Syntax left = sum();
    if (!at_comparison()) return left;
    Syntax relation = infix(std::move(left), &Parser::sum);
    if (at_comparison()) fail("a chain of comparisons", "write a < b and b < c");
    return relation;
  }

  Syntax sum() { return chain({"+", "-"}, &Parser::product); }
  Syntax product() { return chain({"*", "/"}, &Parser::signed_power); }

  Syntax signed_power() {
    if (!is_any({"+", "-"})) {
      Syntax base = neighbour();
      return is("^") ? infix(std::move(base), &Parser::signed_power) : base;
    }
    Syntax operation = take();
    Syntax operand = nested(&Parser::signed_power);
    if (operation.word == "+") return operand;
    operation.word = "negate";
    attach(operation, std::move(operand));
    return operation;
  }

  // term[offsets] is a call of '[', with the term as its first operand.
  Syntax neighbour() {
    Syntax term = primary();
    if (!is("[")) return term;
    Syntax call = take();
    call.kind = Syntax::Kind::call;
    attach(call, std::move(term));
    attach(call, nested(&Parser::conditional));
    for (; is(","); attach(call, nested(&Parser::conditional))) advance();
    expect("]", "inside { } or [ ], an expression with brackets needs quotes");
    if (is("[")) fail("a second '['", "write all indices in one, as in A[i,j]");
    return call;
  }

  Syntax primary() {
    const std::string unclosed = "inside { } or [ ], an expression with a comma needs quotes";
    if (is("(")) {
      advance();
      Syntax inner = nested(&Parser::conditional);
      expect(")", "close every '('");
      return inner;
    }
    if (token_.kind == Syntax::Kind::operation) {
      fail(at_end_ ? "a missing operand" : fmt::format("unexpected '{}'", spelled()),
           "expected a number, a name or '('");
    }
    Syntax leaf = take();
    if (leaf.kind != Syntax::Kind::name || !is("(")) return leaf;
    leaf.kind = Syntax::Kind::call;
    advance();
    while (!is(")")) {
      if (at_end_) fail("missing ')'", unclosed);
      if (!leaf.operands.empty()) expect(",", "write out every operator, and part arguments with commas");
      attach(leaf, nested(&Parser::conditional));
    }
    advance();
    return leaf;
  }

  const Text& text_;
  const std::string& what_;
  Syntax token_;
  bool at_end_ = false;
  int nesting_ = 0;
};

}  // namespace

Syntax parse_expression(const Text& text, const std::string& what) { return Parser(text, what).whole(); }

bool is_name(std::string_view word) {
  return !word.empty() && name_size(word) == word.size() && !is_keyword(word);
}

}  // namespace dynscan
