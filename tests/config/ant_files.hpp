// What the tests of AnT's files share.
#pragma once

#include <sstream>

#include "support/fixture.hpp"

namespace dynscan::test {

inline Names setting_each(const Names& assignments) {
  Names arguments;
  for (const std::string& assignment : assignments) arguments = arguments + Names{"--set", assignment};
  return arguments;
}

// The numbers in a text file, without its comments. A word counts as 0.
inline std::vector<Values> rows_of(const std::string& text) {
  std::vector<Values> rows;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    if (line.empty() || line[0] == '#') continue;
    std::istringstream cells(line);
    rows.emplace_back();
    for (std::string cell; cells >> cell;) rows.back().push_back(std::strtod(cell.c_str(), nullptr));
  }
  return rows;
}

inline std::string with_change(std::string text, const std::string& old, const std::string& replacement) {
  return text.replace(text.find(old), old.size(), replacement);
}

// A system file whose function has these statements, and `above` before it.
inline std::string ant_system(const std::string& statements, const std::string& above = "",
                              const std::string& proxy = "MapProxy") {
  return "#include \"AnT.hpp\"\n" + above +
         "\nbool f(const Array<real_t>& x, const Array<real_t>& p, Array<real_t>& RHS) {\n" + statements +
         "\nreturn true; }\nextern \"C\" { void connectSystem() { " + proxy + "::systemFunction = f; } }\n";
}

}  // namespace dynscan::test
