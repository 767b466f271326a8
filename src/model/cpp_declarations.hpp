// The outermost declarations of a C++ system file.
#pragma once

#include "model/c_tokens.hpp"

namespace dynscan {

struct CppFunction {
  std::string name;
  std::span<Token> whole;
  TokenView arguments;    // without the brackets
  std::span<Token> body;  // without the braces
};

// Lists the functions that `code` defines. Orbits run side by side, and would all share a global or static
// variable, so those are made constant, or refused if they cannot be. The brackets must pair up.
std::vector<CppFunction> read_cpp_declarations(Tokens& code);

}  // namespace dynscan
