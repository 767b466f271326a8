#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "config/arrays/array.hpp"
#include "config/delimited.hpp"

namespace dynscan {
namespace {

constexpr auto nowhere = std::string_view::npos;

// Beside a separator, a row of # signs is a cell that was too narrow for its number. Elsewhere it is a
// comment.
std::string_view numbers_in(std::string_view line) {
  const std::size_t first = line.find('#');
  if (first == nowhere || !line.substr(first).starts_with("##")) return without_comment(line);
  const std::size_t end = std::min(line.find_first_not_of('#', first), line.size());
  const auto separates = [&](std::size_t at) {
    return at < line.size() && std::string_view(",;|").find(line[at]) != nowhere;
  };
  const bool tab_beside =
      line.substr(end).starts_with('\t') && line.find_first_not_of("\t#0123456789.,+-eE") == nowhere;
  return separates(first - 1) || separates(end) || tab_beside ? without_comment(line) : line.substr(0, first);
}

// An array has no header to show its separator, so each line must. The hard case is the comma, which parts
// the numbers of 0,5 and of 0, 5 but is a decimal one in 0,5<tab>1,5 and in 0,5 1,5.
char separator_in(std::string_view line) {
  std::string unquoted;
  bool quoted = false;
  for (const char c : line) {
    if (c == '"') quoted = !quoted;
    unquoted += quoted ? '"' : c;
  }
  const auto has = [&](char c) { return unquoted.find(c) != nowhere; };
  if (has(';')) return ';';
  if (has('|')) return '|';
  if (!has(',')) return has('\t') ? '\t' : ' ';
  for (const char blank : {'\t', ' '}) {
    if (trim(unquoted).find(blank) == nowhere) continue;
    const RowCells cells = split_cells(line, blank);
    const auto could_be_number = [&](std::string_view cell) {
      const std::size_t comma = cell.find(',');
      // Spaces are weaker evidence than tabs: 1,2 3 may be three numbers.
      if (comma == nowhere) return blank == '\t';
      return comma != 0 && comma + 1 != cell.size();
    };
    if (std::all_of(cells.begin(), cells.end(), could_be_number)) return blank;
  }
  return ',';
}

// A part of a title or a column's name, and nothing that stands for a value.
bool is_word(std::string_view cell) {
  if (cell.empty()) return false;
  const auto first = static_cast<unsigned char>(cell[0]);
  constexpr unsigned char first_accented =
      0xc3;  // In UTF-8, letters beyond ASCII begin with this byte or a later one.
  if ((std::isalpha(first) == 0 && first < first_accented) || cell.starts_with("−") || is_no_number(cell))
    return false;
  // Constant expressions begin with pi or with a call.
  const std::size_t end = std::min(cell.find_first_of(" */+-^("), cell.size());
  return !index_of({"pi", "π"}, cell.substr(0, end)) && !cell.substr(end).starts_with('(');
}

bool is_heading(const RowCells& cells, char separator) {
  const auto words = static_cast<std::size_t>(std::count_if(cells.begin(), cells.end(), is_word));
  // A title may have a number among its words, but a row with one bad cell must not pass for a title.
  if (separator == ' ') return is_word(cells[0]) && 2 * words > cells.size();
  return words + static_cast<std::size_t>(std::count(cells.begin(), cells.end(), "")) == cells.size();
}

class ArrayReader {
 public:
  ArrayReader(const std::shared_ptr<const Source>& file, u64 most_values)
      : file_(*file), cells_(file), most_values_(most_values) {}

  Array read() {
    std::string_view rest = file_.text;
    while (const auto whole_line = take_line(rest)) {
      const std::string_view line = numbers_in(*whole_line);
      if (line.find_first_not_of(",;| \t") == nowhere) continue;
      char separator = separator_in(line);
      if (semicolons_ && separator == ',') separator = ';';
      const RowCells cells = split_cells(line, separator);
      if (cells.empty() || (array_.values.empty() && is_heading(cells, separator))) continue;
      read_row(line, separator == '\t' ? without_indent(cells) : cells, separator);
    }
    if (array_.values.empty())
      throw InputError(file_.name + " holds no numbers; put a row of the array on each line");
    cells_.finish();
    return std::move(array_);
  }

 private:
  [[noreturn]] void refuse(std::string_view cell) const {
    cells_.fail(cell, "each cell of an array must be a finite number, " +
                          (cell.empty() ? "but this one is empty" : fmt::format("not '{}'", cell)));
  }

  // Leading tabs that all rows have are an indent. Any other empty cell is a missing value, and those after
  // it must not move into its place.
  RowCells without_indent(const RowCells& cells) {
    const auto filled = [](std::string_view cell) { return !cell.empty(); };
    const RowCells indent(cells.begin(), std::find_if(cells.begin(), cells.end(), filled));
    if (!indent_) indent_ = indent;
    if (indent.size() < indent_->size()) refuse(indent_->back());
    RowCells numbers;
    for (std::size_t i = indent_->size(); i < cells.size(); ++i) {
      if (cells[i].empty()) refuse(cells[i]);
      // Spaces may part further numbers, unless they are those of an expression.
      RowCells parts = split_cells(cells[i], ' ');
      if (!std::all_of(parts.begin(), parts.end(), plain_number)) parts = {cells[i]};
      numbers.insert(numbers.end(), parts.begin(), parts.end());
    }
    return numbers;
  }

  void read_row(std::string_view line, const RowCells& cells, char separator) {
    static const std::string what = "a cell of the array";
    semicolons_ = semicolons_ || separator == ';';
    if (cells.size() > most_values_ - array_.values.size())
      cells_.fail(line, most_values_ == most_array_values
                            ? fmt::format("an array may have {} values", grouped(most_values_))
                            : "the array has more values than the field has sites");
    for (const std::string_view cell : cells) {
      if (!plain_number(cell) && (is_no_number(cell) || is_error_value(cell) || is_word(cell))) refuse(cell);
      array_.values.push_back(cells_.read(cell, what, separator == ';'));
    }
    if (array_.shape[0]++ == 0) array_.shape[1] = cells.size();
    if (cells.size() != array_.shape[1])
      cells_.fail(line, fmt::format("this row has {}, but the first has {}", counted(cells.size(), "value"),
                                    array_.shape[1]));
  }

  const Source& file_;
  CellReader cells_;
  u64 most_values_;
  Array array_{{0, 0}, {}};
  bool semicolons_ = false;         // a row had them, so every comma is a decimal one
  std::optional<RowCells> indent_;  // the empty cells that begin the first row with tabs
};

}  // namespace

Array read_text_array(const std::shared_ptr<const Source>& file, u64 most_values) {
  return ArrayReader(file, most_values).read();
}

}  // namespace dynscan
