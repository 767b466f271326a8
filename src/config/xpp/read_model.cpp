// A model's statements as definitions, globals and options.
#include <fmt/core.h>

#include <algorithm>

#include "config/xpp/lists.hpp"
#include "config/xpp/model.hpp"

namespace dynscan::xpp {
namespace {

using Kind = Definition::Kind;
constexpr std::size_t npos = std::string::npos;
constexpr std::size_t longest_name = 64;
constexpr std::size_t most_arguments = 20;

// XPPAUT knows a command by its first letters.
using Commands = std::initializer_list<std::pair<std::string_view, std::string_view>>;
const Commands unsupported{{"ma", "Markov variables are not supported"},
                           {"vector", "vectors are not supported; write their elements with shift"}};
const Commands left_out{{"b", "this boundary condition is left out; it has no effect on an orbit"},
                        {"se", "this named set is left out; dynscan run --set changes values"},
                        {"on", "this choice of columns is left out; results hold every variable"},
                        {"op", "this file of options is not read; XPPAUT takes no values from it either"}};
const std::string volterra = "Volterra integrals are not supported";

// For k=conv(...) and the like.
std::string special_reason(std::string_view definition) {
  const std::string_view call = trim(definition.substr(definition.find('=') + 1));
  const std::string function = lower_case(call.substr(0, name_length(call)));
  if (function == "gill") return "Gillespie's method (gill) is not supported";
  if (function == "import") return "code in a library (import) is not supported";
  if (function == "findext") return "findext is not supported; write an extreme with min or max";
  return "the special array " + function +
         " is not supported; write it with sum and shift, or as a type: network";
}

class Reader {
 public:
  explicit Reader(Report& report) : report_(report) {}

  Model read(const Statements& statements) {
    for (const Statement& statement : statements) {
      statement_ = &statement;
      if (!statement.text.empty()) report_.attempt(statement, [&] { read_statement(statement.text); });
    }
    report_.throw_errors();
    declare_parameters_in_remarks(statements);
    for (const auto& [key, statement] : exported_) {
      if (Definition* definition = model_.find(key))
        definition->obstacle = {"code in a library (export) is not supported", statement};
    }
    // These names mean something else in a config.
    for (Definition& definition : model_.definitions) {
      const bool hides = definition.kind == Kind::function && index_of({"floor", "uniform"}, definition.name);
      if (!hides && !index_of({"and", "or"}, definition.name)) continue;
      definition.name = model_.free_name(definition.name);
      report_.warn(*definition.statement, "a config cannot use this name, so it becomes " + definition.name);
    }
    return std::move(model_);
  }

 private:
  [[noreturn]] void fail(const std::string& message) const { statement_->fail(message); }
  Formula formula(std::string_view text) const { return parse_formula(text, *statement_); }

  void warn(const std::string& message) const { report_.warn(*statement_, message); }
  std::vector<Item> items(std::string_view list) const { return items_of(list, *statement_, report_); }
  Formula value(std::string_view text) const { return read_value(text, *statement_, report_); }

  void read_statement(std::string_view text) {
    if (text.starts_with('@')) return read_options(text.substr(1));
    if (text.starts_with('{') && after_markov_) return;
    const std::string word = command_of(text);
    after_markov_ = word.starts_with("ma");
    if (word.empty()) return read_definition(text);
    read_command(word, trim(text.substr(word.size())));
  }

  void read_command(const std::string& word, std::string_view rest) {
    for (const auto& [letters, message] : left_out) {
      if (word.starts_with(letters)) return warn(std::string(message));
    }
    const auto no_command = [&] {
      warn("'" + word + "' is no command, so this line is left out, as in XPPAUT");
    };
    if (rest.empty()) return no_command();
    for (const auto& [letters, reason] : unsupported) {
      if (word.starts_with(letters)) return declare_unsupported(rest.substr(0, name_length(rest)), reason);
    }
    if (word.starts_with("specia"))
      return declare_unsupported(rest.substr(0, name_length(rest)), special_reason(rest));
    if (word.starts_with("ta")) {
      return declare({.kind = Kind::table,
                      .name = std::string(rest.substr(0, name_length(rest))),
                      .formula = formula("0"),
                      .source = std::string(trim(rest.substr(name_length(rest))))});
    }
    if (word.starts_with("au")) return read_aux(rest);
    if (word.starts_with("ex")) return read_export(rest);
    if (word.starts_with("gr")) fail("groups are not supported");
    if (word.starts_with('g')) return read_global(rest);
    // The old style's word for a list of initial values. Any other word with a v begins a Volterra equation.
    const bool starts = word.starts_with('i') || word.starts_with("va");
    if (word.starts_with("va"))
      warn("this is read as init, although XPPAUT takes it for a Volterra equation");
    if (word.starts_with('v') && !starts) fail("XPPAUT takes this for a Volterra equation; " + volterra);
    if (!starts && !word.starts_with("so") && word.find_first_of("pnw") != 0) return no_command();
    for (const auto& [name, text] : items(rest)) {
      if (starts) {
        set_initial(name, value(text));
      } else if (word[0] == 'w') {
        declare({.kind = Kind::noise, .name = name, .formula = formula("0")});
      } else if (word[0] == 's') {
        declare({.kind = Kind::fixed, .name = name, .formula = formula("0"), .added = true});
        model_.unknowns.push_back(lower_case(name));
      } else {
        declare({.kind = Kind::parameter, .name = name, .formula = value(text)});
      }
    }
  }

