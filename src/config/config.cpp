#include "config/config.hpp"

#include <fmt/core.h>

#include "base/shell.hpp"
#include "config/ant/ant.hpp"
#include "config/antgpu/cfg.hpp"
#include "config/read_scan.hpp"
#include "config/text_file.hpp"
#include "config/yaml.hpp"
#include "scan/field/warnings.hpp"

namespace dynscan {
namespace {

FileReader reader_in(const Path& folder, const InputFiles& given, std::vector<Path>& read) {
  FileReader reader = [folder, &given, &read](const Text& name, u64 most_bytes) -> FileContent {
    const Span where = name.span.size > 1 ? name.span : name.whole();
    if (const auto found = given.find(name.value); found != given.end()) {
      require_at_most(name.value, found->second.bytes().size(), most_bytes, where);
      return found->second;
    }
    read.push_back(std::filesystem::absolute(folder / name.value));
    return read_input(folder / name.value, most_bytes, where);
  };
  reader.folder = folder;
  reader.given = &given;
  reader.used = &read;
  return reader;
}

Setting overridden(Setting root, const Names& overrides) {
  for (const std::string& assignment : overrides) apply_override(root, assignment);
  return root;
}

// Picks the reader by the file's extension, and adds to the config's inputs and warnings.
Setting read_tree(const Path& path, Names overrides, const InputFiles& given, Config& config) {
  const auto file = decode_text(path.string(), read_input(path, largest_config));
  const Path folder = folder_of(path);
  Setting read = is_antgpu_config(path) ? read_antgpu(file, folder, overrides, config.warnings)
                 : is_ant_config(path)
                     ? read_ant(file, reader_in(folder, given, config.inputs), overrides, config.warnings)
                     : parse_yaml(file);
  Setting root = overridden(std::move(read), overrides);
  const Setting* system = root.find("system");
  if (is_ant_config(path) && system != nullptr && system->find("source") == nullptr &&
      system->find("equations") == nullptr) {
    throw InputError(
        path.string() +
        " does not name its system; add the C++ file, which will be run, as in --system model.cpp");
  }
  return root;
}

// Nothing else in an AnT config hints at it.
void warn_of_one_sequence(Config& config) {
  const Scan& scan = config.scan;
  if (scan.axes.size() < 2 || scan.layout.units() > 1 || scan.axes[0].points == 1) return;
  config.warnings.push_back(
      fmt::format("as in AnT, the state is carried from row to row, so all {} run in turn on one core; use "
                  "--backend cpu. With --set scan.{}.carry=false, rows start afresh and run side by side",
                  counted(scan.layout.points, "point"), scan.axes[0].name));
}

void add_plan_warnings(Config& config) {
  for (const Names& warnings : {config.scan.plan.warnings, field_warnings(config.scan)})
    config.warnings.insert(config.warnings.end(), warnings.begin(), warnings.end());
}

// `config` has the default output, and what is known from reading the text.
Config complete_config(Config config, Setting root, const Path& folder, const InputFiles& given) {
  if (const Setting* named = root.kind == Setting::Kind::map ? root.find("output") : nullptr) {
    config.names_output = config.output != named->word().value;
    config.output = named->word().value;
  }
  config.scan = read_scan(std::move(root), reader_in(folder, given, config.inputs));
  add_plan_warnings(config);
  return config;
}

[[noreturn]] void fail_for_memory(const std::string& name) {
  throw InputError(
      fmt::format("{} and the files that it names are too large for the memory that is available; use a "
                  "smaller table or array",
                  name));
}

}  // namespace

Config load_config(const Path& path, const Names& overrides, const InputFiles& given) try {
  if (path.extension() == ".h5") {
    throw InputError(fmt::format("{} is an output, not a config; to go on with it, use: {}", path.string(),
                                 resume_command(path)));
  }
  if (path.extension() == ".ode") {
    throw InputError("an XPPAUT model must become a config first: dynscan convert " + shell_word(path) +
                     " -o " + shell_word(with_suffix(path.stem(), ".yaml")));
  }
  Config config{.output = path.filename().replace_extension(".h5"),
                .inputs = {std::filesystem::absolute(path)}};
  Setting root = read_tree(path, overrides, given, config);
  config = complete_config(std::move(config), std::move(root), folder_of(path), given);
  if (is_ant_config(path)) warn_of_one_sequence(config);
  return config;
} catch (const std::bad_alloc&) {
  fail_for_memory(path.string());
}

Config parse_config(const ConfigText& text, const Names& overrides) try {
  require_at_most(text.name, text.yaml.size(), largest_config);
  return complete_config({.output = "scan.h5"},
                         overridden(parse_yaml(decode_text(text.name, text.yaml)), overrides), text.folder,
                         text.files);
} catch (const std::bad_alloc&) {
  fail_for_memory(text.name);
}

std::string system_override(const Path& path, const Path& system) {
  read_input(system, largest_config);  // A mistake is then reported under the name that the user gave.
  // Named from the config's folder, the scan is the same from wherever the command is run.
  const Path place = std::filesystem::proximate(folder_of(system), folder_of(path)) / system.filename();
  const std::string name = place.lexically_normal().string();
  return "system.source=" + std::string(trim(to_yaml({.kind = Setting::Kind::scalar, .text = {name}})));
}

std::string convert_config(const Path& path, const Names& overrides, const Path& folder, Names& warnings) {
  Config config;
  Setting root = read_tree(path, overrides, {}, config);
  config.scan = complete_config({}, root, folder_of(path), {}).scan;
  warn_of_one_sequence(config);
  warnings = config.warnings;
  std::string& source = root.find("system")->find("source")->text.value;
  if (Path(source).is_relative())
    source = std::filesystem::proximate(folder_of(path) / source, folder).string();
  return to_yaml(root);
}

StoredScan to_stored(const Scan& scan) { return {to_yaml(scan.resolved), scan.files}; }

Scan from_stored(const StoredScan& stored, const std::string& name, const Names& overrides) {
  FileReader read = [&](const Text& file, u64 /*most_bytes*/) {
    if (!stored.files.contains(file.value))
      throw InputError(file.whole(), "this file is not stored with the config");
    return stored.files.at(file.value);
  };
  read.given = &stored.files;
  return read_scan(overridden(parse_yaml(decode_text(name, stored.yaml)), overrides), read);
}

Config changed_config(const Scan& scan, const Names& overrides) try {
  Config config{.scan = from_stored(to_stored(scan), "the config", overrides), .output = "scan.h5"};
  add_plan_warnings(config);
  return config;
} catch (const std::bad_alloc&) {
  fail_for_memory("the config");
}

}  // namespace dynscan
