#include "run/row_writer.hpp"

#include <map>

namespace dynscan {

u64 RowWriter::write(std::span<Delivery> deliveries, Result::Role role) const {
  constexpr u64 large_bytes = u64{4} << 20;  // Joining would only cost such rows a copy.
  u64 writes = 0;
  for (std::size_t i = 0; i < scan_.results.size(); ++i) {
    const Result& result = scan_.results[i];
    if (result.role != role) continue;
    std::map<u64, Bytes> parts;  // by their place in the file
    for (Delivery& delivery : deliveries) {
      if (delivery.rows.empty() || delivery.rows[i].empty()) continue;
      const u64 first_row = scan_.layout.rows_of(result, delivery.units).begin;
      parts[offsets_[i] + first_row * result.row_bytes()].swap(delivery.rows[i]);
    }
    for (; !parts.empty(); ++writes) {
      auto joined = parts.extract(parts.begin());
      Bytes& bytes = joined.mapped();
      while (!parts.empty() && parts.begin()->first == joined.key() + bytes.size() &&
             std::max(bytes.size(), parts.begin()->second.size()) < large_bytes)
        bytes += parts.extract(parts.begin()).mapped();
      file_->write_at(joined.key(), bytes);
    }
  }
  return writes;
}

}  // namespace dynscan
