#include "config/delimited.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>

#include "base/text.hpp"
#include "model/scope.hpp"

namespace dynscan {
namespace {

// Also takes off the no-break spaces that pasted text brings along.
std::string_view bare(std::string_view cell) {
  constexpr std::string_view no_break = "\u00a0";
  while (true) {
    cell = trim(cell);
    if (cell.starts_with(no_break)) {
      cell.remove_prefix(no_break.size());
    } else if (cell.ends_with(no_break)) {
      cell.remove_suffix(no_break.size());
    } else if (cell.size() >= 2 && cell.front() == '"' && cell.back() == '"') {
      cell = cell.substr(1, cell.size() - 2);
    } else {
      return cell;
    }
  }
}

// A spreadsheet's date would pass for a difference or a quotient.
bool looks_like_date(std::string_view cell) {
  return cell.find_first_not_of("0123456789-/") == std::string_view::npos &&
         std::count_if(cell.begin() + 1, cell.end(), [](char c) { return c == '-' || c == '/'; }) > 1;
}

// As in 1 234,5, where the space may be a no-break one.
bool has_spaced_thousands(std::string_view cell) {
  constexpr std::string_view digits = "0123456789";
  const std::size_t first = cell.starts_with('-') ? 1 : 0;
  const std::size_t end = cell.find_first_not_of(digits, first);
  if (end == first || end == std::string_view::npos) return false;
  const std::size_t next = cell.find_first_not_of(" \u00a0\u202f", end);
  return next != end && next != std::string_view::npos && digits.find(cell[next]) != std::string_view::npos;
}

}  // namespace

std::optional<double> plain_number(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size() || !std::isfinite(value)) return std::nullopt;
  return value;
}

std::optional<std::string_view> take_line(std::string_view& rest) {
  if (rest.empty()) return std::nullopt;
  const std::string_view line = rest.substr(0, rest.find('\n'));
  rest.remove_prefix(std::min(line.size() + 1, rest.size()));
  return line;
}

bool is_error_value(std::string_view cell) {
  if (!cell.starts_with('#') || cell.size() <= 2) return false;
  if (cell.find_first_not_of('#') == std::string_view::npos) return true;
  // Their names are in capitals, in the user's language.
  const bool named = (cell[1] >= 'A' && cell[1] <= 'Z') || static_cast<unsigned char>(cell[1]) >= 0x80;
  return named && cell.find_first_of(" abcdefghijklmnopqrstuvwxyz") == std::string_view::npos;
}

bool is_no_number(std::string_view cell) {
  std::string lower(cell.substr(cell.starts_with('-') || cell.starts_with('+') ? 1 : 0));
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return index_of(
             {"", "nan", "na", "n/a", "inf", "infinity", "∞", "null", "none", "missing", "true", "false"},
             lower)
      .has_value();
}

std::string_view without_comment(std::string_view line) {
  if (line.starts_with("```")) return line.substr(0, 0);
  const std::size_t hash = line.find('#');
  if (hash == std::string_view::npos) return line;
  const std::string_view rest = line.substr(hash);
  return is_error_value(rest.substr(0, rest.find_first_of(",;|\t \""))) ? line : line.substr(0, hash);
}

RowCells split_cells(std::string_view line, char separator) {
  RowCells cells;
  bool quoted = false;
  std::size_t begin = 0;
  for (std::size_t i = 0; i <= line.size(); ++i) {
    if (i < line.size() && line[i] == '"') quoted = !quoted;
    if (i < line.size() && (quoted || (line[i] != separator && (separator != ' ' || line[i] != '\t'))))
      continue;
    const std::string_view cell = bare(line.substr(begin, i - begin));
    if (!cell.empty() || separator != ' ') cells.push_back(cell.empty() ? line.substr(begin, 0) : cell);
    begin = i + 1;
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

double CellReader::read(std::string_view cell, const std::string& what, bool comma_is_decimal) {
  if (cell.find('.') != std::string_view::npos) seen_decimal_point_ = true;
  if (const auto value = plain_number(cell)) return *value;
  if (cell.empty()) fail(cell, what + " is missing; give each column one number");
  if (is_error_value(cell)) fail(cell, what + " is a spreadsheet's error; write a number");
  if (cell.starts_with('(') && cell.find_first_not_of("()0123456789., ") == std::string_view::npos)
    fail(cell,
         fmt::format("the brackets around {} could mean a minus; write it with or without a sign", what));
  if (looks_like_date(cell)) fail(cell, what + " looks like a date; write a number");
  if (is_no_number(cell)) fail(cell, fmt::format("{} is '{}'; write a finite number", what, cell));
  if (cell.ends_with('-') && plain_number(cell.substr(0, cell.size() - 1)))
    fail(cell, what + " has its minus at the end; put it in front");
  if (has_spaced_thousands(cell)) fail(cell, what + " has thousands separators; write it without them");
  Text text{std::string(cell), span_of(cell)};
  const std::size_t comma = cell.find(',');
  if (comma != std::string_view::npos && cell.find('(') == std::string_view::npos) {
    if (cell.find('.') != std::string_view::npos || cell.rfind(',') != comma)
      fail(cell, what + " has thousands separators; write it without them");
    if (!comma_is_decimal) note_comma(cell);
    text.value[comma] = '.';
    if (const auto value = plain_number(text.value)) return *value;
  }
  return constant_value(text, what);
}

void CellReader::note_comma(std::string_view cell) {
  if (!first_comma_) first_comma_ = cell;
  const std::string_view digits = cell.substr(cell.find_first_of("0123456789,"));
  const bool like_thousands =
      cell.size() - cell.find(',') == 4 && digits.size() <= 7 && !digits.starts_with('0');
  seen_decimal_comma_ = seen_decimal_comma_ || !like_thousands;
}

void CellReader::finish() const {
  if (!first_comma_ || (seen_decimal_comma_ && !seen_decimal_point_)) return;
  fail(*first_comma_,
       fmt::format("the comma in '{}' could mark decimals or thousands; write all numbers with a "
                   "decimal point and no thousands separator",
                   *first_comma_));
}

Span CellReader::span_of(std::string_view part) const {
  return {source_, static_cast<std::size_t>(part.data() - source_->text.data()), part.size()};
}

void CellReader::fail(std::string_view at, const std::string& message) const {
  throw InputError(span_of(at), message);
}

}  // namespace dynscan
