#include "config/yaml.hpp"

#include <fmt/core.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <set>

#include "base/host.hpp"
#include "config/yaml_limits.hpp"

namespace dynscan {
namespace {

constexpr const char* no_break_space = "\u00a0";
constexpr const char* no_break_advice = "the line has no-break spaces, as pasted text may; type plain ones";

bool is_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

// [0,5, 1,5] is four numbers to YAML, and two to a user who writes decimal commas.
bool has_decimal_commas(const Setting& list) {
  bool glued = false;
  bool spaced = false;
  const Text* before = nullptr;
  for (const Setting& item : list.items) {
    if (item.kind != Setting::Kind::scalar || item.text.value.find('.') != std::string::npos) return false;
    if (before != nullptr) {
      const bool touches = item.text.span.begin == before->span.begin + before->value.size() + 1;
      if (touches && !is_digits(item.text.value)) return false;
      (touches ? glued : spaced) = true;
    }
    before = &item.text;
  }
  return glued && spaced;
}

// yaml-cpp refuses a tab even in a line that holds nothing else, or only a comment.
std::string without_idle_tabs(std::string text) {
  for (std::size_t begin = 0; begin < text.size();) {
    const std::size_t content = std::min(text.find_first_not_of(" \t", begin), text.size());
    if (content == text.size() || text[content] == '\n' || text[content] == '#')
      text.replace(begin, content - begin, content - begin, ' ');
    begin = std::min(text.find('\n', content), text.size()) + 1;
  }
  return text;
}

// Inside { }, a comma that was meant as part of a value leaves the rest of it behind as a key.
void explain_stray_key(const Setting& map) {
  for (const Setting& item : map.items) {
    const std::string& text = item.text.value;
    if (std::count(text.begin(), text.end(), '(') > std::count(text.begin(), text.end(), ')'))
      item.fail(fmt::format("'{}' was cut at a comma; inside {{ }}, put an expression with commas in quotes",
                            text));
  }
  const Setting& stray = map.items.back();
  if (!is_digits(stray.key.value)) return;
  stray.fail_at_key(fmt::format("unknown key '{}' in {}; write numbers without commas, as in 0.5 or 1000",
                                stray.key.value, map.title()));
}

class Converter {
 public:
  // `shift` is where the YAML starts in the source.
  Converter(std::shared_ptr<const Source> source, std::size_t shift)
      : source_(std::move(source)), shift_(shift) {}

  void read(Setting& into) {
    std::vector<YAML::Node> documents;
    try {
      const std::string text = without_idle_tabs(source_->text.substr(shift_));
      check_yaml_size(text, {source_, shift_, 1});
      documents = YAML::LoadAll(text);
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
    // One after a key shows only on the next line.
    if (line.find(no_break_space) != std::string_view::npos ||
        text.substr(0, begin).find(std::string(":") + no_break_space) != std::string_view::npos)
      return no_break_advice;
    if (line.starts_with("```")) return "remove the lines of backquotes that came along with the pasted text";
    if (line.find('?') != std::string_view::npos || trim(line).starts_with(':'))
      return "put an expression with ? and : in quotes, or write if(c, a, b)";
    if (line.find('\t') != std::string_view::npos) return "indent with spaces, not tabs";
    if (line.find(": - ") != std::string_view::npos) return "write a leading minus without a space, as in -x";
    if (begin > 0 && line.starts_with("system:")) return "if the text above is a title, put # in front of it";
    if (line.find('[', line.find('{')) != std::string_view::npos)
      return "check the brackets; within { }, an expression with an index, such as x[1], needs quotes";
    return "check the indentation, the brackets and the space after each colon";
  }

  void convert(const YAML::Node& node, Setting& into, int depth) {
    bytes_ += into.path.size() + (node.IsScalar() ? node.Scalar().size() : 0);
    if (depth > deepest_yaml || ++values_ > most_yaml_values || bytes_ > most_yaml_bytes)
      fail_yaml_too_large(span_of(node.Mark()));
    if (!node.IsNull() && node.Tag().starts_with('!') && node.Tag() != "!") {
      throw InputError(span_of(node.Mark()),
                       "YAML takes a leading '!' for a tag; write `not`, or put the expression in quotes");
    }
    if (node.IsScalar()) {
      into.kind = Setting::Kind::scalar;
      into.text = {node.Scalar(), span_of(node.Mark())};
      if (node.Tag() == "?" && into.text.value.find('?') == std::string::npos &&
          into.text.value.find(std::string(":") + no_break_space) != std::string::npos)
        into.fail(std::string("this is not read as a key and its value; ") + no_break_advice);
      // A bare "! " is a tag too, which YAML drops in silence.
      if (source_->text.compare(std::min(into.text.span.begin, source_->text.size()), 1, "!") == 0 &&
          node.Tag() == "!") {
        into.text.value.insert(0, "! ");
      }
    } else if (node.IsSequence()) {
      into.kind = Setting::Kind::list;
      for (const YAML::Node& item : node) convert(item, into.append({"", span_of(item.Mark())}), depth + 1);
      if (has_decimal_commas(into)) {
        warn("config",
             fmt::format(
                 "{} is read as {} values, as each comma begins a new one; write decimals with a point",
                 into.title(), into.items.size()));
      }
    } else if (node.IsMap()) {
      convert_map(node, into, depth);
    }
  }

  void convert_map(const YAML::Node& node, Setting& into, int depth) {
    into.kind = Setting::Kind::map;
    if (node.size() > most_yaml_keys)
      into.fail_at_key(fmt::format("{} may hold {} names", into.title(), grouped(most_yaml_keys)));
    std::set<std::string> seen;
    for (const auto& entry : node) {
      const Span where = span_of(entry.first.Mark());
      if (!entry.first.IsScalar())
        throw InputError(where, "a key must be a plain word; " + advice_at(where.begin));
      Setting& item = into.append({entry.first.Scalar(), where});
      if (item.key.value.find(no_break_space) != std::string::npos &&
          item.key.value.find('(') == std::string::npos)
        item.fail_at_key(std::string("a key cannot hold this; ") + no_break_advice);
      const bool repeated = !seen.insert(item.key.value).second;
      if ((repeated || is_digits(item.key.value)) && entry.second.IsNull() &&
          node.Style() == YAML::EmitterStyle::Flow)
        explain_stray_key(into);
      if (repeated) {
        item.fail_at_key(fmt::format("'{}' is given twice in {}; remove one", item.key.value, into.title()));
      }
      convert(entry.second, item, depth + 1);
    }
  }

  std::shared_ptr<const Source> source_;
  std::size_t shift_;
  long values_ = 0;
  std::size_t bytes_ = 0;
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
