// Writes the rows of many deliveries into the output. Those that lie side by side become one write.
#pragma once

#include "base/files.hpp"
#include "run/sink.hpp"

namespace dynscan {

class RowWriter {
 public:
  // `offsets` are where the results lie in the file.
  RowWriter(const Scan& scan, std::unique_ptr<File> output, std::vector<u64> offsets)
      : scan_(scan), file_(std::move(output)), offsets_(std::move(offsets)) {}

  const File& file() const { return *file_; }
  // Writes the rows of the results in this role, and frees them. Returns the number of writes.
  u64 write(std::span<Delivery> deliveries, Result::Role role) const;

 private:
  const Scan& scan_;
  const std::unique_ptr<File> file_;
  const std::vector<u64> offsets_;
};

}  // namespace dynscan
