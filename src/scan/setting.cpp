#include "scan/setting.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>

#include "model/scope.hpp"

namespace dynscan {
namespace {

// YAML ends a value at a comma inside { }, which leaves an open bracket and stray keys behind it.
void check_split_call(const Setting& map) {
  const bool strays = std::any_of(map.items.begin(), map.items.end(), [](const Setting& other) {
    return other.key.value.find(')') != std::string::npos && other.key.value.find('(') == std::string::npos;
  });
  for (const Setting& item : map.items) {
    const std::string& text = item.kind == Setting::Kind::empty ? item.key.value : item.text.value;
    const bool unclosed =
        std::count(text.begin(), text.end(), '(') > std::count(text.begin(), text.end(), ')');
    if (unclosed && strays) {
      item.fail(fmt::format("'{}' was cut at a comma; inside {{ }}, put an expression with commas in quotes",
                            text));
    }
  }
}

}  // namespace

Setting& Setting::append(Text item_key) {
  Setting& item = items.emplace_back();
  item.path = kind == Kind::list ? fmt::format("{}[{}]", path, items.size() - 1)
                                 : (path.empty() ? "" : path + ".") + item_key.value;
  item.text.span = item_key.span;
  item.key = std::move(item_key);
  return item;
}

const Setting* Setting::find(std::string_view item_key) const {
  const auto found = std::find_if(items.begin(), items.end(),
                                  [&](const Setting& item) { return item.key.value == item_key; });
  return found == items.end() ? nullptr : &*found;
}

Setting* Setting::find(std::string_view item_key) {
  return const_cast<Setting*>(static_cast<const Setting&>(*this).find(item_key));
}

void Setting::erase(std::string_view item_key) {
  items.remove_if([&](const Setting& item) { return item.key.value == item_key; });
}

Setting& Setting::as_map(const Names& allowed_keys) {
  as_open_map(fmt::format("{{{}: ...}}", join(allowed_keys, ": ..., ")), false);
  for (const Setting& item : items) {
    const std::string& name = item.key.value;
    if (index_of(allowed_keys, name)) continue;
    const bool glued = name.find(':') != std::string::npos;
    const bool digits = !name.empty() && std::isdigit(static_cast<unsigned char>(name[0])) != 0;
    item.fail_at_key(fmt::format("unknown key '{}' in {}; {}", name, title(),
                                 glued    ? "YAML needs a space after the colon"
                                 : digits ? "write numbers without commas, as in 0.5 or 1000"
                                          : suggest(name, allowed_keys)));
  }
  return *this;
}

Setting& Setting::as_open_map(std::string_view example, bool order_matters) {
  if (kind == Kind::empty) kind = Kind::map;
  if (kind != Kind::map) fail(fmt::format("{} must be keys with values, as in {}", title(), example));
  check_split_call(*this);
  ordered = order_matters;
  return *this;
}

Setting& Setting::as_list(std::string_view example) {
  if (kind == Kind::empty) kind = Kind::list;
  if (kind != Kind::list) fail(fmt::format("{} must be a list, as in {}", title(), example));
  return *this;
}

Setting& Setting::require(const std::string& item_key, std::string_view example) {
  Setting* item = find(item_key);
  if (item == nullptr)
    fail_at_key(fmt::format("{} has no '{}'; add it, as in {}: {}", title(), item_key, item_key, example));
  return *item;
}

Setting& Setting::get(const std::string& item_key, const std::string& default_value) {
  if (Setting* item = find(item_key)) return *item;
  Setting& item = append({item_key, {}});
  item.kind = default_value.empty() ? Kind::empty : Kind::scalar;
  item.text.value = default_value;
  // A default has no place of its own, so a complaint about it points at what holds it.
  item.key.span = item.text.span = key.value.empty() ? key.span : key.whole();
  item.is_default = true;
  return item;
}

const Text& Setting::word() const {
  if (kind == Kind::empty)
    fail(fmt::format("{} has no value; write one after the colon and a space", title()));
  if (kind != Kind::scalar) fail(fmt::format("{} must be a single value, not a list or keys", title()));
  return text;
}

const Text& Setting::expression() {
  if (kind == Kind::map && items.size() == 1 && items.front().key.value.find('?') != std::string::npos) {
    fail("YAML takes the colon of c ? a : b for a key; put the expression in quotes, or write if(c, a, b)");
  }
  return word();
}

double Setting::number() {
  const double value = constant_value(word(), title());
  if (written.empty()) written = text.value;
  text.value = fmt::format("{}", value);
  return value;
}

double Setting::positive_number() {
  const double value = number();
  if (!(value > 0)) fail(fmt::format("{} is {}; it must be greater than 0", title(), value));
  return value;
}

u64 Setting::count(u64 least, u64 most) {
  const std::string digits = word().value;
  u64 whole = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), whole);
  bool valid = true;
  if (error != std::errc{} || end != digits.data() + digits.size()) {
    const double value = number();
    valid = value >= 0 && value < 0x1p64 && value == std::floor(value);
    whole = valid ? static_cast<u64>(value) : 0;
  }
  if (!valid || whole < least || whole > most) {
    fail(fmt::format("{} is {}; it must be a whole number from {} to {}", title(), digits, grouped(least),
                     grouped(most)));
  }
  if (written.empty()) written = digits;
  text.value = std::to_string(whole);
  return whole;
}

bool Setting::flag() {
  std::string lower = word().value;
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  const auto index = index_of({"true", "false", "yes", "no", "on", "off"}, lower);
  if (!index) fail(fmt::format("{} is '{}'; it must be true or false", title(), text.value));
  if (written.empty()) written = text.value;
  text.value = *index % 2 == 0 ? "true" : "false";
  return *index % 2 == 0;
}

std::size_t Setting::choice(const Names& choices) const {
  const auto index = index_of(choices, word().value);
  if (!index) fail(fmt::format("{} cannot be '{}'; {}", title(), text.value, suggest(text.value, choices)));
  return *index;
}

void Setting::fail(const std::string& message) const {
  if (kind != Kind::scalar || is_default) fail_at_key(message);
  throw InputError(Text{written.empty() ? text.value : written, text.span}.whole(), message);
}

void Setting::fail_at_key(const std::string& message) const {
  throw InputError(is_default ? key.span : key.whole(), message);
}

}  // namespace dynscan
