// Tests that call the library in their own process.
#pragma once

#include <cstdlib>

#include "dynscan/dynscan.hpp"
#include "run/long_scan.hpp"

namespace dynscan::test {

// Sets an environment variable while it lives.
class ScopedVariable {
 public:
  ScopedVariable(const char* name, const std::string& value) : name_(name), before_(environment(name)) {
    setenv(name, value.c_str(), 1);
  }
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;
  ~ScopedVariable() { before_ ? setenv(name_, before_->c_str(), 1) : unsetenv(name_); }

 private:
  const char* name_;
  std::optional<std::string> before_;
};

class LibraryTest : public BackendTest {
 protected:
  RunSettings settings() const { return {.backend = backend()}; }

  // The orbit counts up in steps of k, so the mean of `steps` states is k * (steps + 1) / 2.
  static PlannedScan counting(int k, int steps) {
    return PlannedScan::from_text(
        {endless_scan}, {"scan.k=[" + std::to_string(k) + ", 0]", "orbit.steps=" + std::to_string(steps)});
  }
  double mean_of_counting(int k, int steps) const {
    return counting(k, steps).run(settings()).dataset.at("mean").values<double>()[0];
  }

 private:
  ScopedVariable cache_{"DYNSCAN_CACHE",
                        environment("DYNSCAN_CACHE").value_or(program_path().parent_path() / "test-cache")};
};

}  // namespace dynscan::test
