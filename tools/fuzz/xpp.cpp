// Seeds: tests/data/*.ode tools/fuzz/seeds/*.ode
#include "config/xpp/convert.hpp"
#include "fuzz.hpp"

void dynscan::fuzz(const std::shared_ptr<const Source>& source) {
  // It would read this machine's files.
  if (source->text.find("#include") != std::string::npos) return;
  // The converter has written something wrong if the config's syntax is what fails.
  try {
    xpp::convert(source);
  } catch (const InputError& error) {
    const std::string_view message = error.what();
    for (const char* symptom :
         {"run this: this is not valid YAML", "run this: unexpected", "run this: unknown"}) {
      if (message.substr(0, message.find('\n')).find(symptom) != std::string_view::npos) std::abort();
    }
  }
}
