#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "config/xpp/formula.hpp"

namespace dynscan::xpp {
namespace {

constexpr std::size_t most_statements = 100'000;
constexpr std::size_t most_expanded_bytes = 16'000'000;
constexpr std::size_t npos = std::string::npos;

struct IndexRange {
  int first = 0;
  int last = 0;
};

// What stands between the brackets of [first..last]; empty if there is no such range.
std::string_view range_in(std::string_view text) {
  const std::size_t dots = text.find("..", text.find('['));
  const std::size_t open = text.rfind('[', dots);
  const std::size_t close = text.find(']', open);
  if (dots == npos || close == npos || close < dots) return {};
  return text.substr(open + 1, close - open - 1);
}

// Finds [first..last], and leaves [j] in its place. XPPAUT does not mind more dots.
std::optional<IndexRange> take_range(Statement& statement) {
  const std::string_view inside = range_in(statement.text);
  if (inside.empty()) return std::nullopt;
  const auto bound = [&](std::string_view digits) {
    digits = trim(digits);
    int value = 0;
    const auto [stop, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
    if (error != std::errc{} ||
        std::any_of(stop, digits.data() + digits.size(), [](char c) { return c != '.'; }))
      statement.fail("the ends of an array's range must be whole numbers, as in x[1..10]");
    return value;
  };
  const std::size_t dots = inside.find("..");
  const IndexRange range{bound(inside.substr(0, dots)),
                         bound(inside.substr(std::min(inside.find_first_not_of('.', dots), inside.size())))};
  statement.text.replace(static_cast<std::size_t>(inside.data() - statement.text.data()), inside.size(), 1,
                         'j');
  return range;
}

// As in XPPAUT, an index becomes digits before the statement is read: x[j+1] is the name x3.
std::string with_indices(const Statement& statement, int j) {
  const std::string& text = statement.text;
  std::string filled;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t open = text.find('[', at);
    filled += text.substr(at, open - at);
    if (open == npos) break;
    const std::size_t close = text.find(']', open);
    if (close == npos) statement.fail("missing ']'");
    const auto value = value_of(
        parse_formula(text.substr(open + 1, close - open - 1), statement),
        [&](const std::string& name) { return name == "j" ? std::optional<double>(j) : std::nullopt; });
    if (!value || *value != std::floor(*value))
      statement.fail("an index must be a whole number, made of j and numbers as in x[j+1]");
    filled += fmt::format("{:.0f}", *value + 0.0);
    at = close + 1;
  }
  return filled;
}

class Expander {
 public:
  Expander(const Statements& lines, Report& report) : lines_(lines), report_(report) {}

  Statements expand() {
    while (at_ < lines_.size()) {
      const Statement& line = lines_[at_++];
      if (line.text.empty()) {
        statements_.push_back(line);
        continue;
      }
      report_.attempt(line, [&] { add(line); });
      if (too_large()) {
        line.fail(
            fmt::format("the model is too large; with arrays written out it may have {} statements and {}",
                        grouped(most_statements), readable_bytes(most_expanded_bytes)));
      }
    }
    return std::move(statements_);
  }

 private:
  bool too_large() const { return statements_.size() > most_statements || bytes_ > most_expanded_bytes; }

  void add(Statement statement) {
    if (statement.text.starts_with('%')) return add_block(statement);
    // The brackets of a stray line of prose, such as a citation, are no indices.
    const std::string command = command_of(statement.text);
    if (!command.empty() && command.find_first_of("pnigwvamst") != 0) return statements_.push_back(statement);
    const std::optional<IndexRange> range = take_range(statement);
    statement.ranged = range.has_value();
    if (!range && lower_case(statement.text).find("[j") != npos)
      statement.fail("the index j has no range here; give one, as in x[1..10]'=-x[j]");
    add_elements({statement}, range.value_or(IndexRange{}));
  }

  void add_block(Statement head) {
    Statements block;
    for (; at_ < lines_.size() && !lines_[at_].text.starts_with('%'); ++at_) block.push_back(lines_[at_]);
    if (at_ == lines_.size()) head.fail("this block has no end; close it with a line that holds only '%'");
    const Statement& end = lines_[at_++];
    if (has_range(end.text)) end.fail("blocks cannot be nested; close the first");
    const std::optional<IndexRange> range = take_range(head);
    if (block.empty() || !range) return;
    block[0].comments.insert(block[0].comments.begin(), head.comments.begin(), head.comments.end());
    add_elements(std::move(block), *range);
    statements_.emplace_back().comments = end.comments;
  }

  void add_elements(Statements block, IndexRange range) {
    for (int j = range.first;; j += range.first < range.last ? 1 : -1) {
      for (Statement& pattern : block) {
        bytes_ += pattern.text.size();
        if (too_large()) return;
        Statement element = pattern;
        element.text = with_indices(pattern, j);
        statements_.push_back(std::move(element));
        pattern.comments.clear();
        pattern.repeat = true;
      }
      if (j == range.last) return;
    }
  }

  const Statements& lines_;
  Report& report_;
  std::size_t at_ = 0;
  std::size_t bytes_ = 0;
  Statements statements_;
};

}  // namespace

bool has_range(std::string_view text) { return !range_in(text).empty(); }

Statements expand_arrays(const Statements& statements, Report& report) {
  return Expander(statements, report).expand();
}

}  // namespace dynscan::xpp
