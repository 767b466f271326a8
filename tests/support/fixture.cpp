#include "support/fixture.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "base/process.hpp"

namespace dynscan::test {
namespace {

std::string field_of(const std::string& json, const std::string& pointer) {
  const nlohmann::json value = nlohmann::json::parse(json).at(nlohmann::json::json_pointer(pointer));
  return value.is_string() ? value.get<std::string>() : value.dump();
}

}  // namespace

bool have_gpu() {
  static const bool found =
      run_program({program_path().string(), "devices"}).output.find("gpu 0") != std::string::npos;
  return found;
}

testing::AssertionResult contains(const std::string& text, const std::string& part) {
  if (text.find(part) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "'" << part << "' is not in:\n" << text;
}

std::size_t occurrences(const std::string& text, const std::string& part) {
  std::size_t count = 0;
  for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

testing::AssertionResult agree(const Values& actual, const Values& expected, double tolerance) {
  if (actual.size() != expected.size() || actual.empty()) {
    return testing::AssertionFailure() << actual.size() << " values, expected " << expected.size();
  }
  for (std::size_t i = 0; i < actual.size(); ++i) {
    const double a = actual[i];
    const double b = expected[i];
    if (a == b || (std::isnan(a) && std::isnan(b)) || std::abs(a - b) <= tolerance) continue;
    return testing::AssertionFailure() << "value " << i << " is " << a << ", expected " << b;
  }
  return testing::AssertionSuccess();
}

Names operator+(Names first, const Names& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Data ProgramTest::scan(const std::string& yaml, const Names& options, int ranks, const Names& environment) {
  write("scan.yaml", yaml);
  const std::string output = "scan" + std::to_string(++scans_) + ".h5";
  const bool own_backend = index_of(options, "--backend").has_value();
  const Names base = own_backend ? Names{"run", "scan.yaml", "-o", output} : run(output);
  const Outcome outcome = dynscan({base + options, ranks, environment});
  if (outcome.code != 0)
    throw std::runtime_error("exit " + std::to_string(outcome.code) + ": " + outcome.err);
  return Data(path(output));
}

std::string ProgramTest::info(const std::string& output, const std::string& pointer) const {
  const Outcome outcome = dynscan({{"info", output, "--json"}});
  if (outcome.code != 0) throw std::runtime_error("info failed: " + outcome.err);
  return field_of(outcome.out, pointer);
}

std::string ProgramTest::json_field(const std::string& file, const std::string& pointer) const {
  return field_of(read_file(path(file)), pointer);
}

}  // namespace dynscan::test
