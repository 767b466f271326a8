#include "config/xpp/convert.hpp"

#include "base/host.hpp"
#include "cli/commands.hpp"
#include "config/ant/ant.hpp"
#include "config/antgpu/cfg.hpp"
#include "config/text_file.hpp"
#include "export/text_output.hpp"

namespace dynscan {
namespace {

// Picks the reader by the file's extension. XPPAUT asks for none, so its reader takes what is left.
std::string yaml_of(const Path& model, const Path& system, const Path& to) {
  const std::string extension = model.extension().string();
  if (index_of({".yaml", ".yml", ".h5"}, extension)) {
    throw InputError(model.string() +
                     " is dynscan's own; convert takes an XPPAUT .ode or an AnTGPU .cfg file, or AnT's .ant");
  }
  Names warnings;
  std::string yaml;
  if (is_antgpu_config(model) || is_ant_config(model)) {
    yaml = convert_config(model, with_system({model, system}), folder_of(to), warnings);
  } else {
    if (!system.empty()) throw InputError("--system is for a config of AnT's, whose name ends in .ant");
    const xpp::Conversion conversion =
        xpp::convert(decode_text(model.string(), read_input(model, xpp::largest_file)));
    warnings = conversion.warnings;
    yaml = conversion.yaml;
  }
  for (const std::string& warning : warnings) warn("config", warning);
  return yaml;
}

}  // namespace

ExitCode convert_command(const Path& from, const Path& system, const Path& to, bool overwrite) {
  if (TextOutput::replaces_file(to)) {
    for (const Path& input : {from, system}) {
      if (std::filesystem::exists(input) && std::filesystem::equivalent(input, to))
        throw InputError("the YAML would replace the model; give it another name with -o");
    }
    if (!overwrite) throw InputError(to.string() + " exists; to replace it, pass --overwrite");
  }
  const std::string yaml = yaml_of(from, system, to);
  TextOutput output(to);
  output.write(yaml);
  output.finish();
  return exit_complete;
}

}  // namespace dynscan
