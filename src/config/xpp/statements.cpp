#include "config/xpp/statements.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <utility>

#include "base/bytes.hpp"
#include "config/text_file.hpp"

namespace dynscan::xpp {
namespace {

constexpr int deepest_include = 20;
constexpr std::size_t npos = std::string::npos;
constexpr std::string_view include_word = "#include ";

// Text pasted from a paper, or typed in a word processor, has these in place of ASCII.
std::string plain(std::string_view line) {
  constexpr std::array<std::pair<std::string_view, char>, 6> stand_ins{
      {{"\t", ' '}, {"\u00a0", ' '}, {"−", '-'}, {"–", '-'}, {"’", '\''}, {"′", '\''}}};
  std::string text;
  while (!line.empty()) {
    const auto* found = std::find_if(stand_ins.begin(), stand_ins.end(),
                                     [&](const auto& each) { return line.starts_with(each.first); });
    text += found != stand_ins.end() ? found->second : line[0];
    line.remove_prefix(found != stand_ins.end() ? found->first.size() : 1);
  }
  return std::string(trim(text));
}

// Where int{...} or int[0.5]{...} begins.
std::size_t find_integral(const std::string& text) {
  const std::string lower = lower_case(text);
  for (std::size_t at = 0; (at = lower.find("int", at)) != npos; ++at) {
    std::size_t next = at + 3;
    if (lower[next] == '[') {
      next = lower.find_first_not_of("0123456789. ", next + 1);
      if (next == npos || lower[next++] != ']') continue;
    }
    if (lower[next] == '{' && (at == 0 || name_length(std::string{'_', lower[at - 1]}) == 1)) return at;
  }
  return npos;
}

// The lines of one file.
struct Lines {
  std::shared_ptr<const Source> source;
  std::size_t at = 0;
  std::size_t count = 0;

  bool at_end() const { return at >= source->text.size(); }

  Statement next() {
    const std::string_view rest = std::string_view(source->text).substr(at);
    const std::string_view line = rest.substr(0, rest.find('\n'));
    Statement statement{.text = plain(line), .where = {source, at, line.size()}, .line = ++count};
    at += line.size() + 1;
    return statement;
  }
};

class LineReader {
 public:
  explicit LineReader(Report& report) : report_(report) {}

  Statements read(const std::shared_ptr<const Source>& source) {
    folder_ = Path(source->name).parent_path();
    bytes_ = source->text.size();
    read_file({source}, 0);
    statements_.emplace_back().comments = comments_;
    return std::move(statements_);
  }

 private:
  // To XPPAUT, a % line without a range is an unknown command or defines a name that nothing uses, so people
  // write comments that way. Inside a block, it is the block's end.
  bool is_comment(std::string_view line) const {
    if (line.starts_with('%')) return !in_block_ && !has_range(line);
    return line.starts_with('"') || (line.starts_with('#') && !line.starts_with(include_word));
  }

  // XPPAUT drops the rest of a line from its first backslash on, and appends the next line. It does so in
  // comments too, except on the model's first line.
  Statement next_joined(Lines& lines, bool included) {
    Statement statement = lines.next();
    const bool comment = is_comment(statement.text);
    if (comment && statement.line == 1 && !included) return statement;
    for (std::string &text = statement.text, last = text; !lines.at_end();) {
      const std::size_t backslash = last.find('\\');
      if (backslash == npos || (!comment && last.find('#') < backslash && !last.ends_with('\\'))) break;
      text.resize(text.size() - (comment ? 0 : last.size() - backslash));
      const Statement more = lines.next();
      if (comment && !more.text.empty() && !is_comment(more.text))
        report_.warn(more,
                     "as in XPPAUT, this line is part of a comment, because the one above has a backslash");
      text += last = more.text;
    }
    return statement;
  }

