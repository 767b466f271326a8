#include "scan/kernel_settings.hpp"

namespace dynscan {

void KernelSettings::set(dyn::key::Flag key, ByTarget<bool> value) {
  constants.push_back({key.name, Constant::Form::flag, {{value.cpu}, {value.gpu}}});
}

void KernelSettings::set(dyn::key::Size key, ByTarget<std::int64_t> value) {
  constants.push_back({key.name, Constant::Form::size, {{value.cpu}, {value.gpu}}});
}

void KernelSettings::set(dyn::key::Sizes key, const ByTarget<Integers>& values) {
  constants.push_back({key.name, Constant::Form::list, values});
}

void KernelSettings::set(dyn::key::Counts key, const std::vector<u64>& values) {
  arguments.push_back({.name = key.name, .is_list = true, .counts = values});
}

void KernelSettings::set(dyn::key::Number key, double value) {
  arguments.push_back({.name = key.name, .type = Argument::Type::number, .numbers = {value}});
}

void KernelSettings::set(dyn::key::Numbers key, const std::vector<double>& values) {
  arguments.push_back({.name = key.name, .type = Argument::Type::number, .is_list = true, .numbers = values});
}

void KernelSettings::set(dyn::key::Rounded key, double value) {
  arguments.push_back({.name = key.name, .type = Argument::Type::rounded, .numbers = {value}});
}

void KernelSettings::set(dyn::key::RoundedList key, const std::vector<double>& values) {
  arguments.push_back(
      {.name = key.name, .type = Argument::Type::rounded, .is_list = true, .numbers = values});
}

void KernelSettings::set(dyn::key::Terms key, const Nodes& outputs) {
  functions.push_back({key.name, Function::Kind::terms, outputs});
}

void KernelSettings::set(dyn::key::StartTerms key, const Nodes& outputs) {
  functions.push_back({key.name, Function::Kind::start_terms, outputs});
}

void KernelSettings::set(dyn::key::TangentTerms key, const Nodes& outputs) {
  functions.push_back({key.name, Function::Kind::tangent_terms, outputs});
}

void KernelSettings::set(dyn::key::JointTerms key, const Nodes& outputs) {
  functions.push_back({key.name, Function::Kind::joint_terms, outputs});
}

void KernelSettings::set(dyn::key::ExactTerms key, const Nodes& outputs) {
  functions.push_back({key.name, Function::Kind::exact_terms, outputs});
}

}  // namespace dynscan
