// What is found from the attractors' labels and table once all points are done: shares that count inferred
// points, entropies, and families.
#pragma once

#include <functional>

#include "scan/scan.hpp"

namespace dynscan {

// A scan's rows, in its output or in memory. Results are given by their index.
struct RowStore {
  std::function<Bytes(std::size_t result, Range rows)> read;
  std::function<void(std::size_t result, u64 first_row, std::string_view rows)> write;

  template <class T>
  std::vector<T> values(int result, Range rows) const {
    return Unpacker(Packer().put_bytes(read(static_cast<std::size_t>(result), rows)).take()).get_list<T>();
  }
};

// Returns false if the host has asked to stop first.
bool find_late_results(const Scan& scan, const RowStore& store);

}  // namespace dynscan
