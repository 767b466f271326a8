#include "config/yaml.hpp"

#include <fmt/core.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <set>

namespace dynscan {
namespace {

constexpr int deepest_nesting = 32;
constexpr long most_values = 1'000'000;

class Converter {
 public:
  // `shift` is where the YAML starts in the source.
  Converter(std::shared_ptr<const Source> source, std::size_t shift)
      : source_(std::move(source)), shift_(shift) {}

  void read(Setting& into) {
    std::vector<YAML::Node> documents;
    try {
      documents = YAML::LoadAll(source_->text.substr(shift_));
    } catch (const YAML::Exception& error) {
      const Span where = span_of(error.mark);
      throw InputError(where,
                       fmt::format("this is not valid YAML ({}); {}", error.msg, advice_at(where.begin)));
    }
    while (!documents.empty() && documents.back().IsNull()) documents.pop_back();
    if (documents.size() > 1) {
      throw InputError(span_of(documents[1].Mark()),
                       "a second YAML document begins here; a config holds one scan");
    }
    if (!documents.empty()) convert(documents[0], into, 0);
  }

 private:
  Span span_of(const YAML::Mark& mark) const {
    return {source_, shift_ + static_cast<std::size_t>(std::max(mark.pos, 0)), 1};
  }

  std::string advice_at(std::size_t position) const {
    const std::string_view text = source_->text;
    const std::size_t begin = text.substr(0, position).rfind('\n') + 1;
    const std::string_view line = text.substr(begin, text.find('\n', begin) - begin);
    if (line.find('?') != std::string_view::npos)
      return "put an expression with ? and : in quotes, or write if(c, a, b)";
    if (line.find('\t') != std::string_view::npos) return "indent with spaces, not tabs";
    return "check the indentation, the brackets and the space after each colon";
  }

  void convert(const YAML::Node& node, Setting& into, int depth) {
    if (depth > deepest_nesting || ++values_ > most_values) {
      throw InputError(
          span_of(node.Mark()),
          fmt::format("the config is too large; with aliases written out it may have {} values and {} "
                      "levels. Put long lists in a table of points",
                      grouped(most_values), deepest_nesting));
    }
    if (!node.IsNull() && node.Tag().starts_with('!') && node.Tag() != "!") {
      throw InputError(span_of(node.Mark()),
                       "YAML takes a leading '!' for a tag; write `not`, or put the expression in quotes");
    }
    if (node.IsScalar()) {
      into.kind = Setting::Kind::scalar;
      into.text = {node.Scalar(), span_of(node.Mark())};
      // A bare "! " is a tag too, which YAML drops in silence.
      if (source_->text.compare(std::min(into.text.span.begin, source_->text.size()), 1, "!") == 0 &&
          node.Tag() == "!") {
        into.text.value.insert(0, "! ");
      }
    } else if (node.IsSequence()) {
      into.kind = Setting::Kind::list;
      for (const YAML::Node& item : node) convert(item, into.append({"", span_of(item.Mark())}), depth + 1);
    } else if (node.IsMap()) {
      convert_map(node, into, depth);
    }
  }

  void convert_map(const YAML::Node& node, Setting& into, int depth) {
    into.kind = Setting::Kind::map;
    std::set<std::string> seen;
    for (const auto& entry : node) {
      const Span where = span_of(entry.first.Mark());
      if (!entry.first.IsScalar())
        throw InputError(where, "a key must be a plain word; " + advice_at(where.begin));
      Setting& item = into.append({entry.first.Scalar(), where});
      if (!seen.insert(item.key.value).second) {
        item.fail_at_key(fmt::format("'{}' is given twice in {}; remove one", item.key.value, into.title()));
      }
      convert(entry.second, item, depth + 1);
    }
  }

  std::shared_ptr<const Source> source_;
  std::size_t shift_;
  long values_ = 0;
};

void emit(YAML::Emitter& out, const Setting& setting, int depth) {
  if (setting.kind == Setting::Kind::scalar) {
    out << setting.text.value;
    return;
  }
  const bool list = setting.kind == Setting::Kind::list;
  if (depth > 1 || setting.items.empty()) {
    const bool flat = std::all_of(setting.items.begin(), setting.items.end(), [](const Setting& item) {
      return item.kind == Setting::Kind::scalar && item.text.value.find_first_of(" ,?") == std::string::npos;
    });
    if (flat) out << YAML::Flow;
  }
  out << (list ? YAML::BeginSeq : YAML::BeginMap);
  for (const Setting& item : setting.items) {
    if (!list) out << YAML::Key << item.key.value << YAML::Value;
    emit(out, item, depth + 1);
  }
  out << (list ? YAML::EndSeq : YAML::EndMap);
}

}  // namespace

Setting parse_yaml(const std::shared_ptr<const Source>& source) {
  Setting root;
  root.key.span = root.text.span = {source, 0, 1};
  Converter(source, 0).read(root);
  return root;
}

std::string to_yaml(const Setting& root) {
  YAML::Emitter out;
  emit(out, root, 0);
  return std::string(out.c_str()) + "\n";
}

void apply_override(Setting& root, const std::string& assignment) {
  const auto source = std::make_shared<const Source>(Source{"--set", assignment});
  const std::size_t equals = assignment.find('=');
  const auto fail = [&](std::size_t at, const std::string& problem) {
    throw InputError({source, at, 1}, problem + "; write it as in --set orbit.steps=1000");
  };
  if (equals == std::string::npos) fail(assignment.size(), "no '='");
  const std::string_view value = trim(std::string_view(assignment).substr(equals + 1));
  if (value.empty()) fail(assignment.size(), "no value");

  Setting* parent = &root;
  for (std::size_t begin = 0;;) {
    const std::size_t end = std::min(assignment.find('.', begin), equals);
    const Text key{std::string(trim(std::string_view(assignment).substr(begin, end - begin))),
                   {source, begin, 1}};
    if (key.value.empty()) fail(begin, "an empty key");
    if (parent->kind == Setting::Kind::empty) parent->kind = Setting::Kind::map;
    if (parent->kind != Setting::Kind::map)
      fail(begin, parent->title() + " has no keys, so it must be set whole");
    Setting* item = parent->find(key.value);
    if (value == "null" && item == nullptr) fail(begin, fmt::format("there is no '{}' to remove", key.value));
    if (item == nullptr) {
      item = &parent->append(key);
      item->added_by_override = true;
    }
    if (end == equals) {
      if (value == "null") return parent->erase(key.value);
      item->items.clear();
      item->key = key;
      return Converter(source, equals + 1).read(*item);
    }
    parent = item;
    begin = end + 1;
  }
}

}  // namespace dynscan
