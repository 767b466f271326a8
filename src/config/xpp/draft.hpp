// The config while it is being written. Each line knows the statement that it came from.
#pragma once

#include "config/xpp/needs.hpp"

namespace dynscan::xpp {

class Draft {
 public:
  // `depth` counts levels of indentation. The statement's comments go above its first line.
  void add(int depth, const std::string& text, const Statement* origin = nullptr);
  // The key and the value must be names or expressions.
  void add_entry(int depth, const std::string& key, const std::string& value, const Statement* origin);
  void add_comment(int depth, const std::string& text);
  // Unless they are there already.
  void add_comments(int depth, const Statement& statement);

  const std::string& text() const { return text_; }
  // Reads the text as `dynscan run` would, and lays a complaint at the model's own line.
  void check(const Statement& otherwise) const;

 private:
  std::string text_;
  std::vector<const Statement*> origins_;
  std::set<const Statement*> commented_;
};

// A name as a YAML value.
std::string scalar(const std::string& text);

// All that the parts of a config are written from.
struct Job {
  const Model& model;
  const Options& options;
  Translator& translator;
  const DefinitionSet& left_out;
  Report& report;
  Draft& draft;
};

struct Entry {
  std::string key;
  std::string value;
  const Statement* origin = nullptr;
};
using Entries = std::vector<Entry>;

// The initial values that the model gives to variables, and the values that it gives to parameters as the
// orbit starts.
std::map<const Definition*, Entry> start_values(const Job& job);

struct Event {
  std::string zero;
  bool up = true;
  Entries set;
  const Statement* origin = nullptr;
};

// Of the globals with the signs 1 and -1. Adds to `terms` those that the events need.
std::vector<Event> events_of(const Job& job, Entries& terms);

void write_system(const Job& job);
// The keys from `scan` to `seed`.
void write_run(const Job& job);

}  // namespace dynscan::xpp
