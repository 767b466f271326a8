#include "export/cells.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace dynscan {
namespace {

template <class T>
void append_digits(std::string& line, T number) {
  if (std::isnan(number)) {
    line += "NaN";
    return;
  }
  std::array<char, 32> digits;
  line.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr);
}

// Reads the bytes as the one of the types that has their size.
template <class T, class... Larger, class F>
void visit_sized(std::string_view bytes, F&& visit) {
  if constexpr (sizeof...(Larger) > 0) {
    if (bytes.size() > sizeof(T)) return visit_sized<Larger...>(bytes, visit);
  }
  visit(Unpacker(bytes).get<T>());
}

template <class F>
void visit_number(const StoredValue& value, F&& visit) {
  switch (value.kind) {
    case ValueKind::signed_integer:
      return visit_sized<std::int8_t, std::int16_t, std::int32_t, std::int64_t>(value.bytes, visit);
    case ValueKind::unsigned_integer:
      return visit_sized<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>(value.bytes, visit);
    case ValueKind::real: return visit_sized<float, double>(value.bytes, visit);
    case ValueKind::text: break;
  }
}

bool is_letter(unsigned char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c >= 0x80; }

// Whether a spreadsheet could take it for a number, a formula, a truth value or a date such as MAR1.
bool needs_apostrophe(std::string_view text) {
  if (text.empty()) return false;
  std::string word(text.begin(), std::find_if_not(text.begin(), text.end(), is_letter));
  if (word.empty()) return text[0] != '_';
  for (char& c : word) c |= 0x20;
  if (word.size() == text.size()) return word == "true" || word == "false";
  constexpr std::string_view months =
      " january february march april may june july august september october november december";
  return word.size() >= 3 && months.find(" " + word) != std::string_view::npos;
}

}  // namespace

void append_number(std::string& line, double number) { append_digits(line, number); }

void append_text(std::string& line, std::string_view text, TextFormat format) {
  const bool csv = format == TextFormat::csv;
  // Spreadsheets in many countries part cells at semicolons.
  const bool quoted = !csv || text.empty() || text.find_first_of(",;\" \t\r\n") != std::string_view::npos;
  if (quoted) line += '"';
  if (csv && needs_apostrophe(text)) line += '\'';
  for (const char c : text) {
    if (c == '"') {
      line += csv ? "\"\"" : "\\042";
    } else if (c == '\\' && !csv) {
      line += "\\134";
    } else {
      line += c;
    }
  }
  if (quoted) line += '"';
}

void append_value(std::string& line, const StoredValue& value, TextFormat format) {
  const std::string_view bytes = value.bytes;
  if (!value.computed) {
    // Leaving the point out would break the grid that gnuplot's pm3d needs.
    if (format == TextFormat::gnuplot) line += "NaN";
    return;
  }
  if (value.kind == ValueKind::text) return append_text(line, bytes.substr(0, bytes.find('\0')), format);
  visit_number(value, [&](auto number) { append_digits(line, number); });
}

double number_in(const StoredValue& value) {
  double found = NAN;
  if (value.computed) visit_number(value, [&](auto number) { found = static_cast<double>(number); });
  return found;
}

std::string header_line(const Names& columns, TextFormat format) {
  if (format == TextFormat::gnuplot) return "# " + join(columns, " ") + "\n";
  std::string line;
  for (const std::string& name : columns) {
    append_text(line, name, format);
    line += &name == &columns.back() ? '\n' : ',';
  }
  return line;
}

}  // namespace dynscan
