// Lists of values, as in par a=1, b = 2 c.
#pragma once

#include "config/xpp/formula.hpp"

namespace dynscan::xpp {

struct Item {
  std::string name;
  std::string value;  // may be empty
};

// Words that no formula could use as names are left out, with a warning.
std::vector<Item> items_of(std::string_view list, const Statement& statement, Report& report);

// The number that a value begins with, if what follows is no operator, as in 5mV or 1;b=2. Else all of it.
std::string_view without_suffix(std::string_view value);

// The words of the form name=number in any text.
std::vector<Item> assignments_in(std::string_view text);

// XPPAUT reads the number that a value begins with, and skips the rest. Here a value that is a formula is
// kept whole. Either way, a warning says what is skipped.
Formula read_value(std::string_view text, const Statement& statement, Report& report);

}  // namespace dynscan::xpp
