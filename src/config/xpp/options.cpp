#include "config/xpp/options.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "config/xpp/lists.hpp"

namespace dynscan::xpp {
namespace {

// XPPAUT takes an option for the first of these that it begins with, so bounds is bound and dtmin is not dt.
const Names numeric{"dtmin",     "dtmax",    "dt",        "total", "t0",      "trans",  "nout",
                    "njmp",      "tol",      "atol",      "bound", "tor_per", "poipln", "poisgn",
                    "rangestep", "rangelow", "rangehigh", "seed",  "delay"};
const Names worded{"meth", "fold", "poimap", "poivar", "rangeover", "rangeoldic"};

std::string matched_name(const std::string& written) {
  if (written == "range") return written;
  for (const Names* names : {&numeric, &worded}) {
    const auto found = std::find_if(names->begin(), names->end(),
                                    [&](const std::string& name) { return written.starts_with(name); });
    if (found != names->end()) return *found == "njmp" ? "nout" : *found;
  }
  return "";
}

double number_of(const Option& option, Report& report) {
  const auto value = value_of(read_value(option.value, *option.statement, report),
                              [](const std::string&) { return std::nullopt; });
  if (!value) option.statement->fail(fmt::format("the option {} needs a number", option.name));
  return *value;
}

}  // namespace

Options::Options(const Model& model, Report& report) : model_(model) {
  std::map<const Statement*, Names> left_out;
  for (const Option& option : model.options) {
    const std::string name = matched_name(option.name);
    if (name.empty() || name == "dtmin") {
      left_out[option.statement].push_back(option.name);
      continue;
    }
    if (option.value.empty()) {
      report.warn(*option.statement, fmt::format("the option {} has no value, and is left out", option.name));
      continue;
    }
    report.attempt(*option.statement, [&] {
      if (!index_of(worded, name)) numbers_[name] = number_of(option, report);
      given_[name] = &option;
      if (name == "fold") folds_.push_back(&option);
    });
  }
  for (const auto& [statement, names] : left_out)
    report.warn(*statement, "options without a counterpart are left out: " + join(names));
}

const Option* Options::find(const std::string& name) const {
  const auto found = given_.find(name);
  return found == given_.end() ? nullptr : found->second;
}

double Options::number(const std::string& name, double otherwise) const {
  return numbers_.contains(name) ? numbers_.at(name) : otherwise;
}

char Options::letter(const std::string& name, char otherwise) const {
  const Option* option = find(name);
  return option != nullptr ? lower_case(option->value)[0] : otherwise;
}

const Statement* Options::statement(const std::string& name) const {
  const Option* option = find(name);
  return option != nullptr ? option->statement : nullptr;
}

}  // namespace dynscan::xpp
