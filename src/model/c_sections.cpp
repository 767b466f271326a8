#include "model/c_sections.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <set>

#include "base/text.hpp"

namespace dynscan {
namespace {

class Splitter {
 public:
  CSections split(TokenView file) {
    while (!file.empty()) {
      if (file[0].is("#") && file[0].starts_line) {
        file = file.subspan(directive(first_line(file)));
        continue;
      }
      if (file[0].is("#")) file[0].fail("a directive must begin its line; comments begin with //");
      if (!open_->empty() && is_type_word(open_->back().text)) declared_.insert(file[0].text);
      open_->push_back(file[0]);
      file = file.subspan(1);
    }
    for (Tokens& macro : sections_.macros) substitute(macro);
    substitute(sections_.helpers);
    for (auto* section : {&sections_.vardef, &sections_.program, &sections_.symbol}) {
      if (*section) substitute(**section);
    }
    return std::move(sections_);
  }

 private:
  // Returns the number of tokens that it takes.
  std::size_t directive(TokenView line) {
    const Names known{"vardef", "program", "symbol", "define", "include", "pragma"};
    if (line.size() < 2) line[0].fail("a directive's name is missing; comments begin with //");
    const auto kind = index_of(known, line[1].text);
    if (!kind)
      line[1].fail(fmt::format("#{} is not supported; {}", line[1].text, suggest(line[1].text, known)));
    if (*kind < 3) {
      auto& section = *kind == 0 ? sections_.vardef : *kind == 1 ? sections_.program : sections_.symbol;
      if (section) line[1].fail(fmt::format("#{} is given twice; join the two", line[1].text));
      open_ = &section.emplace();
      return 2;
    }
    if (line[1].is("define")) define(line);
    const Names built_in{"<math.h>", "<float.h>", "<limits.h>", "<stdint.h>", "<stdbool.h>", "<stdlib.h>"};
    if (line[1].is("include") && !index_of(built_in, trim(spell(line.subspan(2), false))))
      line[1].fail(
          "a system file must stand alone, as the output stores it; paste the code in above #program");
    return line.size();
  }

  void define(TokenView line) {
    if (line.size() < 3 || line[2].kind != Token::Kind::name)
      line[1].fail("#define needs a name, as in #define X state0");
    if (!defined_.insert(line[2].text).second)
      line[2].fail(fmt::format("'{}' is defined twice; remove one", line[2].text));
    check_brackets(line, "its definition");
    if (line.size() == 4 && line[3].kind != Token::Kind::sign) {
      replacements_[line[2].text] = line[3];
    } else {
      sections_.macros.emplace_back(line.begin() + 2, line.end());
    }
  }

  // AnTGPU replaces once. That is kept wherever it gives a name that exists; elsewhere a chain is followed.
  void substitute(Tokens& tokens) const {
    constexpr int longest_chain = 64;
    for (Token& token : tokens) {
      for (int link = 0; replacements_.contains(token.text); ++link) {
        if (link == longest_chain) token.fail("the definitions of this name run in a circle");
        const bool names_a_variable = declared_.contains(token.text);
        const Token& replacement = replacements_.at(token.text);
        token.kind = replacement.kind;
        token.text = replacement.text;
        if (names_a_variable || numbered(token.text, "state") || numbered(token.text, "nstate") ||
            numbered(token.text, "param")) {
          break;
        }
      }
    }
  }

  CSections sections_;
  Tokens* open_ = &sections_.helpers;
  std::map<std::string, Token> replacements_;
  std::set<std::string> defined_;
  std::set<std::string> declared_;
};

}  // namespace

CSections split_c_sections(const Tokens& file) { return Splitter().split(file); }

std::optional<std::size_t> numbered(std::string_view name, std::string_view stem) {
  if (!name.starts_with(stem)) return std::nullopt;
  std::size_t number = 0;
  const auto [end, error] = std::from_chars(name.data() + stem.size(), name.data() + name.size(), number);
  if (error != std::errc{} || end != name.data() + name.size()) return std::nullopt;
  return number;
}

}  // namespace dynscan
