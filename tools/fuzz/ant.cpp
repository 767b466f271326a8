// Seeds: configs/ant/*.ant tests/data/ant/*.ant tools/fuzz/seeds/*.ant
#include "config/ant/ant.hpp"

#include "config/read_scan.hpp"
#include "config/yaml.hpp"
#include "fuzz.hpp"

void dynscan::fuzz(const std::shared_ptr<const Source>& source) {
  const FileReader read = [](const Text& name, u64 /*most_bytes*/) -> FileContent {
    if (name.value != "model.c") return Bytes("1 2\n3 4\n");
    return Bytes("#program\n#symbol\n");
  };
  Names overrides;
  Names warnings;
  Setting root = read_ant(source, read, overrides, warnings);
  apply_override(root, "system.source=model.c");
  const std::string yaml = to_yaml(read_scan(root, read).resolved);
  // An output stores this text, and `resume` has to run it.
  try {
    read_scan(parse_yaml(decode_text("stored", yaml)), read);
  } catch (const InputError&) {
    std::abort();
  }
}
