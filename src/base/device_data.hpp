// Large inputs of a kernel, such as a matrix. Each device holds one copy for all its workers.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "base/bytes.hpp"

namespace dynscan {

struct DataBlock {
  std::string_view bytes;
  std::shared_ptr<const void> owner;

  // Gives the block memory of its own, which begins with a cache line, and returns that.
  template <class T>
  T* fill_with_zeros(u64 count) {
    struct alignas(128) Line {
      T values[128 / sizeof(T)];
    };
    const auto lines = std::make_shared<std::vector<Line>>(count * sizeof(T) / sizeof(Line) + 1);
    *this = {{reinterpret_cast<const char*>(lines->data()), count * sizeof(T)}, lines};
    return reinterpret_cast<T*>(lines->data());
  }
};

// Blocks that belong together. They are made only when a device loads the kernel, so a command that runs
// nothing does not pay for them.
struct DeviceData {
  std::size_t count = 0;
  std::function<std::vector<DataBlock>()> make;
};

// All that a loaded kernel is given.
struct KernelArguments {
  Bytes numbers;
  // Each with the place, among the words that `numbers` begins with, of its first block's address.
  std::vector<std::pair<std::size_t, DeviceData>> data;

  // The content of the kernel's global `dynscan_arguments`. `place` puts a block on the device, and returns
  // its address there.
  Bytes with_addresses(const std::function<const void*(const DataBlock&)>& place) const {
    Bytes content = numbers;
    for (auto [word, source] : data) {
      for (const DataBlock& block : source.make()) {
        const auto address = reinterpret_cast<u64>(place(block));
        std::memcpy(&content[word++ * sizeof address], &address, sizeof address);
      }
    }
    return content;
  }
};

}  // namespace dynscan
