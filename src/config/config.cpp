#include "config/config.hpp"

#include <fmt/core.h>

#include "base/shell.hpp"
#include "config/antgpu/cfg.hpp"
#include "config/read_scan.hpp"
#include "config/text_file.hpp"
#include "config/yaml.hpp"
#include "scan/field/warnings.hpp"

namespace dynscan {
namespace {

FileReader reader_beside(const Path& config) {
  return [folder = folder_of(config)](const Text& name, u64 most_bytes) {
    return read_input(folder / name.value, most_bytes, name.span.size > 1 ? name.span : name.whole());
  };
}

}  // namespace

Config load_config(const Path& path, const Names& overrides) try {
  if (path.extension() == ".h5") {
    throw InputError(fmt::format("{} is an output, not a config; to go on with it, use: {}", path.string(),
                                 resume_command(path)));
  }
  const auto file = decode_text(path.string(), read_input(path, largest_config));
  Names left = overrides;
  Names warnings;
  Setting root =
      is_antgpu_config(path) ? read_antgpu(file, folder_of(path), left, warnings) : parse_yaml(file);
  for (const std::string& assignment : left) apply_override(root, assignment);
  const Setting* named = root.kind == Setting::Kind::map ? root.find("output") : nullptr;
  Path output = named != nullptr ? Path(named->word().value) : path.filename().replace_extension(".h5");
  Scan scan = read_scan(std::move(root), reader_beside(path));
  for (const std::string& warning : field_warnings(scan)) warnings.push_back(warning);
  return {std::move(scan), std::move(output), std::move(warnings)};
} catch (const std::bad_alloc&) {
  throw InputError(
      fmt::format("{} and the files that it names are too large for the memory that is available; use a "
                  "smaller table or array",
                  path.string()));
}

std::string convert_antgpu(const Path& path, const Path& folder, Names& warnings) {
  Names no_overrides;
  Setting root = read_antgpu(decode_text(path.string(), read_input(path, largest_config)), folder_of(path),
                             no_overrides, warnings);
  read_scan(root, reader_beside(path));
  std::string& source = root.find("system")->find("source")->text.value;
  if (Path(source).is_relative())
    source = std::filesystem::proximate(folder_of(path) / source, folder).string();
  return to_yaml(root);
}

StoredScan to_stored(const Scan& scan) { return {to_yaml(scan.resolved), scan.files}; }

Scan from_stored(const StoredScan& stored, const std::string& name) {
  return read_scan(parse_yaml(decode_text(name, stored.yaml)), [&](const Text& file, u64 /*most_bytes*/) {
    if (!stored.files.contains(file.value))
      throw InputError(file.whole(), "this file is not stored with the config");
    return stored.files.at(file.value);
  });
}

}  // namespace dynscan
