// Bad input, and where in the user's text it stands. Any other exception is a failure of the run.
#pragma once

#include <cstddef>
#include <memory>
#include <stdexcept>
#include <string>

#include "dynscan/dynscan.hpp"

namespace dynscan {

struct Source {
  std::string name;
  std::string text;
};

// A stretch of a source. One without a source stands for a default value.
struct Span {
  std::shared_ptr<const Source> source;
  std::size_t begin = 0;
  std::size_t size = 0;
};

// A string as the user meant it, and where it was written. The two can differ by quotes, escapes and
// folded lines.
struct Text {
  std::string value;
  Span span;

  Span part(std::size_t offset, std::size_t size) const;
  Span whole() const { return part(0, value.size()); }
};

class InputError : public ConfigError {
 public:
  explicit InputError(const std::string& message) : ConfigError(message) {}
  // Reads like a compiler's error: file, line and column, then the line with the place marked.
  InputError(const Span& where, const std::string& message);
};

// Throws `what` with the text of errno.
[[noreturn]] void fail_with_errno(const std::string& what);

}  // namespace dynscan
