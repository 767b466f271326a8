#include "config/mesh/gmsh_stream.hpp"

#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <cstring>

#include "base/text.hpp"
#include "config/text_file.hpp"

namespace dynscan {
namespace {

constexpr std::string_view gmsh_blanks = " \t\r\n";

// As in "$MeshFormat 4.1 1 8", where the second number tells.
bool declares_binary(std::string_view bytes) {
  const std::string_view head = bytes.substr(0, 32);
  return head.starts_with("$MeshFormat") && head.find(" 1 8") != std::string_view::npos;
}

}  // namespace

GmshStream::GmshStream(const std::string& name, std::string_view bytes)
    : name_(name),
      text_(declares_binary(bytes) ? nullptr : decode_text(name, bytes)),
      rest_(text_ ? text_->text : bytes),
      last_(rest_.substr(0, 0)) {}

void GmshStream::fail(const std::string& problem) const {
  if (text_) {
    throw InputError({text_, static_cast<std::size_t>(last_.data() - text_->text.data()), last_.size()},
                     problem);
  }
  throw InputError(fmt::format("{}: {}", name_, problem));
}

std::string_view GmshStream::word(std::string_view what) {
  const std::size_t begin = rest_.find_first_not_of(gmsh_blanks);
  if (begin == std::string_view::npos) fail(fmt::format("the file is cut short: {} is missing", what));
  rest_.remove_prefix(begin);
  last_ = rest_.substr(0, rest_.find_first_of(gmsh_blanks));
  rest_.remove_prefix(last_.size());
  return last_;
}

std::string GmshStream::rest_of_line() {
  const std::string_view line = rest_.substr(0, rest_.find('\n'));
  rest_.remove_prefix(std::min(line.size() + 1, rest_.size()));
  return std::string(trim(line.substr(0, line.find('\r'))));
}

std::string_view GmshStream::begin_section() {
  // Gmsh too passes over any text between sections.
  const std::size_t begin = rest_.find('$');
  if (begin == std::string_view::npos) return {};
  rest_.remove_prefix(begin);
  section_ = word("a section").substr(1);
  if (section_.empty()) fail("a section has no name");
  rest_of_line();
  return section_;
}

void GmshStream::end_section() {
  const std::string end = fmt::format("$End{}", section_);
  if (word(end) != end) fail(fmt::format("{} should come here; the section holds more than it says", end));
}

void GmshStream::skip_section() {
  const std::size_t end = rest_.find(fmt::format("$End{}", section_));
  if (end == std::string_view::npos) fail("the file is cut short: a section has no end");
  rest_.remove_prefix(end);
  end_section();
}

template <class Number>
Number GmshStream::written(std::string_view what) {
  const std::string_view text = word(what);
  if (text.starts_with('$')) fail(fmt::format("the section holds less than it says: {} is missing", what));
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size())
    fail(fmt::format("{} must be a {}number", what, std::is_integral_v<Number> ? "whole " : ""));
  return value;
}

template <class Number>
Number GmshStream::next(std::string_view what) {
  if (!binary_) return written<Number>(what);
  if (rest_.size() < sizeof(Number)) fail(fmt::format("the file is cut short: {} is missing", what));
  Number value{};
  std::memcpy(&value, rest_.data(), sizeof value);
  rest_.remove_prefix(sizeof value);
  return value;
}

std::uint64_t GmshStream::checked(std::uint64_t count, std::string_view what) const {
  if (count > rest_.size())
    fail(fmt::format("the file is cut short or damaged: {} is {}, which it cannot hold", what,
                     grouped(count)));
  return count;
}

std::uint64_t GmshStream::written_size(std::string_view what) { return written<std::uint64_t>(what); }

std::uint64_t GmshStream::written_count(std::string_view what) {
  const std::uint64_t count = checked(written_size(what), what);
  if (binary_ && rest_.starts_with('\n')) rest_.remove_prefix(1);
  return count;
}

void GmshStream::turn_binary() {
  if (text_) fail("the file says that it is binary, but has been saved as text; write it again with Gmsh");
  rest_of_line();
  binary_ = true;
  if (tag("the mark of the byte order") != 1)
    fail("the file is damaged, or from a machine of another byte order; save it as text");
}

std::int32_t GmshStream::tag(std::string_view what) { return next<std::int32_t>(what); }
std::uint64_t GmshStream::size(std::string_view what) { return next<std::uint64_t>(what); }

double GmshStream::real(std::string_view what) {
  const auto value = next<double>(what);
  if (!std::isfinite(value)) fail(fmt::format("{} must be a finite number", what));
  return value;
}

}  // namespace dynscan
