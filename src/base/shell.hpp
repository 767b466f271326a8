// File names in the commands that messages suggest.
#pragma once

#include "base/files.hpp"

namespace dynscan {

// The path as one word that can be pasted into a POSIX shell, and that dynscan will not take for an option.
std::string shell_word(const Path& path);
std::string resume_command(const Path& output);

}  // namespace dynscan
