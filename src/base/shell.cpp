#include "base/shell.hpp"

namespace dynscan {

std::string shell_word(const Path& path) {
  std::string name = path.string();
  // The argument parser gives a meaning to ++ as well.
  if (name.starts_with('-') || name == "++") name.insert(0, "./");
  constexpr std::string_view plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/:@";
  if (!name.empty() && name.find_first_not_of(plain) == std::string::npos) return name;
  std::string word = "'";
  for (const char c : name) word += c == '\'' ? std::string(R"('\'')") : std::string(1, c);
  return word + "'";
}

std::string resume_command(const Path& output) { return "dynscan resume " + shell_word(output); }

}  // namespace dynscan
