#include <fmt/core.h>

#include <algorithm>

#include "config/xpp/draft.hpp"

namespace dynscan::xpp {
namespace {

using Kind = Definition::Kind;

class SystemWriter : Job {
 public:
  explicit SystemWriter(const Job& job) : Job(job) {}

  void write() {
    starts_ = start_values(*this);
    Entries event_terms;
    const std::vector<Event> events = events_of(*this, event_terms);
    for (const Entry& term : event_terms) new_names_.insert(term.key);
    for (const Definition& definition : model.definitions) {
      if (!left_out.contains(&definition)) report.attempt(*definition.statement, [&] { place(definition); });
    }
    for (const Option* fold : options.folds()) read_fold(*fold);
    const Entries histories = find_histories();
    terms_.insert(terms_.end(), event_terms.begin(), event_terms.end());
    for (const auto& [head, body] : translator.helpers()) terms_.push_back({head, body});

    draft.add(0, "system:");
    draft.add(1, options.discrete() ? "type: map" : "type: ode");
    write_block(1, "state", state_);
    write_block(1, "history", histories);
    write_block(1, "parameters", parameters_);
    write_names("wiener", noises_);
    write_tables();
    write_block(1, "define", terms_);
    write_block(1, "equations", equations_);
    write_block(1, "periodic", periodic_);
    write_names("record", recorded_);
    if (!events.empty()) draft.add(1, "events:");
    for (const Event& event : events) {
      draft.add(2, "- zero: " + scalar(event.zero), event.origin);
      draft.add_entry(3, "direction", event.up ? "up" : "down", event.origin);
      write_block(3, "set", event.set);
    }
  }

 private:
  void write_block(int depth, const std::string& key, const Entries& entries) {
    if (!entries.empty()) draft.add(depth, key + ":");
    for (const Entry& entry : entries) draft.add_entry(depth + 1, entry.key, entry.value, entry.origin);
  }

  void write_names(const std::string& key, const Entries& entries) {
    if (!entries.empty()) draft.add(1, key + ":");
    for (const Entry& entry : entries) draft.add(2, "- " + scalar(entry.key), entry.origin);
  }

  void write_tables() {
    if (!tables_.empty()) draft.add(1, "data:");
    for (const Definition* table : tables_) {
      draft.add(2, scalar(table->name) + ":", table->statement);
      for (const auto& [x, y] : table->rows) draft.add(3, fmt::format("- [{}, {}]", x, y), table->statement);
    }
  }

  // XPPAUT keeps a map's history one step further back than its formula says.
  Entries find_histories() {
    for (const Global& global : model.globals) {
      note_delays(translator.translate(global.condition, *global.statement).uses);
      for (const Assignment& assignment : global.assignments)
        note_delays(translator.translate(assignment.formula, *global.statement).uses);
    }
    Bindings later;
    if (options.discrete())
      later["t"] = {{fmt::format("t + {}", options.number("t0", 0) + 1), Expression::Level::sum}};
    Entries histories;
    for (const Definition* variable : delayed_) {
      const auto given = model.histories.find(variable->key);
      if (given != model.histories.end()) {
        const Assignment& history = given->second;
        histories.push_back({variable->name,
                             translator.translate(history.formula, *history.statement, later).expression.text,
                             history.statement});
        continue;
      }
      histories.push_back({variable->name, "0"});
      if (starts_.contains(variable) && starts_.at(variable).value != "0") {
        report.warn(*variable->statement,
                    fmt::format("as in XPPAUT, {0} is 0 before the start; only {0}(0)=... gives it a history",
                                variable->name));
      }
    }
    return histories;
  }
  void note_delays(const Uses& uses) { delayed_.insert(uses.delayed.begin(), uses.delayed.end()); }

  void place(const Definition& definition) {
    const Translation& translation = translator.of(definition);
    note_delays(translation.uses);
    const Entry entry{translator.head_of(definition), translation.expression.text, definition.statement};
    const auto start = starts_.find(&definition);
    if (definition.is_state()) {
      state_.push_back(start != starts_.end() ? start->second : Entry{definition.name, "0"});
      const Entry unchanged{definition.name, options.discrete() ? definition.name : "0"};
      equations_.push_back(definition.made_variable ? unchanged : entry);
    } else if (definition.kind == Kind::aux) {
      place_aux(definition, entry);
    } else if (definition.kind == Kind::noise) {
      (options.discrete() ? terms_ : noises_).push_back({entry.key, "normal()", entry.origin});
    } else if (definition.kind == Kind::table) {
      tables_.push_back(&definition);
    } else if (definition.kind == Kind::function || definition.kind == Kind::fixed) {
      terms_.push_back(entry);
    } else if (start != starts_.end()) {
      parameters_.push_back(start->second);
    } else {
      const Uses uses = translator.closure(translation.uses, *definition.statement);
      const bool follows_event = std::any_of(uses.definitions.begin(), uses.definitions.end(),
                                             [](const Definition* used) { return used->made_variable; });
      (follows_event ? terms_ : parameters_).push_back(entry);
    }
  }

  void place_aux(const Definition& definition, Entry entry) {
    const Definition* namesake = model.find(lower_case(definition.name));
    const bool shows_namesake = namesake != nullptr && entry.value == namesake->name;
    if (shows_namesake) {
      if (namesake->is_state()) return;
      entry.key = namesake->name;
    }
    const auto taken = [&](const std::string& name) {
      const std::string lower = lower_case(name);
      return model.find(lower) != nullptr || is_reserved(lower) || arity_of(lower) > 0 ||
             new_names_.contains(name) ||
             index_of({"and", "or", "floor", "uniform", "xpp_mod", "xpp_divisor"}, name);
    };
    if (!shows_namesake) {
      if (taken(entry.key)) entry.key += "_aux";
      while (taken(entry.key)) entry.key = fmt::format("{}_aux{}", definition.name, ++renamed_);
      if (entry.key != definition.name)
        report.warn(*entry.origin,
                    fmt::format("the name {} is taken, so this becomes {}", definition.name, entry.key));
      terms_.push_back(entry);
    }
    if (new_names_.insert(entry.key).second) recorded_.push_back(entry);
  }

  void read_fold(const Option& fold) {
    const Definition* variable = model.find(lower_case(fold.value));
    if (variable == nullptr || variable->kind != Kind::variable)
      return report.warn(*fold.statement, "fold=" + fold.value + " is left out: it names no variable");
    const std::string& name = variable->name;
    if (std::any_of(periodic_.begin(), periodic_.end(), [&](const Entry& each) { return each.key == name; }))
      return;
    const bool given = options.find("tor_per") != nullptr;
    periodic_.push_back(
        {name, given ? fmt::format("{}", options.number("tor_per", 0)) : "2*pi", fold.statement});
  }

  Entries state_, parameters_, terms_, equations_, periodic_, recorded_, noises_;
  std::vector<const Definition*> tables_;
  DefinitionSet delayed_;
  std::map<const Definition*, Entry> starts_;
  std::set<std::string> new_names_;  // of what is recorded, and of the events' terms
  int renamed_ = 1;
};

}  // namespace

void write_system(const Job& job) { SystemWriter(job).write(); }

}  // namespace dynscan::xpp
