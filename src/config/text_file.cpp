#include "config/text_file.hpp"

#include <fmt/core.h>
#include <iconv.h>

#include <system_error>

#include "base/text.hpp"

namespace dynscan {
namespace {

std::optional<std::string> to_utf8(const char* encoding, std::string_view bytes) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) return std::nullopt;
  std::string input(bytes);
  std::string output(3 * input.size(), '\0');
  char* in = input.data();
  char* out = output.data();
  std::size_t in_left = input.size();
  std::size_t out_left = output.size();
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  if (in_left != 0) return std::nullopt;
  output.resize(output.size() - out_left);
  return output;
}

}  // namespace

Bytes read_input(const Path& path, u64 largest, const Span& named_at) {
  try {
    Bytes bytes = read_file(path, largest + 1);
    if (bytes.size() <= largest) return bytes;
  } catch (const std::system_error& error) {
    throw InputError(named_at, error.what());
  }
  throw InputError(named_at, fmt::format("{} is larger than the limit of {}; is it the right file?",
                                         path.string(), readable_bytes(static_cast<double>(largest))));
}

std::shared_ptr<const Source> decode_text(const std::string& name, std::string_view bytes) {
  const bool wide = bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff");
  std::optional<std::string> decoded = to_utf8(wide ? "UTF-16" : "UTF-8", bytes);
  if (!decoded && !wide) decoded = to_utf8("WINDOWS-1252", bytes);
  if (!decoded || decoded->find('\0') != std::string::npos) {
    throw InputError(name + " is not a text file; save it as UTF-8 text");
  }
  std::string_view rest = *decoded;
  if (rest.starts_with("\xef\xbb\xbf")) rest.remove_prefix(3);
  std::string text;
  text.reserve(rest.size());
  for (std::size_t i = 0; i < rest.size(); ++i) {
    if (rest[i] != '\r') {
      text += rest[i];
    } else if (!rest.substr(i + 1).starts_with('\n')) {
      text += '\n';
    }
  }
  return std::make_shared<const Source>(Source{name, std::move(text)});
}

}  // namespace dynscan
