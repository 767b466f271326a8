// XPPAUT's first format. A command is known by its first letter. Names are declared first, and the formulas
// follow without them: those of the variables, then of the fixed quantities, then of the aux quantities.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "config/xpp/lists.hpp"

namespace dynscan::xpp {
namespace {

// Removes the first word of `text`, and returns it.
std::string take_word(std::string_view& text) {
  const std::size_t end = std::min(text.find_first_of(" ,"), text.size());
  std::string word(text.substr(0, end));
  text = trim(text.substr(std::min(end + 1, text.size())));
  return word;
}

// user f 2 arg1*arg2
std::string function_of(std::string_view rest, const Statement& statement) {
  const std::string name = take_word(rest);
  const std::string count = take_word(rest);
  if (count.size() != 1 || count[0] < '1' || count[0] > '9')
    statement.fail(
        "in the old style, write a function with its number of arguments, as in user f 2 arg1*arg2");
  Names arguments;
  for (char digit = '1'; digit <= count[0]; ++digit) arguments.push_back(std::string("arg") + digit);
  return fmt::format("{}({})={}", name, join(arguments, ","), rest);
}

class Rewriter {
 public:
  explicit Rewriter(Report& report) : report_(report) {}

  void rewrite(Statement& statement) {
    std::string_view rest = statement.text;
    const std::string word = lower_case(take_word(rest));
    const std::map<char, std::string_view> commands{{'p', "par"},    {'n', "number"}, {'w', "wiener"},
                                                    {'b', "bdry"},   {'g', "global"}, {'t', "table"},
                                                    {'c', "option"}, {'x', "set"},    {'m', "markov"}};
    const char letter = word.empty() ? ' ' : word[0];
    std::string text;
    if (letter == '@' || letter == '{') {
      text = statement.text;
    } else if (const auto command = commands.find(letter); command != commands.end()) {
      text = fmt::format("{} {}", command->second, rest);
    } else if (letter == 'v' || letter == 'f' || letter == 'a') {
      for (const Item& item : items_of(rest, statement, report_)) names_[letter].push_back(item.name);
      if (letter == 'v') text = fmt::format("init {}", rest);
    } else if (letter == 'u') {
      text = function_of(rest, statement);
    } else if (letter == 'k') {
      text = fmt::format("{}={}", take_word(rest), integral_mark);
    } else if (letter == 'o' || letter == 'i') {
      text = letter == 'o' ? rest : integral_mark;
      formulas_.push_back(&statement);
    } else if (letter != 'r') {
      report_.warn(statement,
                   fmt::format("'{}' is no command of the old style, so this line is left out", word));
    }
    statement.text = text;
  }

  void name_formulas(const Statement& head) {
    Names heads;
    for (const std::string& name : names_['v']) heads.push_back(name + "'");
    for (const std::string& name : names_['f']) heads.push_back(name);
    const std::size_t needed = heads.size();
    if (formulas_.size() < needed) {
      head.fail(fmt::format("a number here begins a model in the old style, which lacks the formula of {}",
                            heads[formulas_.size()]));
    }
    for (const std::string& name : names_['a']) heads.push_back("aux " + name);
    for (std::size_t i = 0; i < formulas_.size(); ++i) {
      const std::string left = i < heads.size() ? heads[i] : fmt::format("aux aux{}", i - needed + 1);
      formulas_[i]->text.insert(0, left + "=");
    }
  }

 private:
  Report& report_;
  std::map<char, Names> names_;  // by the letter of the command that declares them
  std::vector<Statement*> formulas_;
};

}  // namespace

void rewrite_old_style(Statements& statements, Report& report) {
  if (statements.size() < 2) return;
  Statement& head = statements[1];
  const std::string count = command_of(head.text);
  if (head.line != 1 || count.empty() || count.find_first_not_of("0123456789") != count.npos) return;
  head.text.clear();
  Rewriter rewriter(report);
  for (Statement& statement : statements) {
    if (!statement.text.empty()) report.attempt(statement, [&] { rewriter.rewrite(statement); });
  }
  report.throw_errors();
  rewriter.name_formulas(head);
}

}  // namespace dynscan::xpp
