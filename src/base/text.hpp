// Wording for messages.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace dynscan {

using Names = std::vector<std::string>;

std::string join(const Names& names, std::string_view separator = ", ");
std::optional<std::size_t> index_of(const Names& names, std::string_view name);
std::string_view trim(std::string_view text);

// "did you mean 'a'?" where a choice is close to `word`, otherwise "expected one of: a, b".
std::string suggest(std::string_view word, const Names& choices);

std::string grouped(std::uint64_t number);                         // 1,000,000
std::string counted(std::uint64_t number, std::string_view noun);  // 1 point, 2 points
std::string readable_bytes(double bytes);
std::string readable_seconds(double seconds);

std::optional<std::string> environment(const char* name);
// Sets a variable unless the user has. Call it before any thread starts.
void default_environment(const char* name, const char* value);

}  // namespace dynscan
