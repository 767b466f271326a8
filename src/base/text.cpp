#include "base/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cstdio>
#include <cstdlib>

namespace dynscan {
namespace {

// Edits that turn one word into the other, ignoring case; swapping two neighbours is one edit.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  const auto same = [](unsigned char x, unsigned char y) { return std::tolower(x) == std::tolower(y); };
  std::vector<std::vector<std::size_t>> edits(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      std::size_t& best = edits[i][j];
      best = std::max(i, j);
      if (i == 0 || j == 0) continue;
      best = std::min({edits[i - 1][j] + 1, edits[i][j - 1] + 1,
                       edits[i - 1][j - 1] + (same(a[i - 1], b[j - 1]) ? 0 : 1)});
      if (i > 1 && j > 1 && same(a[i - 1], b[j - 2]) && same(a[i - 2], b[j - 1])) {
        best = std::min(best, edits[i - 2][j - 2] + 1);
      }
    }
  }
  return edits[a.size()][b.size()];
}

}  // namespace

std::string join(const Names& names, std::string_view separator) {
  std::string all;
  for (std::size_t i = 0; i < names.size(); ++i) all.append(i == 0 ? "" : separator).append(names[i]);
  return all;
}

std::optional<std::size_t> index_of(const Names& names, std::string_view name) {
  const auto found = std::find(names.begin(), names.end(), name);
  if (found == names.end()) return std::nullopt;
  return static_cast<std::size_t>(found - names.begin());
}

std::string_view trim(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(" \t\r\n") - first + 1);
}

std::string suggest(std::string_view word, const Names& choices) {
  constexpr std::size_t longest_compared = 64;
  const std::string* best = nullptr;
  std::size_t fewest = std::min(word.size(), word.size() / 3 + 2);
  for (const std::string& choice : choices) {
    const std::size_t edits =
        edit_distance(word.substr(0, longest_compared), choice.substr(0, longest_compared));
    if (edits < fewest) {
      fewest = edits;
      best = &choice;
    }
  }
  if (best != nullptr) return fmt::format("did you mean '{}'?", *best);
  if (choices.empty()) return "none is expected here";
  constexpr std::size_t most_listed = 40;
  Names listed(choices.begin(),
               choices.begin() + static_cast<std::ptrdiff_t>(std::min(choices.size(), most_listed)));
  if (choices.size() > most_listed) listed.emplace_back("...");
  return "expected one of: " + join(listed);
}

std::string grouped(std::uint64_t number) {
  std::string digits = std::to_string(number);
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, 1, ',');
  return digits;
}

std::string counted(std::uint64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(number), noun, number == 1 ? "" : "s");
}

std::string readable_bytes(double bytes) {
  for (const char* unit : {"B", "kB", "MB", "GB", "TB", "PB"}) {
    if (bytes < 999.5) return fmt::format("{:.3g} {}", bytes, unit);
    bytes /= 1000;
  }
  return fmt::format("{:.3g} EB", bytes);
}

std::string readable_seconds(double seconds) {
  if (seconds < 100) return fmt::format("{:.2f} s", seconds);
  if (seconds < 6000) return fmt::format("{:.1f} min", seconds / 60);
  if (seconds < 200000) return fmt::format("{:.1f} h", seconds / 3600);
  return fmt::format("{:.3g} days", seconds / 86400);
}

std::optional<std::string> environment(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

void default_environment(const char* name, const char* value) { setenv(name, value, 0); }

}  // namespace dynscan
