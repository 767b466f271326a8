// YAML to a tree of settings, and back.
#pragma once

#include "scan/setting.hpp"

namespace dynscan {

Setting parse_yaml(const std::shared_ptr<const Source>& source);
std::string to_yaml(const Setting& root);

// Applies one KEY.PATH=VALUE, where VALUE is YAML. `null` removes the key.
void apply_override(Setting& root, const std::string& assignment);

}  // namespace dynscan
