// One {record} of an AnT config. A record that is left out reads as an empty one, with AnT's defaults.
#pragma once

#include "scan/setting.hpp"

namespace dynscan::ant {

class Record {
 public:
  Record(const Setting* setting, Text name, Names& warnings);

  Record record(const std::string& key) const;
  // Warns of other keys, or refuses them if --set gave them. `keys` are parted by spaces, and key[] stands
  // for any index.
  const Record& with_keys(std::string_view keys) const;

  bool has(const std::string& key) const { return find(key) != nullptr; }
  // Where the key stands, or else the record.
  Span span(const std::string& key = "") const;

  // A single value. Without a default it must be given.
  Setting value(const std::string& key, const std::string& default_value = "") const;
  // The same as it is written, once it is known to be a number.
  Text number(const std::string& key, const std::string& default_value = "") const;
  bool flag(const std::string& key, bool default_value = false) const;
  // A list of numbers, which must be given.
  std::vector<Text> numbers(const std::string& key) const;

  void warn(const std::string& key, const std::string& message) const;
  [[noreturn]] void fail(const std::string& key, const std::string& message) const;
  Names& warnings() const { return *warnings_; }

 private:
  const Setting* find(const std::string& key) const;
  const Setting& require(const std::string& key, Setting::Kind kind, std::string_view example) const;

  const Setting* setting_;
  Text name_;
  Names* warnings_;
};

}  // namespace dynscan::ant
