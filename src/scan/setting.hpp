// A config as a tree, whatever format it came from. Reading a setting also resolves it: defaults are
// written into the tree and numbers get one spelling, so that the tree then states the whole scan.
#pragma once

#include <list>
#include <string>
#include <string_view>

#include "base/bytes.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace dynscan {

// Counts up to this are exact in a double.
constexpr u64 largest_count = u64{1} << 53;

struct Setting {
  enum class Kind { empty, scalar, list, map };

  Kind kind = Kind::empty;
  std::string path;  // orbit.steps
  Text key;
  Text text;
  std::list<Setting> items;
  bool ordered = false;  // a map in which the order of keys has a meaning
  bool is_default = false;
  bool added_by_override = false;
  std::string written;  // the text before it was given its one spelling

  Setting& append(Text item_key);
  Setting* find(std::string_view item_key);
  const Setting* find(std::string_view item_key) const;
  void erase(std::string_view item_key);

  // Refuses other keys.
  Setting& as_map(const Names& allowed_keys);
  // A map whose keys the user chooses.
  Setting& as_open_map(std::string_view example, bool order_matters);
  Setting& as_list(std::string_view example);
  Setting& require(const std::string& item_key, std::string_view example);
  Setting& get(const std::string& item_key, const std::string& default_value);

  const Text& expression();
  const Text& word() const;
  double number();
  double positive_number();
  u64 count(u64 least, u64 most = largest_count);
  bool flag();
  std::size_t choice(const Names& choices) const;

  std::string title() const { return path.empty() ? "the config" : path; }
  // Points at the value, or at the key where the value is not one word.
  [[noreturn]] void fail(const std::string& message) const;
  [[noreturn]] void fail_at_key(const std::string& message) const;
};

// The first few differences between two resolved trees, as "path: 1 there, 2 here".
Names differences(const Setting& there, const Setting& here);

}  // namespace dynscan
