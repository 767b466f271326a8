// A netCDF file, read through the netCDF library. That pulls in dozens of others, so it is loaded only when
// the first file is opened. Every failure is an InputError that names the file.
#pragma once

#include "data/source.hpp"

namespace dynscan {

class NetcdfFile {
 public:
  struct Type {
    enum class Kind { other, signed_integer, unsigned_integer, real };

    Kind kind = Kind::other;
    int bytes = 0;
    double default_fill = 0;  // what the library gives for values that were never written

    bool operator==(const Type&) const = default;
  };
  struct Variable {
    std::string name;
    int number = 0;
    Type type;
    Names dimensions;
    std::vector<std::size_t> shape;
  };
  struct Attribute {
    Type type;
    std::vector<double> numbers;
    std::string text;
  };

  virtual ~NetcdfFile() = default;

  // It is empty if the variable has none of that name.
  virtual Attribute attribute(const Variable& variable, const char* key) const = 0;
  // The numbers as they are stored.
  virtual std::vector<double> read(const Variable& variable, const Box& box) const = 0;

  std::string name;                 // for messages
  std::vector<Variable> variables;  // of the root group
};

// `path` is always taken for a local file, whatever it looks like.
std::shared_ptr<const NetcdfFile> open_netcdf(const std::string& name, const Path& path);

}  // namespace dynscan
