// A model's statements, and what there is to say about them.
#pragma once

#include <functional>
#include <set>
#include <tuple>

#include "base/error.hpp"
#include "base/text.hpp"

namespace dynscan::xpp {

struct Statement {
  std::string text;  // with continued lines joined, and array indices filled in
  Span where;        // its first line
  std::size_t line = 0;
  Names comments;       // above it and beside it
  std::string remark;   // the comment beside it
  bool ranged = false;  // it has a range of its own, as in x[1..3](0)=1
  bool repeat = false;  // an array's element other than the first

  [[noreturn]] void fail(const std::string& message) const { throw InputError(where, message); }
};

// An error's message without its place and the line that it shows.
std::string cause_in(const InputError& error);

struct Warning {
  std::string file;  // the model, or a file that it includes
  std::size_t line = 0;
  std::string message;

  bool operator<(const Warning& other) const {
    return std::tie(file, line, message) < std::tie(other.file, other.line, other.message);
  }
};

// Gathers errors, so that one attempt at a conversion shows all that stands in its way.
class Report {
 public:
  // Notes the InputError that `work` may throw, once for each line.
  void attempt(const Statement& statement, const std::function<void()>& work);
  void refuse(const Statement& statement, const std::string& message);
  void throw_errors() const;

  // For an array, only its first element's warning is kept.
  void warn(const Statement& statement, const std::string& message);
  // For a message that names no element, and that any element may be the first to need.
  void warn_of_line(const Statement& statement, const std::string& message);
  const std::set<Warning>& warnings() const { return warnings_; }

 private:
  std::set<std::pair<std::string, std::size_t>> failed_lines_;
  Names errors_;
  std::set<Warning> warnings_;
};

}  // namespace dynscan::xpp
