// A system file: the scalar part of OpenCL C in AnTGPU's sections, or AnT's C++. It is the one place where a
// user's text becomes code.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/error.hpp"

namespace dynscan {

struct CSystem {
  std::shared_ptr<const Source> file;
  std::string code;     // defines opencl::user::dyn_Model, as kernels/source/model.hpp expects it
  std::string meaning;  // the same for files that differ only in comments and layout
  bool has_memory = false;
  bool uses_time = false;
  bool has_symbol = false;
  char first_symbol = '?';          // the first that #symbol names
  std::optional<Span> long_symbol;  // one of several characters, which cannot be stored
};

struct CSystemShape {
  std::size_t variables = 1;
  std::size_t parameters = 0;
  bool single_precision = false;
  bool is_flow = false;
  std::optional<std::size_t> step_size;  // the parameter with which a map can step an ODE of AnT's
};

CSystem read_c_system(const std::shared_ptr<const Source>& file, const CSystemShape& shape);

}  // namespace dynscan
