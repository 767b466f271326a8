#include "config/table.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "config/delimited.hpp"

namespace dynscan {
namespace {

// With one column there is no separator, and a comma can only be a decimal one.
char separator_of(std::string_view header) {
  for (const char candidate : {'\t', ';', ',', '|'}) {
    if (header.find(candidate) != std::string_view::npos) return candidate;
  }
  return ' ';
}

bool is_comment(std::string_view line) {
  return trim(line).starts_with('#') && trim(without_comment(line)).empty();
}

class TableReader {
 public:
  TableReader(const std::shared_ptr<const Source>& source, const Names& known)
      : name_(source->name), cells_(source), known_(known), rest_(source->text) {}

  Table read() {
    find_header();
    while (const auto line = take_line(rest_)) {
      const RowCells cells = split_cells(without_comment(*line), separator_);
      if (!cells.empty()) read_row(*line, cells);
    }
    if (table_.values.empty())
      throw InputError(name_ + " has no points; put one on each line below the header");
    cells_.finish();
    return std::move(table_);
  }

 private:
  // The header is the last line with words before the first that begins with a number. NumPy writes it
  // as a comment.
  void find_header() {
    std::optional<std::string_view> header;
    bool header_fits = false;
    std::string_view data = rest_;
    while (const auto line = take_line(rest_)) {
      const bool comment = is_comment(*line);
      std::string_view words = comment ? *line : without_comment(*line);
      words.remove_prefix(std::min(words.find_first_not_of(" #"), words.size()));
      const RowCells cells = split_cells(words, separator_of(trim(words)));
      if (cells.empty()) continue;
      if (header_fits && !comment) break;
      const bool fits =
          std::all_of(cells.begin(), cells.end(), [&](auto cell) { return index_of(known_, cell); });
      const auto numeric = [](std::string_view cell) { return plain_number(cell).has_value(); };
      if (!comment && (header ? numeric(cells[0]) : std::all_of(cells.begin(), cells.end(), numeric))) break;
      if (header_fits || (comment && header && !fits)) continue;
      header = words;
      header_fits = fits;
      data = rest_;
    }
    if (!header) {
      cells_.fail(data.substr(0, 0),
                  "the table has no header; name its columns on the first line, from: " + join(known_));
    }
    rest_ = data;
    separator_ = separator_of(trim(*header));
    for (const std::string_view cell : split_cells(*header, separator_)) {
      if (!index_of(known_, cell)) cells_.fail(cell, unknown_column(cell, known_));
      if (index_of(table_.columns, cell))
        cells_.fail(cell, fmt::format("the column '{}' is given twice; remove one", cell));
      table_.columns.emplace_back(cell);
      cell_names_.push_back("the value of " + std::string(cell));
    }
  }

  void read_row(std::string_view line, const RowCells& cells) {
    if (cells.size() != table_.columns.size()) {
      cells_.fail(line, fmt::format("this row has {}, but the header names {}; give each column one number",
                                    counted(cells.size(), "value"), table_.columns.size()));
    }
    for (std::size_t i = 0; i < cells.size(); ++i)
      table_.values.push_back(cells_.read(cells[i], cell_names_[i]));
  }

  std::string name_;
  CellReader cells_;
  const Names& known_;
  std::string_view rest_;
  char separator_ = ',';
  Table table_;
  Names cell_names_;  // what messages call the cells of each column
};

}  // namespace

std::string unknown_column(std::string_view name, const Names& known) {
  return fmt::format("the column '{}' is neither a parameter nor a variable; {}", name, suggest(name, known));
}

Table parse_table(const std::shared_ptr<const Source>& source, const Names& known) {
  return TableReader(source, known).read();
}

}  // namespace dynscan
