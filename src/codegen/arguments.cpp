#include "codegen/arguments.hpp"

#include <fmt/core.h>

namespace dynscan {

std::string ArgumentBlock::place(std::string_view array, std::size_t first, std::string_view index) {
  return fmt::format("dynscan_arguments.{}[{}{}]", array, first, index);
}

std::string ArgumentBlock::definition() const {
  // An instruction on a GPU takes an operand straight from constant memory, so arguments cost no registers
  // there. It holds 64 kB.
  constexpr std::size_t most_constant_values = 7000;
  const bool fits = counts_.size() + numbers_.size() + rounded_.size() <= most_constant_values;
  return fmt::format(
      "struct Arguments {{\n  u64 count[{}];\n  double number[{}];\n  Scalar rounded[{}];\n}};\n"
      "extern \"C\" {{\n{} Arguments dynscan_arguments;\n}}\n",
      counts_.size(), numbers_.size(), rounded_.size(), fits ? "DYN_ARGUMENTS" : "DYN_MANY_ARGUMENTS");
}

std::string ArgumentBlock::address(const DeviceData& data) {
  data_.emplace_back(counts_.size(), data);
  return data.count == 1 ? count(0) : counts(Words(data.count));
}

KernelArguments ArgumentBlock::content() const {
  Bytes bytes(bytes_of(counts_));
  bytes += bytes_of(numbers_);
  if (!single_precision_) return {bytes.append(bytes_of(rounded_)), data_};
  return {bytes.append(bytes_of(std::vector<float>(rounded_.begin(), rounded_.end()))), data_};
}

}  // namespace dynscan
