#include "config/text_file.hpp"

#include <fmt/core.h>
#include <iconv.h>

#include <cerrno>
#include <system_error>

#include "base/text.hpp"

namespace dynscan {
namespace {

std::optional<std::string> to_utf8(const char* encoding, std::string_view bytes) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) return std::nullopt;
  // In pieces, since a table may fill much of the memory and most text does not grow.
  std::string output;
  output.reserve(bytes.size());
  std::string piece(1U << 16, '\0');
  char* in = const_cast<char*>(bytes.data());  // iconv only reads it.
  std::size_t in_left = bytes.size();
  for (bool valid = true; valid && in_left != 0;) {
    char* out = piece.data();
    std::size_t out_left = piece.size();
    valid =
        iconv(converter, &in, &in_left, &out, &out_left) != static_cast<std::size_t>(-1) || errno == E2BIG;
    output.append(piece.data(), out);
  }
  iconv_close(converter);
  if (in_left != 0) return std::nullopt;
  return output;
}

[[noreturn]] void fail_too_large(const std::string& name, u64 largest, const std::string& size,
                                 const Span& named_at) {
  throw InputError(named_at, fmt::format("{} is larger than the limit of {}{}; is it the right file?", name,
                                         readable_bytes(static_cast<double>(largest)), size));
}

}  // namespace

void require_at_most(const std::string& name, u64 bytes, u64 largest, const Span& named_at) {
  if (bytes > largest)
    fail_too_large(name, largest, fmt::format(": it has {} bytes", grouped(bytes)), named_at);
}

Bytes read_input(const Path& path, u64 largest, const Span& named_at) try {
  // A pipe has no size, so only reading can tell.
  std::error_code has_no_size;
  const u64 known_size = file_size(path, has_no_size);
  if (!has_no_size) require_at_most(path.string(), known_size, largest, named_at);
  Bytes bytes = read_file(path, largest + 1);
  if (bytes.size() > largest) fail_too_large(path.string(), largest, "", named_at);
  return bytes;
} catch (const std::system_error& error) {
  throw InputError(named_at, error.what());
}

std::shared_ptr<const Source> decode_text(const std::string& name, std::string_view bytes) {
  const bool wide = bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff");
  std::optional<std::string> decoded = to_utf8(wide ? "UTF-16" : "UTF-8", bytes);
  if (!decoded && !wide) decoded = to_utf8("WINDOWS-1252", bytes);
  if (!decoded || decoded->find('\0') != std::string::npos) {
    throw InputError(name + " is not a text file; save it as UTF-8 text");
  }
  std::string& text = *decoded;
  std::size_t kept = 0;
  for (std::size_t i = text.starts_with("\xef\xbb\xbf") ? 3 : 0; i < text.size(); ++i) {
    if (text[i] != '\r' || text[i + 1] != '\n') text[kept++] = text[i] == '\r' ? '\n' : text[i];
  }
  text.resize(kept);
  return std::make_shared<const Source>(Source{name, std::move(text)});
}

}  // namespace dynscan