  // To XPPAUT, a list goes on after a '#'. That matters only where the model uses a name from there.
  void declare_parameters_in_remarks(const Statements& statements) {
    std::set<std::string> used;
    for (const Definition& definition : model_.definitions) {
      names_any(definition.formula, [&](const std::string& word) {
        if (!index_of(definition.arguments, word)) used.insert(word);
        return false;
      });
    }
    for (const Statement& statement : statements) {
      if (command_of(statement.text).find_first_of("pn") != 0) continue;
      statement_ = &statement;
      for (const auto& [name, text] : assignments_in(statement.remark)) {
        const std::string key = lower_case(name);
        if (!used.contains(key) || model_.find(key) != nullptr || is_reserved(key)) continue;
        warn(name + " stands in a comment, but is declared there, as in XPPAUT");
        declare({.kind = Kind::parameter, .name = name, .formula = value(text)});
      }
    }
  }

  // export {inputs} {outputs}
  void read_export(std::string_view lists) {
    const std::size_t open = lists.find('{', lists.find('}'));
    if (open == npos) return warn("this export is left out; it sets nothing");
    const std::string_view outputs = lists.substr(open + 1);
    for (const Item& item : items(outputs.substr(0, outputs.find('}'))))
      exported_.emplace(lower_case(item.name), statement_);
  }

  void read_options(std::string_view list) {
    if (list.find(" =") != npos || list.find("= ") != npos)
      warn("an option with spaces around '=' is used, although XPPAUT skips it");
    const Span& line = statement_->where;
    if (line.source->text[line.begin] != '@') {
      warn("these options are used, although XPPAUT skips them because of the space before '@'");
    } else if (list.find_first_of(" ,") != 0) {
      warn("the first option is used, although XPPAUT skips it because no space follows '@'");
    }
    for (const auto& [name, text] : items(list))
      model_.options.push_back({lower_case(name), text, statement_});
  }

  // XPPAUT evaluates x[1..3](0), but takes x(0) as a value. It starts from 0 if it meets anything strange in
  // either. A negative value is read by other rules: anything may follow it, but no space may stand before
  // it.
  void read_initial_value(const std::string& name, std::string_view body) {
    const std::string_view text = without_suffix(trim(body.substr(0, body.find_last_not_of("; ") + 1)));
    const bool strange = text != trim(body) || text.starts_with('+') || !statement_->remark.empty();
    if (text.starts_with('-') && !statement_->ranged ? body.starts_with(' ') || text.starts_with("- ")
                                                     : strange)
      warn(fmt::format("{} starts at {}, although XPPAUT cannot read this line and starts it at 0", name,
                       text));
    const Assignment start{lower_case(name), statement_->ranged ? formula(text) : value(text), statement_};
    (statement_->ranged ? model_.array_values : model_.initial_values)[start.name] = start;
    model_.histories[start.name] = start;
  }

  Definition defined(Kind kind, const std::string& name, std::string_view body) const {
    Definition definition{.kind = kind, .name = name, .statement = statement_};
    if (body.ends_with(integral_mark)) definition.obstacle = {volterra, statement_};
    definition.formula = formula(definition.obstacle ? "0" : body);
    return definition;
  }

  void read_definition(std::string_view text) {
    const std::size_t equals = text.find('=');
    std::string head(text.substr(0, equals));
    std::erase(head, ' ');
    if (equals == npos) fail("this is no statement of a model; if it is a comment, put # in front");
    const std::string_view body = text.substr(equals + 1);
    if (head == "0") return model_.conditions.push_back({formula(body), statement_});
    if (head.starts_with('!')) return declare(defined(Kind::derived, head.substr(1), body));
    const std::string name = head.substr(0, name_length(head));
    const std::string form = lower_case(head.substr(name.size()));
    if (form.empty()) return declare(defined(Kind::fixed, name, body));
    if (form.find_first_of("/'(") == npos)
      return warn(
          fmt::format("'{}' is no name that a formula could use here, so this line is left out", head));
    if (form == "(0)") return read_initial_value(name, body);
    if (form == "/dt" && lower_case(name).starts_with('d'))
      return declare(defined(Kind::variable, name.substr(1), body));
    if (form == "'" || form == "(t+1)" || (form == "(t)" && body.ends_with(integral_mark))) {
      model_.has_difference_equation = model_.has_difference_equation || form == "(t+1)";
      return declare(defined(Kind::variable, name, body));
    }
    const std::string forms = "; write x', dx/dt, x(t+1), x(0), f(u,v) or a name before the '='";
    if (!form.starts_with('(') || !form.ends_with(')'))
      fail(fmt::format("'{}' cannot be defined{}", head, forms));
    Definition function = defined(Kind::function, name, body);
    for (const Formula& argument : formula("f" + form).operands) {
      if (argument.kind != Formula::Kind::name || argument.word == "i'" ||
          index_of(function.arguments, argument.word))
        fail(fmt::format("'{}' cannot be defined{}", head, forms));
      function.arguments.push_back(argument.word);
      if (function.arguments.size() > most_arguments)
        fail(fmt::format("a function may have {} arguments", most_arguments));
    }
    declare(std::move(function));
  }

