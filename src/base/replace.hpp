// Puts a new file in the place of an old one, so that no failure leaves half of either.
#pragma once

#include "base/files.hpp"

namespace dynscan {

// The file that writing to `path` would reach; it need not exist.
Path follow_links(Path path);

// Whether `path` is a pipe, a device or an open descriptor such as /dev/stdout. Those are written directly.
bool is_stream(const Path& path);

// A hidden, unused name in the folder of `path`, from which a rename can put a file there.
Path draft_beside(const Path& path);

// The file changes whole or not at all. It keeps its permissions, and a link to it stays a link.
void replace_file(const Path& path, std::string_view bytes);

// Gives `draft` the name `path`. A file that has the name is first renamed to NAME.old, or NAME.old2 and so
// on, with a warning.
void publish_and_keep_old(const Path& draft, const Path& path);

}  // namespace dynscan
