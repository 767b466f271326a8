// What a kernel template is told: a value for each of its keys (see kernels/keys.hpp). It holds numbers and
// graph nodes only, so none of the user's text can reach generated code.
#pragma once

#include <concepts>
#include <string>
#include <vector>

#include "base/device_data.hpp"
#include "kernels/keys.hpp"
#include "model/graph.hpp"

namespace dynscan {

enum class Target { cpu, gpu };

// A part of the shape that differs between the back ends. A choice that only a GPU has to make then never
// makes the CPU compile again.
template <class T>
struct ByTarget {
  T cpu;
  T gpu;

  const T& on(Target target) const { return target == Target::cpu ? cpu : gpu; }
};

using Integers = std::vector<std::int64_t>;

template <class T>
concept WholeNumber = std::integral<T> && !std::same_as<T, bool>;

struct KernelSettings {
  struct Constant {
    enum class Form { flag, size, list };

    std::string name;
    Form form = Form::size;
    ByTarget<Integers> values;
  };

  struct Argument {
    enum class Type { count, number, rounded };

    std::string name;
    Type type = Type::count;
    bool is_list = false;
    std::vector<u64> counts;
    std::vector<double> numbers;
    DeviceData data;
  };

  struct Function {
    enum class Kind { terms, start_terms, tangent_terms, joint_terms, exact_terms };

    std::string name;
    Kind kind = Kind::terms;
    Nodes outputs;

    bool takes_vectors() const { return kind == Kind::tangent_terms || kind == Kind::joint_terms; }
  };

  std::vector<Constant> constants;
  std::vector<Argument> arguments;
  std::vector<Function> functions;

  void set(dyn::key::Flag key, ByTarget<bool> value);
  void set(dyn::key::Size key, ByTarget<std::int64_t> value);
  void set(dyn::key::Sizes key, const ByTarget<Integers>& values);
  void set(dyn::key::Flag key, std::same_as<bool> auto value) { set(key, ByTarget<bool>{value, value}); }
  void set(dyn::key::Size key, WholeNumber auto value) {
    set(key, ByTarget<std::int64_t>{static_cast<std::int64_t>(value), static_cast<std::int64_t>(value)});
  }
  void set(dyn::key::Sizes key, const Integers& values) { set(key, ByTarget<Integers>{values, values}); }

  void set(dyn::key::Count key, WholeNumber auto value) {
    arguments.push_back({.name = key.name, .counts = {static_cast<u64>(value)}});
  }
  void set(dyn::key::Counts key, const std::vector<u64>& values);
  void set(dyn::key::Data key, const DeviceData& data) {
    arguments.push_back({.name = key.name, .is_list = true, .data = data});
  }
  void set(dyn::key::Number key, double value);
  void set(dyn::key::Numbers key, const std::vector<double>& values);
  void set(dyn::key::Rounded key, double value);
  void set(dyn::key::RoundedList key, const std::vector<double>& values);

  void set(dyn::key::Terms key, const Nodes& outputs);
  void set(dyn::key::StartTerms key, const Nodes& outputs);
  void set(dyn::key::TangentTerms key, const Nodes& outputs);
  void set(dyn::key::JointTerms key, const Nodes& outputs);
  void set(dyn::key::ExactTerms key, const Nodes& outputs);
};

}  // namespace dynscan
