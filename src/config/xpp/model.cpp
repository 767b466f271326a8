#include "config/xpp/model.hpp"

namespace dynscan::xpp {

const Definition* Model::find(const std::string& key) const {
  const auto found = indices.find(key);
  return found == indices.end() ? nullptr : &definitions[found->second];
}

Definition* Model::find(const std::string& key) {
  return indices.contains(key) ? &definitions[indices.at(key)] : nullptr;
}

std::string Model::free_name(std::string wanted) const {
  while (indices.contains(lower_case(wanted))) wanted += '_';
  return wanted;
}

std::string Model::add(Definition definition) {
  definition.name = free_name(definition.name);
  definition.key = lower_case(definition.name);
  definition.added = true;
  indices[definition.key] = definitions.size();
  return definitions.emplace_back(std::move(definition)).key;
}

const Definition& target_of(const Assignment& assignment, const Model& model) {
  const Definition* target = model.find(assignment.name);
  if (target != nullptr && target->obstacle) target->obstacle.statement->fail(target->obstacle.reason);
  if (target == nullptr ||
      (target->kind != Definition::Kind::variable && target->kind != Definition::Kind::parameter))
    assignment.statement->fail("'" + assignment.name + "' is neither a variable nor a parameter");
  return *target;
}

}  // namespace dynscan::xpp
