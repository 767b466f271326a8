// A table of scan points: a header of names, then rows of numbers.
#pragma once

#include "base/error.hpp"
#include "base/text.hpp"

namespace dynscan {

struct Table {
  Names columns;
  std::vector<double> values;  // row by row
};

// `known` are the names that a column may have.
Table parse_table(const std::shared_ptr<const Source>& source, const Names& known);

// The message for a column with another name.
std::string unknown_column(std::string_view name, const Names& known);

}  // namespace dynscan
