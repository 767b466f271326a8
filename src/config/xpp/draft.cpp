#include "config/xpp/draft.hpp"

#include <algorithm>
#include <cstdlib>

#include "config/config.hpp"

namespace dynscan::xpp {

std::string scalar(const std::string& text) {
  // Other YAML readers also take the last of these for truth values.
  const bool special =
      text.size() <= 5 && index_of({"null", "true", "false", "yes", "no", "on", "off"}, lower_case(text));
  return special ? '"' + text + '"' : text;
}

void Draft::add(int depth, const std::string& text, const Statement* origin) {
  if (origin != nullptr) add_comments(depth, *origin);
  text_.append(2 * static_cast<std::size_t>(depth), ' ').append(text).append("\n");
  origins_.push_back(origin);
}

void Draft::add_entry(int depth, const std::string& key, const std::string& value, const Statement* origin) {
  add(depth, scalar(key) + ": " + scalar(value), origin);
}

void Draft::add_comment(int depth, const std::string& text) {
  // What any YAML reader takes for a line's end would let the rest of a comment become settings.
  std::string line(trim(text));
  std::replace_if(
      line.begin(), line.end(), [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
  for (const std::string_view line_end : {"\u0085", "\u2028", "\u2029"}) {
    for (std::size_t at = 0; (at = line.find(line_end, at)) != std::string::npos;)
      line.replace(at, line_end.size(), line_end.size(), ' ');
  }
  add(depth, line.empty() ? "#" : "# " + line);
}

void Draft::add_comments(int depth, const Statement& statement) {
  if (!commented_.insert(&statement).second) return;
  for (const std::string& comment : statement.comments) add_comment(depth, comment);
}

void Draft::check(const Statement& otherwise) const {
  try {
    from_stored({text_, {}}, "");
  } catch (const InputError& error) {
    // The message reads ":LINE:COLUMN: cause", and then shows the line.
    const std::string message = error.what();
    const bool located = message.starts_with(':');
    const std::size_t line = located ? std::strtoul(message.c_str() + 1, nullptr, 10) : 0;
    const Statement* origin = line >= 1 && line <= origins_.size() ? origins_[line - 1] : nullptr;
    (origin != nullptr ? *origin : otherwise).fail("dynscan cannot run this: " + cause_in(error));
  }
}

}  // namespace dynscan::xpp
