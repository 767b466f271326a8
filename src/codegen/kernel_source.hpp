// A scan as one translation unit, which both back ends compile.
#pragma once

#include <string>

#include "base/device_data.hpp"
#include "scan/scan.hpp"

namespace dynscan {

// Macros and headers. They are most of a kernel's text, so they are kept for the next scan.
struct Preamble {
  std::string text;
  std::string digest;
};

struct KernelSource {
  // The scan's shape.
  std::string text() const { return preamble->text + own_text; }
  std::string text_digest() const { return preamble->digest + digest(own_text); }

  std::shared_ptr<const Preamble> preamble = std::make_shared<Preamble>();
  std::string own_text;
  // The scan's numbers. They are copied into the loaded kernel's global `dynscan_arguments`.
  KernelArguments arguments;
  u64 most_orbits = ~u64{0};  // that a CPU thread should advance side by side
  int registers = 0;          // about how many values the inner loop keeps
  int value_bytes = 8;
  bool field = false;
  std::shared_ptr<const Source> system_file;  // if the text holds the user's code
};

KernelSource generate_kernel(const Scan& scan, Target target);

// Throws a compiler's complaint: as bad input at the user's line, if that is where it lies.
[[noreturn]] void fail_to_compile(const KernelSource& source, const std::string& compiler,
                                  const std::string& log);

}  // namespace dynscan
