#include "config/ant/syntax.hpp"

#include <fmt/core.h>

#include <set>

namespace dynscan::ant {
namespace {

constexpr int deepest = 32;
constexpr u64 most_values = 100'000;
constexpr std::size_t longest_key = 200;

class Parser {
 public:
  Parser(const std::shared_ptr<const Source>& source, std::size_t begin)
      : source_(source), rest_(std::string_view(source->text).substr(begin)) {}

  // AnT stops reading at a semicolon.
  void read_file(Setting& root) {
    read_entries(root, 0);
    if (!take(';')) require_end();
  }

  void read_lone_value(Setting& setting) {
    read_value(setting, 0);
    require_end();
  }

 private:
  Span ahead(std::size_t size = 1) const { return {source_, source_->text.size() - rest_.size(), size}; }

  // The next character that counts, or 0 at the end.
  char peek() {
    constexpr std::string_view no_break = "\u00a0";
    while (!rest_.empty()) {
      const std::size_t blank = rest_[0] == '#'               ? rest_.find('\n')
                                : rest_.starts_with(no_break) ? no_break.size()
                                                              : rest_.find_first_not_of(" \t\n\r\f\v");
      if (blank == 0) return rest_[0];
      rest_.remove_prefix(std::min(blank, rest_.size()));
    }
    return 0;
  }

  bool take(char sign) {
    if (peek() != sign) return false;
    rest_.remove_prefix(1);
    return true;
  }

  void require_end() {
    if (peek() != 0)
      throw InputError(ahead(), peek() == '}' ? "this '}' closes nothing" : "a ',' is missing before this");
  }

  void close(const Span& opened, char sign) {
    if (take(sign)) return;
    if (peek() == 0 || peek() == ')' || peek() == '}')
      throw InputError(opened, fmt::format("this bracket is not closed with '{}'", sign));
    throw InputError(ahead(), fmt::format("a ',' or '{}' is missing before this", sign));
  }

  Text read_word(std::string_view what) {
    const bool quoted = peek() == '"';
    const std::size_t end = quoted ? rest_.find('"', 1) : rest_.find_first_of(" \t\n\r\f\v\xc2#=,;(){}\"");
    if (quoted && end == std::string_view::npos) throw InputError(ahead(), "this quote is not closed");
    const std::string_view word = quoted ? rest_.substr(1, end - 1) : rest_.substr(0, end);
    if (!quoted && word.empty()) throw InputError(ahead(), fmt::format("{} is missing here", what));
    const Span span = ahead(word.size() + (quoted ? 2 : 0));
    rest_.remove_prefix(span.size);
    return {std::string(word), span};
  }

  void read_entries(Setting& record, int depth) {
    record.kind = Setting::Kind::map;
    std::set<std::string> keys;
    while (peek() != 0 && peek() != '}' && peek() != ';') {
      const Text key = read_word("a key");
      if (!take('='))
        throw InputError(key.span,
                         "this is not key = value; write numbers with a decimal point, and quote text");
      if (key.value.size() > longest_key)
        throw InputError(key.span, fmt::format("a key may have {} characters", longest_key));
      if (!keys.insert(key.value).second)
        throw InputError(key.span, fmt::format("'{}' is given twice; remove one", key.value));
      read_value(record.append(key), depth + 1);
      if (!take(',')) break;
    }
  }

  void read_value(Setting& setting, int depth) {
    peek();
    const Span start = ahead();
    if (depth > deepest)
      throw InputError(start, fmt::format("a config may have {} levels of brackets", deepest));
    if (++values_ > most_values)
      throw InputError(start, fmt::format("an AnT config may have {} values", grouped(most_values)));
    if (take('{')) {
      read_entries(setting, depth);
      close(start, '}');
    } else if (take('(')) {
      setting.kind = Setting::Kind::list;
      for (bool more = true; more && peek() != ')'; more = take(','))
        read_value(setting.append({"", ahead()}), depth + 1);
      close(start, ')');
    } else {
      setting.kind = Setting::Kind::scalar;
      setting.text = read_word("a value");
    }
  }

  std::shared_ptr<const Source> source_;
  std::string_view rest_;
  u64 values_ = 0;
};

}  // namespace

Setting parse(const std::shared_ptr<const Source>& file) {
  Setting root;
  root.key.span = root.text.span = {file, 0, 1};
  Parser(file, 0).read_file(root);
  return root;
}

bool override_with(Setting& root, const std::string& assignment) {
  const std::size_t equals = assignment.find('=');
  const std::string_view path = trim(std::string_view(assignment).substr(0, equals));
  const bool is_ants = path.starts_with("dynamical_system.") || path.starts_with("investigation_methods.") ||
                       path.starts_with("scan.item[") || path == "scan.mode" || path == "scan.type";
  if (!is_ants || equals == std::string::npos) return false;
  const auto source = std::make_shared<const Source>(Source{"--set", assignment});
  Setting* item = &root;
  for (std::size_t begin = 0, depth = 0; begin <= path.size(); ++depth) {
    const std::string key(path.substr(begin, path.find('.', begin) - begin));
    const Span span{source, static_cast<std::size_t>(path.data() - assignment.data()) + begin, key.size()};
    if (item->kind != Setting::Kind::map || depth > deepest)
      throw InputError(span, item->title() + " has no keys, so it must be set whole");
    Setting* known = item->find(key);
    item = known != nullptr ? known : &item->append({key, span});
    if (known == nullptr) item->kind = Setting::Kind::map;
    item->added_by_override = item->added_by_override || known == nullptr;
    begin += key.size() + 1;
  }
  item->items.clear();
  Parser(source, equals + 1).read_lone_value(*item);
  return true;
}

}  // namespace dynscan::ant
