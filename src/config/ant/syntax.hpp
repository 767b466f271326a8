// The text of an AnT config: key = value with commas between, (lists), {records} and comments after #.
#pragma once

#include "scan/setting.hpp"

namespace dynscan::ant {

Setting parse(const std::shared_ptr<const Source>& file);

// Applies KEY.PATH=VALUE if the path is one of AnT's, and returns whether it is.
bool override_with(Setting& root, const std::string& assignment);

}  // namespace dynscan::ant
