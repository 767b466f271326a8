// XPPAUT's tables: values at equal distances, joined by straight lines that go on past both ends.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <sstream>

#include "config/text_file.hpp"
#include "config/xpp/model.hpp"
#include "kernels/philox.hpp"

namespace dynscan::xpp {
namespace {

using Kind = Definition::Kind;

// Rows are written into the config.
constexpr long most_rows = 100'000;

struct Spacing {
  long points = 0;
  double low = 0;
  double high = 0;

  double step() const { return (high - low) / static_cast<double>(points - 1); }
  double at(long index) const { return low + static_cast<double>(index) * step(); }
};

class TableReader {
 public:
  TableReader(Model& model, std::size_t index, Report& report)
      : model_(model), index_(index), statement_(*table().statement), report_(report) {}

  void read(const Path& folder) {
    const std::string source = table().source;
    if (source.starts_with('@')) statement_.fail("tables of two arguments are not supported");
    if (!source.starts_with('%')) return read_file_at(folder, source);
    std::istringstream words(source.substr(1));
    const Spacing spacing = read_spacing(words, "write a table as in table f % 101 0 1 t^2");
    std::string rest;
    std::getline(words, rest);
    const Formula formula = parse_formula(rest, statement_);
    if (names_any(formula, [](const std::string& word) { return word == "ran" || word == "normal"; }))
      return draw_rows(spacing, formula);
    make_function(spacing, formula);
  }

 private:
  Definition& table() { return model_.definitions[index_]; }

  Spacing read_spacing(std::istream& words, const std::string& otherwise) const {
    Spacing spacing;
    if (!(words >> spacing.points >> spacing.low >> spacing.high) || spacing.points < 2 ||
        spacing.low >= spacing.high)
      statement_.fail(otherwise + ", with at least 2 points and rising ends");
    return spacing;
  }

  std::string add_function(const std::string& ending, const std::string& argument, Formula body) {
    return model_.add({.kind = Kind::function,
                       .name = table().name + ending,
                       .arguments = {argument},
                       .formula = std::move(body),
                       .statement = &statement_});
  }

  void become_function(const std::string& body) {
    table().kind = Kind::function;
    table().arguments = {"x"};
    table().formula = parse_formula(body, statement_);
  }

  // Gives the point at the start of an argument's interval.
  std::string add_left_point(const Spacing& spacing) {
    return add_function("_left", "x",
                        parse_formula(fmt::format("({0})+{1}*flr(max(0,min({2},(x-({0}))/{1})))", spacing.low,
                                                  spacing.step(), spacing.points - 2),
                                      statement_));
  }

  // Its points are computed where they are needed, so that they follow scanned parameters and take no room.
  void make_function(const Spacing& spacing, const Formula& formula) {
    if (names_any(formula, [&](const std::string& word) {
          const Definition* named = model_.find(word);
          return named != nullptr && (named->kind == Kind::variable || named->kind == Kind::fixed);
        })) {
      statement_.fail(
          "a table that uses variables is not supported; XPPAUT fills it once, as it loads the model");
    }
    const std::string at = add_function("_at", "t", formula);
    const std::string left = add_left_point(spacing);
    become_function(
        fmt::format("{0}({1}(x))+({0}({1}(x)+{2})-{0}({1}(x)))*(x-{1}(x))/{2}", at, left, spacing.step()));
  }

  // A config's tables are flat past their ends, so the lines are carried far out by two more rows.
  template <class F>
  void fill_rows(const Spacing& spacing, F&& next_value) {
    if (spacing.points > most_rows)
      statement_.fail(
          fmt::format("a table of given or random values may have {} points", grouped(most_rows)));
    std::vector<std::pair<double, double>> rows;
    for (long i = 0; i < spacing.points; ++i) rows.emplace_back(spacing.at(i), next_value(spacing.at(i)));
    const auto beyond = [&](std::pair<double, double> end, std::pair<double, double> inner) {
      const double steps = 1000.0 * static_cast<double>(spacing.points);
      return std::pair{end.first + steps * (end.first - inner.first),
                       end.second + steps * (end.second - inner.second)};
    };
    rows.push_back(beyond(rows.back(), rows[rows.size() - 2]));
    rows.insert(rows.begin(), beyond(rows[0], rows[1]));
    table().rows = std::move(rows);
  }

