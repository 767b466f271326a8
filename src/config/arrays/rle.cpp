#include <fmt/core.h>

#include <algorithm>

#include "config/arrays/array.hpp"

namespace dynscan {

Array read_rle(const Text& text, u64 most_values) {
  const std::string& all = text.value;
  struct Run {
    u64 row, column, length;
    double value;
  };
  std::vector<Run> runs;
  u64 row = 0, column = 0, width = 0, count = 0;
  for (std::size_t i = 0; i < all.size() && all[i] != '!'; ++i) {
    const char c = all[i];
    const u64 length = std::max<u64>(count, 1);
    if (c == '#' || (c == 'x' && runs.empty() && row + column == 0)) {
      i = std::min(all.find('\n', i), all.size());
    } else if (c >= '0' && c <= '9') {
      count = std::min(10 * count + static_cast<u64>(c - '0'), 2 * most_array_values);
    } else if (c == '$') {
      row += length;
      column = count = 0;
    } else if (c == 'b' || c == '.' || c == 'o' || (c >= 'A' && c <= 'X')) {
      runs.push_back({row, column, length, c == 'b' || c == '.' ? 0.0 : c == 'o' ? 1.0 : c - 'A' + 1.0});
      width = std::max(width, column += length);
      count = 0;
      if (width > most_values / (row + 1))
        throw InputError(text.part(i, 1), "the pattern has more cells than the field has sites");
    } else if (c != ' ' && c != '\t' && c != '\n') {
      throw InputError(text.part(i, 1), "an RLE pattern has only counts, b, o, A to X, $ and a final !");
    }
    if (row >= most_array_values || width > most_array_values / (row + 1))
      throw InputError(text.part(i, 1),
                       fmt::format("a pattern may span {} cells", grouped(most_array_values)));
  }
  if (runs.empty()) throw InputError(text.whole(), "the RLE pattern has no cells; write it as in bo$2bo$3o!");
  Array array{{runs.back().row + 1, width}, std::vector<double>((runs.back().row + 1) * width)};
  for (const Run& run : runs) std::fill_n(&array.values[run.row * width + run.column], run.length, run.value);
  return array;
}

}  // namespace dynscan
