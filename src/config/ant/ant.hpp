// An AnT configuration as the tree of a dynscan config, which still lacks system.source.
#pragma once

#include "base/files.hpp"
#include "config/read_axes.hpp"

namespace dynscan {

bool is_ant_config(const Path& path);

// Those `overrides` that name one of AnT's keys are applied, and removed.
Setting read_ant(const std::shared_ptr<const Source>& file, const FileReader& read, Names& overrides,
                 Names& warnings);

}  // namespace dynscan
