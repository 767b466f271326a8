// An XPPAUT model as a config.
#pragma once

#include "config/xpp/statements.hpp"

namespace dynscan::xpp {

struct Conversion {
  std::string yaml;  // has passed the checks of `dynscan run`
  Names warnings;    // each with its line
};

// Included files are sought beside the one that the source is named after.
// Throws an InputError that lists the lines which cannot be converted.
Conversion convert(const std::shared_ptr<const Source>& source);

}  // namespace dynscan::xpp
