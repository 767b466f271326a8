// Seeds: tools/fuzz/seeds/*.csv
#include <algorithm>
#include <cmath>

#include "config/arrays/array.hpp"
#include "fuzz.hpp"

void dynscan::fuzz(const std::shared_ptr<const Source>& source) {
  const Array array = read_text_array(source, 1000);
  const bool finite =
      std::all_of(array.values.begin(), array.values.end(), [](double v) { return std::isfinite(v); });
  if (!finite || array.values.size() != array.shape[0] * array.shape[1]) std::abort();
}
