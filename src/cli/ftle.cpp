#include <fmt/core.h>

#include "cli/commands.hpp"
#include "config/yaml.hpp"

namespace dynscan {

ConfigArguments flow_map_config(const FlowMapArguments& given) {
  const auto quoted = [](const std::string& text) {
    return std::string(trim(to_yaml({.kind = Setting::Kind::scalar, .text = {text}})));
  };
  std::string text = "system:\n  type: flowmap\n  data:\n";
  for (const auto& [key, path] :
       {std::pair{"coords", given.coords}, {"faces", given.faces}, {"flowmap", given.flowmap}})
    text += fmt::format("    {}:\n      file: {}\n", key, quoted(path.string()));
  text += fmt::format("orbit:\n  time: {}\nanalysis: {{ftle: {{}}}}\noutput: ftle.h5\n", quoted(given.time));
  return {.path = "dynscan ftle", .text = text};
}

}  // namespace dynscan
