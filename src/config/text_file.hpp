// Text files as editors and spreadsheets save them.
#pragma once

#include "base/error.hpp"
#include "base/files.hpp"

namespace dynscan {

void require_at_most(const std::string& name, u64 bytes, u64 largest, const Span& named_at = {});

// A missing, unreadable or overlong file is bad input; `named_at` is where the config names it.
Bytes read_input(const Path& path, u64 largest, const Span& named_at = {});

// UTF-8 with plain line ends and no byte order mark, from that or from UTF-16.
std::shared_ptr<const Source> decode_text(const std::string& name, std::string_view bytes);

}  // namespace dynscan
