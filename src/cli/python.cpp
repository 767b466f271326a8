#include <unistd.h>

#include <cstdlib>

#include "cli/commands.hpp"

namespace dynscan {

void python_command(const std::string& command, Names arguments) {
  const Path self = std::filesystem::read_symlink("/proc/self/exe");
  const Path program = self.parent_path() / "dynscan-plot";
  if (!std::filesystem::exists(program)) {
    throw std::runtime_error(command + " needs the program " + program.string() +
                             ", which is missing; install it beside dynscan, or use dynscan export");
  }
  setenv("DYNSCAN_COMMAND", command.c_str(), 1);
  setenv("DYNSCAN_PROGRAM", self.c_str(), 1);
  arguments.insert(arguments.begin(), program.string());
  std::vector<char*> words;
  for (std::string& argument : arguments) words.push_back(argument.data());
  words.push_back(nullptr);
  execv(words[0], words.data());
  fail_with_errno("cannot start " + program.string());
}

}  // namespace dynscan
