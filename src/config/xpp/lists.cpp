#include "config/xpp/lists.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

namespace dynscan::xpp {
namespace {

// Removes a value from the front of `list`. Spaces and commas end it, except between brackets.
std::string take_value(std::string_view& list) {
  std::string value;
  for (int depth = 0; !list.empty() && (depth > 0 || (list[0] != ',' && list[0] != ' '));
       list.remove_prefix(1)) {
    depth += list[0] == '(' ? 1 : list[0] == ')' ? -1 : 0;
    value += list[0];
  }
  value.resize(value.find_last_not_of(';') + 1);
  return value;
}

std::size_t number_length(std::string_view text) {
  const std::size_t digits = text.find_first_of("+-") == 0 ? 1 : 0;
  if (text.find_first_of("0123456789.", digits) != digits) return 0;
  double ignored = 0;
  const auto [end, error] = std::from_chars(text.data() + digits, text.data() + text.size(), ignored);
  return error == std::errc{} ? static_cast<std::size_t>(end - text.data()) : 0;
}

}  // namespace

std::vector<Item> items_of(std::string_view list, const Statement& statement, Report& report) {
  std::vector<Item> items;
  Names skipped;
  while (!(list = list.substr(std::min(list.find_first_not_of(",; "), list.size()))).empty()) {
    Item item{std::string(list.substr(0, list.find_first_of("=,; "))), ""};
    // XPPAUT would run a=1,5 with a=1, which is hardly what was meant.
    if (item.name.empty() || number_length(item.name) > 0) {
      statement.fail(fmt::format("expected a name, not '{}'; write a list as a=1.5, b=2, with decimal points",
                                 item.name));
    }
    list = trim(list.substr(item.name.size()));
    if (list.starts_with('=')) {
      list = trim(list.substr(1));
      item.value = take_value(list);
      if (item.value.empty()) statement.fail(item.name + " has no value after its '='");
    }
    if (name_length(item.name) == item.name.size()) {
      items.push_back(std::move(item));
    } else {
      skipped.push_back(item.name);
    }
  }
  if (!skipped.empty()) report.warn(statement, "words that are no names are left out: " + join(skipped, " "));
  return items;
}

std::vector<Item> assignments_in(std::string_view text) {
  std::vector<Item> items;
  while (!text.empty()) {
    const std::string_view word = text.substr(0, text.find_first_of(", "));
    const std::size_t size = name_length(word);
    if (size > 0 && word.substr(size).starts_with('=') && number_length(word.substr(size + 1)) > 0)
      items.push_back({std::string(word.substr(0, size)), std::string(word.substr(size + 1))});
    text.remove_prefix(std::min(word.size() + 1, text.size()));
  }
  return items;
}

std::string_view without_suffix(std::string_view value) {
  const std::size_t size = number_length(value);
  const bool goes_on = trim(value.substr(size)).find_first_of("+-*/^<>=!&|,") == 0;
  return size == 0 || goes_on ? value : value.substr(0, size);
}

Formula read_value(std::string_view text, const Statement& statement, Report& report) {
  text = text.empty() ? "0" : trim(text);
  if (const std::string_view number = without_suffix(text); number != text) {
    report.warn(statement, fmt::format("{} is read as {}, as in XPPAUT", text, number));
    text = number;
  }
  Formula formula = parse_formula(text, statement);
  if (!formula.is_plain_number()) {
    report.warn(
        statement,
        fmt::format("the formula {} is kept, although XPPAUT reads only the number that it begins with, "
                    "or else 0",
                    text));
  }
  return formula;
}

}  // namespace dynscan::xpp
