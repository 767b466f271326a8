// What the libFuzzer targets share. Bad input may be refused; any other exception is a finding.
#pragma once

#include <cstdint>
#include <cstdlib>

#include "config/text_file.hpp"

namespace dynscan {

// Each target defines it. It returns, throws an InputError, or aborts where a property fails.
void fuzz(const std::shared_ptr<const Source>& source);

}  // namespace dynscan

// NOLINTNEXTLINE(misc-definitions-in-headers): a target is one file
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    const std::string bytes(reinterpret_cast<const char*>(data), size);
#ifdef DYNSCAN_FUZZ_BYTES  // for a format that need not be text
    dynscan::fuzz(std::make_shared<const dynscan::Source>(dynscan::Source{"input", bytes}));
#else
    dynscan::fuzz(dynscan::decode_text("input", bytes));
#endif
  } catch (const dynscan::InputError&) {
  }
  return 0;
}
