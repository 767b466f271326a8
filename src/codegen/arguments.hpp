// The block of numbers that a kernel is given when it runs, and the C++ that reads them.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/device_data.hpp"

namespace dynscan {

// Every number gets a place of its own, whatever its value, so that the text depends on their order alone.
class ArgumentBlock {
 public:
  explicit ArgumentBlock(bool single_precision) : single_precision_(single_precision) {}

  // Each returns the expression that reads the value. For a list, that is its entry `i`.
  std::string count(u64 value) { return add("count", counts_, {&value, 1}, ""); }
  std::string number(double value) { return add("number", numbers_, {&value, 1}, ""); }
  std::string rounded(double value) { return add("rounded", rounded_, {&value, 1}, ""); }
  std::string counts(std::span<const u64> values) { return add("count", counts_, values, " + i"); }
  std::string numbers(std::span<const double> values) { return add("number", numbers_, values, " + i"); }
  std::string rounded_list(std::span<const double> values) {
    return add("rounded", rounded_, values, " + i");
  }
  // The same for the address of a block on the device, as a u64. Of several, it is that of block `i`.
  std::string address(const DeviceData& data);

  // Once all are added: the definition of the global `dynscan_arguments`, and its content.
  std::string definition() const;
  KernelArguments content() const;

 private:
  template <class T>
  static std::string add(std::string_view array, std::vector<T>& all,
                         std::span<const std::type_identity_t<T>> values, std::string_view index) {
    all.insert(all.end(), values.begin(), values.end());
    return place(array, all.size() - values.size(), index);
  }
  static std::string place(std::string_view array, std::size_t first, std::string_view index);

  bool single_precision_;
  // An array cannot be empty.
  std::vector<u64> counts_{0};
  std::vector<double> numbers_{0};
  std::vector<double> rounded_{0};
  decltype(KernelArguments::data) data_;
};

}  // namespace dynscan
