#include "base/error.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <string_view>
#include <system_error>

namespace dynscan {
namespace {

bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\n'; }
bool continues_character(char c) { return (static_cast<unsigned char>(c) & 0xc0U) == 0x80U; }

std::size_t characters(std::string_view text) {
  return text.size() - static_cast<std::size_t>(std::count_if(text.begin(), text.end(), continues_character));
}

std::string located(const Span& where, const std::string& message) {
  if (!where.source) return message;
  const std::string_view text = where.source->text;
  const std::size_t at = std::min(where.begin, text.size());
  const std::size_t line_begin = text.substr(0, at).rfind('\n') + 1;  // npos + 1 is 0
  const std::size_t line_end = std::min(text.find('\n', at), text.size());
  const auto line = 1 + std::count(text.begin(), text.begin() + at, '\n');
  const std::size_t column = 1 + characters(text.substr(line_begin, at - line_begin));

  constexpr std::size_t reach = 100;
  std::size_t first = at - std::min(at - line_begin, reach);
  std::size_t last = std::min(line_end, at + reach);
  while (first < at && continues_character(text[first])) ++first;
  while (last < line_end && continues_character(text[last])) ++last;
  std::string shown(text.substr(first, last - first));
  std::replace_if(
      shown.begin(), shown.end(), [](unsigned char c) { return c < ' '; }, ' ');
  const std::size_t marked = characters(text.substr(at, std::min(where.size, last - at)));
  return fmt::format("{}:{}:{}: {}\n{}\n{}^{}", where.source->name, line, column, message, shown,
                     std::string(characters(text.substr(first, at - first)), ' '),
                     std::string(std::max<std::size_t>(marked, 1) - 1, '~'));
}

}  // namespace

Span Text::part(std::size_t offset, std::size_t size) const {
  if (!span.source) return span;
  // The value's visible characters stand in the source in the same order.
  std::size_t at = span.begin;
  for (std::size_t i = 0; i <= offset && i < value.size(); ++i) {
    if (is_blank(value[i])) continue;
    at = span.source->text.find(value[i], at);
    if (at == std::string::npos) return span;
    if (i < offset) ++at;
  }
  return {span.source, at, size};
}

InputError::InputError(const Span& where, const std::string& message)
    : ConfigError(located(where, message)) {}

void fail_with_errno(const std::string& what) {
  throw std::system_error(errno, std::generic_category(), what);
}

}  // namespace dynscan
