// Numbers in rows and columns of text, as editors, spreadsheets and NumPy save them. Tables of points and the
// arrays of fields are both read with this; docs/reference/tables.md has the rules.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "base/error.hpp"

namespace dynscan {

// Each is a part of the file's text, so that a message can point at it.
using RowCells = std::vector<std::string_view>;

// A finite number, with a decimal point and nothing around it.
std::optional<double> plain_number(std::string_view text);

// Takes the next line off `rest`; nothing at its end.
std::optional<std::string_view> take_line(std::string_view& rest);

// Spreadsheets write #N/A, #DIV/0! or a row of # signs where they have no number.
bool is_error_value(std::string_view cell);
// NaN, NA, inf and the like, with which other programs mark a gap.
bool is_no_number(std::string_view cell);
// The line up to a # that begins no error value. Nothing is left of the ``` lines around pasted text.
std::string_view without_comment(std::string_view line);

// Cells lose their quotes and the blanks around them, and empty ones at the end are dropped. A space as the
// separator stands for any run of blanks.
RowCells split_cells(std::string_view line, char separator);

// Turns the cells of one file into numbers. A comma as in 1,500 may mark decimals or thousands, and only the
// file's other numbers can tell which.
class CellReader {
 public:
  explicit CellReader(std::shared_ptr<const Source> source) : source_(std::move(source)) {}

  // A number or a constant expression. `what` is the cell's name in messages, as in "the value of a".
  double read(std::string_view cell, const std::string& what, bool comma_is_decimal = false);
  // Call it after the last cell. It refuses commas whose meaning is still open.
  void finish() const;

  [[noreturn]] void fail(std::string_view at, const std::string& message) const;

 private:
  Span span_of(std::string_view part) const;
  void note_comma(std::string_view cell);

  std::shared_ptr<const Source> source_;
  std::optional<std::string_view> first_comma_;  // the first cell with a comma that could mean either
  bool seen_decimal_comma_ = false;              // one that cannot mark thousands
  bool seen_decimal_point_ = false;
};

}  // namespace dynscan
