// A small network with uneven links, as files of each kind.
#pragma once

#include <fmt/core.h>

#include <cmath>

#include "support/fixture.hpp"

namespace dynscan::test {

// Not symmetric. Node 3 is a hub, and node 5 listens to nobody.
inline double link_weight(int i, int j) {
  if (i == 5 || (i != 3 && (7 * i + 3 * j * j) % 17 > 1)) return 0;
  return 0.25 + (i + 2 * j) % 5 / 8.0;
}

inline std::string links_as_text(int nodes, double added = 0) {
  std::string text;
  for (int i = 0; i < nodes; ++i) {
    for (int j = 0; j < nodes; ++j)
      text += fmt::format("{}{}", link_weight(i, j) + added, j + 1 < nodes ? "," : "\n");
  }
  return text;
}

inline std::string links_as_matrix_market(int nodes) {
  std::string lines;
  int count = 0;
  for (int j = nodes - 1; j >= 0; --j) {
    for (int i = 0; i < nodes; ++i) {
      if (link_weight(i, j) == 0) continue;
      lines += fmt::format("{} {} {}\n", i + 1, j + 1, link_weight(i, j));
      ++count;
    }
  }
  return fmt::format("%%MatrixMarket matrix coordinate real general\n{0} {0} {1}\n{2}", nodes, count, lines);
}

}  // namespace dynscan::test
