// Builds the tree of a config, for the readers of other programs' files.
#pragma once

#include "scan/setting.hpp"

namespace dynscan {

inline void put(Setting& holder, const std::string& key, const Text& value) {
  Setting& item = holder.append({key, value.span});
  item.kind = Setting::Kind::scalar;
  item.text = value;
}

inline Setting& add_map(Setting& holder, const std::string& key, const Span& where = {}) {
  Setting& map = holder.append({key, where});
  map.kind = Setting::Kind::map;
  return map;
}

inline Setting& add_list(Setting& holder, const std::string& key) {
  Setting& list = holder.append({key});
  list.kind = Setting::Kind::list;
  return list;
}

inline std::string indexed(const std::string& key, u64 index) {
  return key + "[" + std::to_string(index) + "]";
}

// The name of a text file that is written beside the output.
inline Text without_folder(Text name, Names& warnings) {
  if (const std::size_t slash = name.value.find_last_of("/\\"); slash != std::string::npos) {
    warnings.emplace_back(
        InputError(name.span, "the folder is ignored; the file is written beside the output").what());
    name.value.erase(0, slash + 1);
  }
  return name;
}

// A key or a line that was ignored is the likely cause of an error.
template <class F>
Setting with_warnings_in_errors(const Names& warnings, const F& translate) try {
  return translate();
} catch (const InputError& error) {
  std::string message = error.what();
  for (const std::string& warning : warnings) message += "\nwarning: " + warning;
  throw InputError(message);
}

}  // namespace dynscan
