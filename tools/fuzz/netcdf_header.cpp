// Seeds: tools/fuzz/seeds/*.nc
// The input is no text, so this target has an entry of its own.
#include <cstdlib>

#include "data/classic_header.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace dynscan;
  const std::string_view file(reinterpret_cast<const char*>(data), size);
  u64 furthest = 0;
  const auto read_at = [&](u64 offset, u64 count) {
    furthest = std::max(furthest, offset + count);
    return offset < size ? Bytes(file.substr(offset, count)) : Bytes();
  };
  try {
    if (const u64 needed = classic_file_size(read_at); needed < furthest) std::abort();
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): a damaged header may be refused
  }
  return 0;
}