  // Its name only heads a column in XPPAUT, so it may be anything, such as P.E. or that of a fixed quantity.
  void read_aux(std::string_view text) {
    const std::size_t equals = text.find('=');
    if (equals == 0 || equals == npos) fail("write an aux quantity as in aux energy=x^2");
    const std::string_view written = trim(text.substr(0, equals));
    std::string name = name_length(written) == 0 ? "aux_" : "";
    for (const char c : written.substr(0, longest_name))
      name += name_length(std::string{'_', c}) == 2 ? c : '_';
    if (name != written) warn(fmt::format("the name {} becomes {}", written, name));
    model_.definitions.push_back(defined(Kind::aux, name, text.substr(equals + 1)));
  }

  void read_global(std::string_view text) {
    if (const std::size_t close = text.rfind('}');
        close != npos && close + 1 < text.size() && text.rfind('{') < close) {
      warn("what follows the last '}' is left out, as in XPPAUT");
      text = text.substr(0, close + 1);
    }
    const std::size_t sign_end = text.find_first_of(" {");
    const auto sign = index_of({"-1", "0", "1", "+1"}, text.substr(0, sign_end));
    const std::size_t open = text.rfind('{');
    if (!sign || open == npos || open <= sign_end || !text.ends_with('}'))
      fail("write a global as in global 1 v-1 {v=0; w=w+1}, with the sign -1, 0 or 1");
    std::string_view condition = trim(text.substr(sign_end, open - sign_end));
    if (condition.starts_with('{') && condition.ends_with('}'))
      condition = condition.substr(1, condition.size() - 2);
    Global global{std::min(static_cast<int>(*sign), 2) - 1, formula(condition), {}, statement_};
    for (std::size_t begin = open + 1; begin < text.size();) {
      const std::size_t end = std::min(text.find(';', begin), text.size() - 1);
      const std::string_view item = trim(text.substr(begin, end - begin));
      begin = end + 1;
      if (item.empty()) continue;
      const std::size_t equals = item.find('=');
      if (equals == npos) fail(fmt::format("'{}' assigns nothing; write it as v=0", item));
      const std::string name = lower_case(trim(item.substr(0, equals)));
      if (name == "arret") {
        warn("arret is left out, so the orbit goes on where XPPAUT stops; see the analysis first_time");
      } else if (name == "out_put" || name == "no_interp") {
        warn(name + " has no counterpart and is left out");
      } else {
        global.assignments.push_back({name, formula(item.substr(equals + 1)), statement_});
      }
    }
    if (!global.assignments.empty()) model_.globals.push_back(std::move(global));
  }

  // The last value counts.
  void set_initial(const std::string& name, Formula start) {
    model_.initial_values[lower_case(name)] = {lower_case(name), std::move(start), statement_};
  }

  void declare_unsupported(std::string_view name, std::string_view reason) {
    declare({.kind = Kind::unsupported,
             .name = std::string(name),
             .formula = formula("0"),
             .obstacle = {std::string(reason), statement_}});
  }

  void declare(Definition definition) {
    const std::string key = lower_case(definition.name);
    if (key.empty() || name_length(key) != key.size() || key.size() > longest_name) {
      fail(fmt::format("'{}' cannot be a name; use up to {} letters, digits and '_'", definition.name,
                       longest_name));
    }
    if (is_reserved(key))
      fail(fmt::format("'{}' is one of XPPAUT's own names; choose another", definition.name));
    if (const Definition* first = model_.find(key)) {
      fail(fmt::format("'{}' is declared on line {} already; upper and lower case count as the same",
                       definition.name, first->statement->line));
    }
    definition.statement = statement_;
    definition.key = key;
    model_.indices[key] = model_.definitions.size();
    model_.definitions.push_back(std::move(definition));
  }

  Report& report_;
  Model model_;
  const Statement* statement_ = nullptr;
  std::map<std::string, const Statement*> exported_;  // the keys of what a library computes
  bool after_markov_ = false;                         // the rows of its table need no messages of their own
};

}  // namespace

Model read_model(const Statements& statements, Report& report) { return Reader(report).read(statements); }

}  // namespace dynscan::xpp
