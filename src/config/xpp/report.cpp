#include "config/xpp/report.hpp"

namespace dynscan::xpp {

constexpr std::size_t most_errors = 20;

// It reads "FILE:LINE:COLUMN: cause".
std::string cause_in(const InputError& error) {
  const std::string_view message = error.what();
  const std::string_view line = message.substr(0, message.find('\n'));
  return std::string(line.size() < message.size() ? line.substr(line.find(": ") + 2) : line);
}

void Report::attempt(const Statement& statement, const std::function<void()>& work) {
  const std::pair place{statement.where.source->name, statement.line};
  if (failed_lines_.contains(place)) return;
  try {
    work();
  } catch (const InputError& error) {
    failed_lines_.insert(place);
    errors_.emplace_back(error.what());
  }
  if (errors_.size() < most_errors) return;
  errors_.emplace_back("the rest of the model was not checked");
  throw_errors();
}

void Report::refuse(const Statement& statement, const std::string& message) {
  attempt(statement, [&] { statement.fail(message); });
}

void Report::throw_errors() const {
  if (!errors_.empty()) throw InputError(join(errors_, "\n"));
}

void Report::warn(const Statement& statement, const std::string& message) {
  if (!statement.repeat) warn_of_line(statement, message);
}

void Report::warn_of_line(const Statement& statement, const std::string& message) {
  warnings_.insert({statement.where.source->name, statement.line, message});
}

}  // namespace dynscan::xpp