  std::optional<double> drawn_value(const Formula& formula, double time) {
    if (formula.operands.empty()) {
      return value_of(formula, [&](const std::string& word) -> std::optional<double> {
        const Definition* named = model_.find(word);
        if (named == nullptr || named->kind != Kind::parameter)
          return word == "t" ? std::optional(time) : std::nullopt;
        return value_of(named->formula, [](const std::string&) { return std::nullopt; });
      });
    }
    std::vector<double> operands;
    for (const Formula& operand : formula.operands) {
      const std::optional<double> value = drawn_value(operand, time);
      if (!value) return std::nullopt;
      operands.push_back(*value);
    }
    const dyn::RandomBits bits = dyn::philox(0, index_, draws_++);
    const auto unit = [](u64 word) { return std::ldexp(static_cast<double>(word >> 11), -53); };
    if (formula.word == "ran" && operands.size() == 1) return operands[0] * unit(bits.first);
    if (formula.word != "normal" || operands.size() != 2) return applied(formula.word, operands);
    return operands[0] + operands[1] * std::sqrt(-2 * std::log(1 - unit(bits.first))) *
                             std::cos(2 * std::numbers::pi * unit(bits.second));
  }

  void draw_rows(const Spacing& spacing, const Formula& formula) {
    fill_rows(spacing, [&](double time) {
      const std::optional<double> value = drawn_value(formula, time);
      if (!value || !std::isfinite(*value))
        statement_.fail("a random table must give finite values from t, parameters and built-in functions");
      return *value;
    });
    report_.warn(statement_,
                 "this table is drawn once, with other numbers than XPPAUT's, and follows no parameter");
  }

  // The number of points, the two ends and the values. An i before the number asks for steps, and an s for a
  // spline.
  void read_file_at(const Path& folder, std::string name) {
    std::erase(name, '"');
    const Path path = folder / name;
    std::istringstream words(
        decode_text(path.string(), read_input(path, largest_file, statement_.where))->text);
    const int form = (words >> std::ws).peek();
    if (form == 'i' || form == 's') words.get();
    const std::string broken =
        name + " must hold the number of points, the two ends and a value for each point";
    const Spacing spacing = read_spacing(words, broken);
    fill_rows(spacing, [&](double) {
      double value = 0;
      if (!(words >> value)) statement_.fail(broken);
      return value;
    });
    if (form == 's') report_.warn(statement_, "this table's spline becomes straight lines");
    if (form != 'i') return;
    Definition rows = table();
    rows.name += "_rows";
    const std::string key = model_.add(std::move(rows));
    become_function(fmt::format("if(x<({0})|x>=({1}))then({2}(x))else({2}({3}(x)))", spacing.low,
                                spacing.high, key, add_left_point(spacing)));
  }

  Model& model_;
  std::size_t index_;
  const Statement& statement_;
  Report& report_;
  u64 draws_ = 0;
};

}  // namespace

void read_tables(Model& model, const Path& folder, Report& report) {
  for (std::size_t i = 0, count = model.definitions.size(); i < count; ++i) {
    if (model.definitions[i].kind != Kind::table) continue;
    try {
      TableReader(model, i, report).read(folder);
    } catch (const InputError& error) {
      // It matters only if the orbit needs the table.
      Definition& table = model.definitions[i];
      table.kind = Kind::unsupported;
      table.obstacle = {cause_in(error), table.statement};
    }
  }
}

}  // namespace dynscan::xpp