  // Takes off a comment, and the semicolon with which other languages end a statement.
  void strip_end(Statement& statement) {
    std::string& text = statement.text;
    if (const std::size_t integral = find_integral(text); integral != npos)
      text = text.substr(0, integral).append(integral_mark);
    // In a formula, % is more likely meant as an operator, and in a table it marks one.
    const bool is_list = text.starts_with('@') || command_of(text).find_first_of("pni") == 0;
    if (const std::size_t remark = text.find_first_of(is_list ? "#%" : "#", 1); remark != npos) {
      comments_.push_back(statement.remark = text.substr(remark + 1));
      if (text.starts_with('@') && comments_.back().find('=') != npos) {
        report_.warn(statement, fmt::format("the options after '{}' are left out, although XPPAUT reads them",
                                            text[remark]));
      }
      text.resize(remark);
    }
    text.resize(text.find_last_not_of(' ') + 1);
    // There XPPAUT minds the semicolon, and the reader of initial values warns of it.
    if (text.find("(0)") > text.find('=')) text.resize(text.find_last_not_of("; ") + 1);
  }

  void read_file(Lines lines, int depth) {
    while (!lines.at_end()) {
      Statement statement = next_joined(lines, depth > 0);
      if (depth > 0 && statement.text.starts_with("#done")) return;
      if (statement.text.empty()) continue;
      if (is_comment(statement.text)) {
        comments_.push_back(statement.text.substr(1));
        continue;
      }
      if (statements_.empty()) statements_.emplace_back().comments = std::exchange(comments_, {});
      if (statement.text.starts_with(include_word)) {
        include(statement, depth + 1);
        continue;
      }
      if (statement.text.starts_with('%')) {
        in_block_ = has_range(statement.text);
      } else {
        strip_end(statement);
      }
      if (const std::string command = command_of(statement.text); command.starts_with('d')) {
        if (!std::string_view("done").starts_with(lower_case(statement.text)))
          report_.warn(statement, "the model ends here: XPPAUT takes a command that begins with d for done");
        return;
      }
      statement.comments = std::exchange(comments_, {});
      statements_.push_back(std::move(statement));
    }
  }

  // XPPAUT looks in the current folder, which is the model's as a rule.
  void include(const Statement& statement, int depth) {
    const Path path = folder_ / trim(std::string_view(statement.text).substr(include_word.size()));
    if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored))
      return report_.warn(statement, "there is no file " + path.string() + "; as in XPPAUT, it is left out");
    if (depth > deepest_include)
      statement.fail(fmt::format("includes may be {} deep; does a file include itself?", deepest_include));
    const auto source = decode_text(path.string(), read_input(path, largest_file, statement.where));
    if ((bytes_ += source->text.size()) > largest_file)
      statement.fail("the model is too large; with what it includes it may have " +
                     readable_bytes(largest_file));
    read_file({source}, depth);
  }

  Report& report_;
  Path folder_;
  std::size_t bytes_ = 0;
  bool in_block_ = false;
  Names comments_;  // waiting for their statement
  Statements statements_;
};

}  // namespace

Statements read_lines(const std::shared_ptr<const Source>& source, Report& report) {
  return LineReader(report).read(source);
}

std::string command_of(std::string_view text) {
  if (text.find_first_of("@%") == 0) return "";
  const std::size_t end = std::min(text.find(' '), text.size());
  const std::string_view word = text.substr(0, end);
  // XPPAUT takes no space before the ' or the bracket of a definition, but the meaning is plain.
  const bool spaced_definition =
      text.find('=') != npos &&
      (trim(text.substr(end)).find_first_of("='/(") == 0 || word == "!" || word.find('[') != npos);
  const bool prose = name_length(word) == 0 && word.find('=') == npos && word.find_first_of("!0") != 0;
  return !prose && (spaced_definition || word.find_first_of("=/'(") != npos) ? "" : lower_case(word);
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

std::size_t name_length(std::string_view text) {
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  const auto in_name = [&](char c) {
    return is_digit(c) || c == '_' || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
  };
  if (text.empty() || is_digit(text[0])) return 0;
  return static_cast<std::size_t>(std::find_if_not(text.begin(), text.end(), in_name) - text.begin());
}

}  // namespace dynscan::xpp
