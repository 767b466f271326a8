// Test fixtures that run the real program in a folder of their own.
#pragma once

#include <gtest/gtest.h>

#include "support/data.hpp"
#include "support/process.hpp"

namespace dynscan::test {

bool have_gpu();
testing::AssertionResult contains(const std::string& text, const std::string& part);
std::size_t occurrences(const std::string& text, const std::string& part);
// Equal, or both NaN, or within `tolerance`, throughout.
testing::AssertionResult agree(const Values& actual, const Values& expected, double tolerance = 0);
Names operator+(Names first, const Names& second);

class ProgramTest : public testing::Test {
 protected:
  Path path(const std::string& name) const { return folder_.path() / name; }
  bool exists(const std::string& name) const { return std::filesystem::exists(path(name)); }
  void write(const std::string& name, const std::string& text) const { write_file(path(name), text); }

  Outcome dynscan(const Command& command) const { return Process(folder_.path(), command).wait(); }
  std::unique_ptr<Process> start(const Command& command) const {
    return std::make_unique<Process>(folder_.path(), command);
  }

  virtual std::string backend() const { return "cpu"; }
  // The arguments that run scan.yaml into `output`.
  Names run(const std::string& output = "scan.h5") const {
    return {"run", "scan.yaml", "-o", output, "--backend", backend()};
  }
  // Writes scan.yaml, runs it into a new file and reads that. Throws if the run fails.
  Data scan(const std::string& yaml, const Names& options = {}, int ranks = 1, const Names& environment = {});
  // A field of `dynscan info --json`, or of a JSON file, by its JSON pointer; strings without quotes.
  std::string info(const std::string& output, const std::string& pointer) const;
  std::string json_field(const std::string& file, const std::string& pointer) const;

 private:
  Temporary folder_ = Temporary::folder();
  int scans_ = 0;
};

// The same test on each back end.
class BackendTest : public ProgramTest, public testing::WithParamInterface<std::string> {
 protected:
  std::string backend() const override { return GetParam(); }
  void SetUp() override {
    if (backend() == "cuda" && !have_gpu()) GTEST_SKIP() << "no GPU";
  }
};

class GpuTest : public ProgramTest {
 protected:
  std::string backend() const override { return "cuda"; }
  void SetUp() override {
    if (!have_gpu()) GTEST_SKIP() << "no GPU";
  }
};

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name
#define DYNSCAN_ON_BOTH_BACKENDS(Suite) DYNSCAN_FIXTURE_ON_BOTH_BACKENDS(Suite, BackendTest)
#define DYNSCAN_FIXTURE_ON_BOTH_BACKENDS(Suite, Fixture)            \
  using Suite = Fixture;                                            \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::Values("cpu", "cuda"), \
                           [](const auto& each) { return each.param; })

// NOLINTEND(bugprone-macro-parentheses)

}  // namespace dynscan::test
