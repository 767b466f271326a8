// The text of kernels/, which the build embeds in the program.
#pragma once

#include <string_view>

namespace dynscan {

// `path` is as in an #include: kernels/lanes.hpp.
std::string_view kernel_header(std::string_view path);

}  // namespace dynscan
