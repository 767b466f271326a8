#include "model/cpp_declarations.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.hpp"

namespace dynscan {
namespace {

bool has_word(TokenView tokens, std::string_view word) {
  return std::any_of(tokens.begin(), tokens.end(), [&](const Token& token) { return token.is(word); });
}

// What precedes a declaration's arguments, size, value or end.
TokenView head_of(TokenView declaration) {
  const auto ends = [](const Token& token) { return token.opens() || token.is("=") || token.is(";"); };
  return {declaration.begin(), std::find_if(declaration.begin(), declaration.end(), ends)};
}

// Whether the name at `at` is assigned to, counted up or counted down.
bool is_changed(TokenView code, std::size_t at) {
  const auto signs = [&](std::size_t first) {
    return first + 1 < code.size() ? code[first].text + (code[first + 1].spaced ? "" : code[first + 1].text)
                                   : "";
  };
  const std::string after = signs(at + 1);
  return index_of({"+=", "-=", "*=", "/=", "++", "--"}, after) || (after.starts_with('=') && after != "==") ||
         (at >= 2 && index_of({"++", "--"}, signs(at - 2)));
}

// Whether a value such as = sqrt(2 * Pi) has a call, which a compiler may not work out, but no variable.
bool calls_on_numbers(TokenView rest) {
  const TokenView value = rest.first(find_outside_brackets(rest, 0, ";"));
  bool calls = false;
  for (std::size_t at = 0; at < value.size(); ++at) {
    if (value[at].kind != Token::Kind::name) continue;
    const bool called = at + 1 < value.size() && value[at + 1].is("(");
    if (!called && !index_of({"std", "Pi", "Two_Pi", "M_PI"}, value[at].text)) return false;
    calls = calls || called;
  }
  return calls;
}

class DeclarationReader {
 public:
  explicit DeclarationReader(Tokens& code) : rest_(code) {
    for (std::size_t at = 1; at < code.size(); ++at) {
      if (code[at].kind != Token::Kind::name || code[at - 1].is(".")) continue;
      Uses& uses = uses_[code[at].text];
      const Token& before = code[at - 1];
      if (before.kind == Token::Kind::name && !before.is("return") && !before.is("else")) {
        ++uses.declarations;
      } else if (is_changed(code, at)) {
        uses.changed = true;
      }
    }
  }

  std::vector<CppFunction> read() {
    while (!rest_.empty()) rest_ = rest_.subspan(std::min(take_one(), rest_.size()));
    return std::move(functions_);
  }

 private:
  struct Uses {
    int declarations = 0;
    bool changed = false;
  };

  // Returns the number of tokens that it takes. It steps into namespaces and extern blocks.
  std::size_t take_one() {
    if (rest_[0].is("{") || rest_[0].is("}") || rest_[0].is(";")) return 1;
    if (rest_[0].is("extern") && rest_.size() > 1 && rest_[1].kind == Token::Kind::literal) {
      rest_[0].text = rest_[1].text = "";  // With C's linkage, a name could meet one of the C library's.
      if (rest_.size() > 2 && rest_[2].is("{")) rest_[1].text = "extern \"C++\"";
      return 2;
    }
    const std::size_t brace = find_outside_brackets(rest_, 0, "{;");
    if (brace == rest_.size()) rest_.back().fail("a ';' is missing after this");
    check_brackets(rest_.first(brace), "its declaration");
    if (rest_[0].is("namespace")) return brace;
    const bool is_definition = rest_[brace].is("{") && declares_function(rest_.first(brace));
    const std::span<Token> whole =
        rest_.first(std::min(find_outside_brackets(rest_, 0, is_definition ? "}" : ";") + 1, rest_.size()));
    fix_statics(whole.subspan(brace));
    if (is_definition) {
      add_function(whole, brace);
    } else if (index_of({"struct", "class", "union", "enum"}, whole[0].text) && rest_[brace].is("{")) {
      if (!whole[whole.size() - 2].is("}")) refuse(whole[whole.size() - 2]);
    } else if (!index_of({"typedef", "using", "template", "static_assert"}, whole[0].text) &&
               !(whole.size() == 3 && index_of({"struct", "class"}, whole[0].text))) {
      if (needs_fixing(whole)) whole[0].text = "const " + whole[0].text;
    }
    return whole.size();
  }

  // A number in the brackets makes it a variable, as in: real_t a(1.5);
  static bool declares_function(TokenView declaration) {
    const TokenView head = head_of(declaration);
    const TokenView rest = declaration.subspan(head.size());
    if (has_word(head, "operator") || (has_word(head, "template") && declaration.back().is(")"))) return true;
    return !head.empty() && rest.size() > 1 && rest[0].is("(") && rest[1].kind != Token::Kind::number &&
           !rest[1].is("-");
  }

  void add_function(std::span<Token> whole, std::size_t brace) {
    const std::size_t open = head_of(whole).size();
    const std::size_t close = find_outside_brackets(whole, open, ")");
    if (!whole[open].is("(") || close > brace) return;  // an operator
    functions_.push_back({whole[open - 1].text, whole, whole.subspan(open + 1, close - open - 1),
                          whole.subspan(brace + 1, whole.size() - brace - 2)});
  }

  // A static variable gets its value from whichever orbit comes first, unless that is fixed when compiling.
  void fix_statics(std::span<Token> block) {
    for (std::size_t at = 0; at < block.size(); ++at) {
      if (block[at].is("thread_local")) refuse(block[at]);
      if (!block[at].is("static")) continue;
      const TokenView declaration = block.subspan(at);
      const TokenView head = head_of(declaration);
      const bool varies = needs_fixing(declaration);
      if (!declares_function(declaration) && !has_word(head, "constexpr")) {
        const bool each_call = calls_on_numbers(declaration.subspan(head.size()));
        block[at].text = !each_call ? "static constexpr" : varies ? "const" : "";
      }
      at += head.size();
    }
  }

  // Whether it declares a variable that is not constant yet. The compiler finds the changes that this misses.
  bool needs_fixing(TokenView declaration) {
    const TokenView head = head_of(declaration);
    if (head.empty() || declares_function(declaration) || has_word(head, "const") ||
        has_word(head, "constexpr"))
      return false;
    const std::size_t value = find_outside_brackets(declaration, 0, "=({;");
    const Uses& uses = uses_[head.back().text];
    if (value == declaration.size() || declaration[value].is(";") || (uses.changed && uses.declarations == 1))
      refuse(head.back());
    return true;
  }

  [[noreturn]] static void refuse(const Token& name) {
    name.fail(
        fmt::format("'{}' would last from call to call, and be shared by orbits that run side by side; "
                    "declare it inside its "
                    "function and without static, or make it a constant or a state variable",
                    name.text));
  }

  std::span<Token> rest_;
  std::map<std::string, Uses> uses_;
  std::vector<CppFunction> functions_;
};

}  // namespace

std::vector<CppFunction> read_cpp_declarations(Tokens& code) { return DeclarationReader(code).read(); }

}  // namespace dynscan
