#include "config/arrays/matrix_market.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cfloat>
#include <cmath>

#include "config/arrays/array.hpp"
#include "config/delimited.hpp"

namespace dynscan {
namespace {

// Indices are exact in single precision.
constexpr u64 longest_side = u64{1} << 24;

std::string in_lower_case(std::string_view word) {
  std::string lower(word);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
}

class MarketReader {
 public:
  explicit MarketReader(const std::shared_ptr<const Source>& file) : cells_(file), rest_(trim(file->text)) {}

  DataArray read() {
    read_banner();
    const RowCells size = next_line(sparse_ ? 3 : 2, "the line with the matrix's size");
    rows_ = whole_number(size[0], 1, longest_side, "the number of rows");
    columns_ = whole_number(size[1], 1, longest_side, "the number of columns");
    if (mirror_ != 0 && rows_ != columns_) cells_.fail(line_, "a symmetric matrix must be square");
    DataArray matrix =
        sparse_ ? read_entries(whole_number(size[2], 0, most_array_values, "the number of entries"))
                : read_all();
    if (skip_to_numbers()) cells_.fail(line_, "the file has more entries than its line of sizes says");
    if (!matrix.values.all_within(DBL_MAX)) cells_.fail(size[0], "entries at one place add up to infinity");
    return matrix;
  }

 private:
  void read_banner() {
    line_ = take_line(rest_).value_or(rest_);
    const RowCells words = split_cells(line_, ' ');
    if (words.size() != 5 || !is_matrix_market(line_))
      cells_.fail(line_, "the first line must be like %%MatrixMarket matrix coordinate real general");
    const auto choice = [&](std::size_t place, const Names& choices) {
      const std::string word = in_lower_case(words[place]);
      const auto found = index_of(choices, word);
      if (!found)
        cells_.fail(words[place], fmt::format("'{}' cannot be read; {}", word, suggest(word, choices)));
      return *found;
    };
    choice(1, {"matrix"});
    sparse_ = choice(2, {"coordinate", "array"}) == 0;
    has_values_ = choice(3, {"pattern", "real", "double", "integer", "unsigned-integer"}) != 0;
    mirror_ = static_cast<int>(choice(4, {"skew-symmetric", "general", "symmetric"})) - 1;
    if (!sparse_ && !has_values_) cells_.fail(words[3], "a pattern needs the format coordinate");
  }

  bool skip_to_numbers() {
    while (const auto line = take_line(rest_)) {
      const std::string_view content = trim(line->substr(0, line->find('%')));
      if (content.empty()) continue;
      line_ = content;
      return true;
    }
    return false;
  }

  RowCells next_line(std::size_t numbers, std::string_view what) {
    if (!skip_to_numbers()) cells_.fail(line_, fmt::format("the file is cut short: {} is missing", what));
    RowCells cells = split_cells(line_, ' ');
    if (cells.size() != numbers)
      cells_.fail(line_, fmt::format("{} needs {}, parted by blanks", what, counted(numbers, "number")));
    return cells;
  }

  u64 whole_number(std::string_view cell, u64 least, u64 most, std::string_view what) const {
    const double value = plain_number(cell).value_or(-1);
    if (value < static_cast<double>(least) || value > static_cast<double>(most) || value != std::floor(value))
      cells_.fail(cell, fmt::format("{} must be a whole number from {} to {}", what, least, grouped(most)));
    return static_cast<u64>(value);
  }

  double real_number(std::string_view cell) const {
    const auto value = plain_number(cell);
    if (!value) cells_.fail(cell, "an entry must be a finite number, with a decimal point if any");
    return *value;
  }

  DataArray read_entries(u64 count) {
    std::vector<MatrixEntry> entries;
    // A symmetric matrix lists one triangle. With both, an entry and its mirror image would count twice.
    bool below = false;
    bool above = false;
    for (u64 i = 0; i < count; ++i) {
      const RowCells cells = next_line(has_values_ ? 3 : 2, "an entry");
      const auto row = static_cast<std::uint32_t>(whole_number(cells[0], 1, rows_, "a row") - 1);
      const auto column = static_cast<std::uint32_t>(whole_number(cells[1], 1, columns_, "a column") - 1);
      const double value = has_values_ ? real_number(cells[2]) : 1;
      entries.push_back({row, column, value});
      if (mirror_ == 0 || row == column) continue;
      entries.push_back({column, row, mirror_ * value});
      (row > column ? below : above) = true;
      if (below && above)
        cells_.fail(line_,
                    "a symmetric matrix lists one triangle only; if it lists all entries, call it general");
    }
    return sparse_matrix(rows_, columns_, std::move(entries));
  }

  // Column by column, and of a symmetric matrix from the diagonal down.
  DataArray read_all() {
    if (rows_ * columns_ > most_array_values)
      cells_.fail(line_, fmt::format("a dense matrix may have {} values", grouped(most_array_values)));
    if ((rows_ - 1) * columns_ > rest_.size() + 1)
      cells_.fail(line_, "the file is cut short: it cannot hold a matrix of this size");
    std::vector<double> values(rows_ * columns_);
    for (u64 column = 0; column < columns_; ++column) {
      for (u64 row = mirror_ == 0 ? 0 : mirror_ > 0 ? column : column + 1; row < rows_; ++row) {
        const double value = values[row * columns_ + column] = real_number(next_line(1, "an entry")[0]);
        if (mirror_ != 0) values[column * columns_ + row] = mirror_ * value;
      }
    }
    return {.rows = rows_, .columns = columns_, .values = std::move(values)};
  }

  CellReader cells_;
  std::string_view rest_;
  std::string_view line_;  // the last that was read
  bool sparse_ = true;
  bool has_values_ = true;
  int mirror_ = 0;  // the factor between an entry and its mirror image; 0 if the file lists both
  u64 rows_ = 0;
  u64 columns_ = 0;
};

}  // namespace

bool is_matrix_market(std::string_view text) {
  constexpr std::string_view banner = "%%matrixmarket";
  return in_lower_case(trim(text).substr(0, banner.size())) == banner;
}

DataArray read_matrix_market(const std::shared_ptr<const Source>& file) { return MarketReader(file).read(); }

}  // namespace dynscan
