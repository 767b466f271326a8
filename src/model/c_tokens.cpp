#include "model/c_tokens.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace dynscan {
namespace {

constexpr std::size_t deepest_brackets = 200;

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_word_part(char c) {
  return is_digit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

class Tokenizer {
 public:
  explicit Tokenizer(const std::shared_ptr<const Source>& file) : file_(file), rest_(file->text) {}

  Tokens all() {
    Tokens tokens;
    while (true) {
      Token token{.starts_line = tokens.empty()};
      while (skip_blank(token.starts_line)) token.spaced = true;
      if (rest_.empty()) return tokens;
      token.line = line_;
      read(token);
      tokens.push_back(std::move(token));
    }
  }

 private:
  Span ahead(std::size_t size) const { return {file_, file_->text.size() - rest_.size(), size}; }

  bool skip(std::size_t size) {
    const std::string_view skipped = rest_.substr(0, size);
    line_ += static_cast<std::size_t>(std::count(skipped.begin(), skipped.end(), '\n'));
    rest_.remove_prefix(skipped.size());
    return true;
  }

  bool skip_blank(bool& starts_line) {
    if (rest_.starts_with('\n')) starts_line = true;
    for (const std::string_view blank : {"\n", " ", "\t", "\f", "\v", "\u00a0", "\\\n"}) {
      if (rest_.starts_with(blank)) return skip(blank.size());
    }
    if (rest_.starts_with("//")) return skip(rest_.find('\n'));
    if (!rest_.starts_with("/*")) return false;
    const std::size_t end = rest_.find("*/", 2);
    if (end == std::string_view::npos)
      throw InputError(ahead(2), "this comment never ends; close it with */");
    return skip(end + 2);
  }

  std::size_t word_size(bool number) const {
    const bool hexadecimal = rest_.starts_with("0x") || rest_.starts_with("0X");
    const std::string_view exponents = hexadecimal ? "pP" : "eE";
    std::size_t size = 1;
    for (; size < rest_.size(); ++size) {
      const char c = rest_[size];
      const bool of_exponent =
          (c == '+' || c == '-') && exponents.find(rest_[size - 1]) != std::string_view::npos;
      if (!is_word_part(c) && !(number && (c == '.' || of_exponent))) break;
    }
    return size;
  }

  std::size_t literal_size() const {
    for (std::size_t i = 1; i < rest_.size() && rest_[i] != '\n'; ++i) {
      if (rest_[i] == rest_[0]) return i + 1;
      if (rest_[i] == '\\' && !rest_.substr(i + 1).starts_with('\n')) ++i;
    }
    throw InputError(ahead(1), "this quote is not closed on its line");
  }

  void read(Token& token) {
    constexpr std::string_view typeset_minus = "\u2212";
    const char first = rest_[0];
    std::size_t size = 1;
    if (is_digit(first) || (first == '.' && rest_.size() > 1 && is_digit(rest_[1]))) {
      token.kind = Token::Kind::number;
      size = word_size(true);
    } else if (is_word_part(first)) {
      token.kind = Token::Kind::name;
      size = word_size(false);
    } else if (first == '\'' || first == '"') {
      token.kind = Token::Kind::literal;
      size = literal_size();
    } else if (rest_.starts_with(typeset_minus)) {
      size = typeset_minus.size();
    } else if (std::string_view("+-*/%<>=!&|^~?:;,.()[]{}#").find(first) == std::string_view::npos) {
      throw InputError(ahead(1),
                       "C has no such character; outside comments, use plain letters, signs and quotes");
    }
    token.text = rest_.starts_with(typeset_minus) ? "-" : rest_.substr(0, size);
    token.span = ahead(size);
    skip(size);
  }

  const std::shared_ptr<const Source>& file_;
  std::string_view rest_;
  std::size_t line_ = 1;
};

}  // namespace

Tokens tokenize_c(const std::shared_ptr<const Source>& file) { return Tokenizer(file).all(); }

void check_brackets(TokenView tokens, const std::string& where) {
  std::vector<const Token*> open;
  for (const Token& token : tokens) {
    if (token.opens()) open.push_back(&token);
    if (open.size() > deepest_brackets)
      token.fail(fmt::format("more than {} levels of brackets in {}", deepest_brackets, where));
    if (!token.closes()) continue;
    if (open.empty()) token.fail(fmt::format("this '{}' closes nothing in {}", token.text, where));
    if (!open.back()->is(token.is(")") ? "(" : token.is("]") ? "[" : "{")) break;
    open.pop_back();
  }
  if (!open.empty())
    open.back()->fail(fmt::format("this '{}' is not closed in {}", open.back()->text, where));
}

std::size_t find_outside_brackets(TokenView tokens, std::size_t begin, std::string_view signs) {
  int depth = 0;
  for (std::size_t i = begin; i < tokens.size(); ++i) {
    if (tokens[i].closes()) --depth;
    if (depth == 0 && tokens[i].kind == Token::Kind::sign &&
        signs.find(tokens[i].text) != std::string_view::npos)
      return i;
    if (tokens[i].opens()) ++depth;
  }
  return tokens.size();
}

bool is_type_word(std::string_view word) {
  static const Names words{"float",    "double",   "bool",    "char",     "short",   "int",      "long",
                           "signed",   "unsigned", "uchar",   "ushort",   "uint",    "ulong",    "size_t",
                           "int8_t",   "uint8_t",  "int16_t", "uint16_t", "int32_t", "uint32_t", "int64_t",
                           "uint64_t", "const",    "static",  "volatile"};
  return index_of(words, word).has_value();
}

TokenView first_line(TokenView tokens) {
  return {tokens.begin(),
          std::find_if(tokens.begin() + 1, tokens.end(), [](const Token& t) { return t.starts_line; })};
}

void adapt_c_number(std::string& text, bool single_precision) {
  const bool hexadecimal = text.starts_with("0x") || text.starts_with("0X");
  if (text.find_first_of(hexadecimal ? "pP" : ".eE") == std::string::npos) return;
  if (text.ends_with('f') || text.ends_with('F')) text.pop_back();
  if (single_precision) text += 'f';
}

void refuse_reserved(const Token& token) {
  if (token.kind == Token::Kind::name && token.text.starts_with("dyn_"))
    token.fail("names that begin with dyn_ are reserved; rename it");
}

std::string spell(TokenView tokens, bool located) {
  std::string text;
  std::size_t line = 0;
  for (const Token& token : tokens) {
    if (located && token.line != line) text += fmt::format("\n#line {} \"{}\"\n", token.line, user_file_mark);
    line = token.line;
    text += (token.spaced ? " " : "") + token.text;
  }
  return located ? text + "\n#line 1 \"generated\"\n" : text;
}

}  // namespace dynscan
