// Collects the rows of a text file, and writes them a megabyte at a time.
#pragma once

#include <functional>

#include "base/files.hpp"

namespace dynscan {

class RowBuffer {
 public:
  RowBuffer(const File& file, const std::function<bool()>& stopped) : file_(file), stopped_(stopped) {}

  std::string text;

  // Call it between rows. Returns false if writing must stop.
  bool go_on() {
    if (text.size() < (1 << 20)) return true;
    flush();
    return !stopped_();
  }

  void flush() {
    file_.write_at(written_, text);
    written_ += text.size();
    text.clear();
  }

 private:
  const File& file_;
  const std::function<bool()>& stopped_;
  u64 written_ = 0;
};

}  // namespace dynscan
