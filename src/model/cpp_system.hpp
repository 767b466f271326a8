// A system file in AnT's C++: functions on Array<real_t>, which connectSystem() names.
#pragma once

#include "model/c_system.hpp"
#include "model/c_tokens.hpp"

namespace dynscan {

bool is_cpp_system(TokenView file);

CSystem read_cpp_system(const std::shared_ptr<const Source>& file, const Tokens& tokens,
                        const CSystemShape& shape);

}  // namespace dynscan
