#include "config/ant/record.hpp"

#include <fmt/core.h>

#include "config/delimited.hpp"

namespace dynscan::ant {

Record::Record(const Setting* setting, Text name, Names& warnings)
    : setting_(setting), name_(std::move(name)), warnings_(&warnings) {}

const Setting* Record::find(const std::string& key) const {
  return setting_ != nullptr ? setting_->find(key) : nullptr;
}

const Setting& Record::require(const std::string& key, Setting::Kind kind, std::string_view example) const {
  const Setting* found = find(key);
  if (found == nullptr)
    fail(key, fmt::format("{} has no {}; add it, as in {} = {}", name_.value, key, key, example));
  if (found->kind != kind)
    fail(key, fmt::format("{} must be written as in {} = {}", found->title(), key, example));
  return *found;
}

Record Record::record(const std::string& key) const {
  return {has(key) ? &require(key, Setting::Kind::map, "{ ... }") : nullptr, {key, span(key)}, *warnings_};
}

const Record& Record::with_keys(std::string_view keys) const {
  if (setting_ == nullptr) return *this;
  const RowCells words = split_cells(keys, ' ');
  const Names known(words.begin(), words.end());
  for (const Setting& item : setting_->items) {
    const std::string& key = item.key.value;
    if (index_of(known, key.ends_with(']') ? key.substr(0, key.find('[')) + "[]" : key)) continue;
    if (item.added_by_override)
      item.fail_at_key(fmt::format("unknown key '{}' in {}; {}", key, name_.value, suggest(key, known)));
    constexpr std::size_t most_warnings = 50;
    if (warnings_->size() >= most_warnings) continue;
    const std::string advice = suggest(key, known);
    warnings_->emplace_back(
        InputError(item.key.span, fmt::format("the unknown key '{}' is ignored{}", key,
                                              advice.starts_with("did") ? "; " + advice : ""))
            .what());
  }
  return *this;
}

Span Record::span(const std::string& key) const { return has(key) ? find(key)->key.span : name_.span; }

Setting Record::value(const std::string& key, const std::string& default_value) const {
  if (has(key) || default_value.empty()) return require(key, Setting::Kind::scalar, "VALUE");
  return {.kind = Setting::Kind::scalar,
          .path = key,
          .key = {key, name_.span},
          .text = {default_value, name_.span},
          .is_default = true};
}

Text Record::number(const std::string& key, const std::string& default_value) const {
  value(key, default_value).number();
  return value(key, default_value).text;
}

bool Record::flag(const std::string& key, bool default_value) const {
  return value(key, default_value ? "true" : "false").flag();
}

std::vector<Text> Record::numbers(const std::string& key) const {
  std::vector<Text> texts;
  for (Setting item : require(key, Setting::Kind::list, "(1, 2)").items) {
    texts.push_back(item.word());
    item.number();
  }
  return texts;
}

void Record::warn(const std::string& key, const std::string& message) const {
  warnings_->emplace_back(InputError(span(key), message).what());
}

void Record::fail(const std::string& key, const std::string& message) const {
  throw InputError(span(key), message);
}

}  // namespace dynscan::ant
