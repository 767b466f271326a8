#include "model/cpp_system.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/text.hpp"
#include "model/c_sections.hpp"
#include "model/cpp_declarations.hpp"

namespace dynscan {
namespace {

// AnT.hpp's macros. A file may define them again.
const std::map<std::string, std::string> ant_macros{{"sq", "(x) ((x) * (x))"},
                                                    {"assert", "(x) ((void)0)"},
                                                    {"EULER", " ::dyn::Scalar(2.718281828459045)"},
                                                    {"Pi", " ::dyn::Scalar(3.141592653589793)"},
                                                    {"Pi_2", " ::dyn::Scalar(1.5707963267948966)"},
                                                    {"Pi_4", " ::dyn::Scalar(0.7853981633974483)"},
                                                    {"Two_Pi", " ::dyn::Scalar(6.283185307179586)"},
                                                    {"Sqrt_2", " ::dyn::Scalar(1.4142135623730951)"},
                                                    {"Sqrt_3", " ::dyn::Scalar(1.7320508075688772)"}};

class CppTranslator {
 public:
  CppTranslator(const std::shared_ptr<const Source>& file, const CSystemShape& shape)
      : shape_(shape), system_{.file = file} {}

  CSystem translate(Tokens tokens) {
    for (Token& token : tokens) adapt(token);
    split(tokens);
    check_brackets(code_, "the system file");
    functions_ = read_cpp_declarations(code_);
    const CppFunction* connect = find_function("connectSystem");
    if (connect == nullptr) fail_unconnected({system_.file, 0, 1});
    read_connections(*connect);
    // Inlined into each of a GPU's unrolled steps, a long file takes minutes to compile.
    constexpr std::size_t most_inlined_tokens = 500;
    system_.code = fmt::format(
        "namespace opencl::user {{\nusing namespace ant;\nnamespace std = ant;\n{0}"
        "struct dyn_File {{\n"
        "static constexpr int variables = {1}, parameters = {2}, step_size = {3};\n"
        "static {4} bool system(const dyn_Values& x, const dyn_Values& p, dyn_Values& out) {{\n"
        "return dyn_systemFunction(x, p, out); }}\n"
        "static {4} void symbol(const dyn_Values& x, const dyn_Values& p, dyn_Symbol& out) {{ {5} }}\n"
        "}};\nusing dyn_Model = ::dyn::AntModel<dyn_File>;\n}}\n",
        users_code(), shape_.variables, shape_.parameters, step_size_,
        code_.size() > most_inlined_tokens ? "DYN_APART" : "inline",
        system_.has_symbol ? "dyn_symbolicFunction(x, p, out);" : "");
    return std::move(system_);
  }

 private:
  void adapt(Token& token) {
    if (token.kind == Token::Kind::number && shape_.single_precision && !token.text.ends_with('L'))
      adapt_c_number(token.text, true);
    refuse_reserved(token);
  }

  // Directives are set aside, each with its place in the code.
  void split(TokenView file) {
    while (!file.empty()) {
      const bool directive = file[0].is("#");
      if (directive && !file[0].starts_line) file[0].fail("a directive must begin its line");
      const TokenView taken = directive ? first_line(file) : file.first(1);
      if (!directive) code_.push_back(file[0]);
      if (directive && taken.size() > 1) take_directive(taken);
      system_.meaning +=
          directive ? "\n" + std::string(trim(spell(taken, false))) + "\n" : file[0].text + " ";
      file = file.subspan(taken.size());
    }
  }

  void take_directive(TokenView line) {
    const Names known{"include", "pragma", "define", "undef", "if",   "ifdef",
                      "ifndef",  "elif",   "else",   "endif", "error"};
    const Token& word = line[1];
    if (!index_of(known, word.text))
      word.fail(fmt::format("#{} is not supported; {}", word.text, suggest(word.text, known)));
    const bool own_header = word.is("include") && line.size() > 2 && !line[2].is("<") &&
                            !line[2].text.ends_with("AnT.hpp\"") && !line[2].is("\"math.h\"");
    if (own_header)
      line[2].fail("a system file must stand alone, as the output stores it; paste that file in");
    if (word.is("include") || word.is("pragma")) return;
    std::string& text = directives_[code_.size()];
    if (word.is("define") || word.is("undef")) {
      if (line.size() < 3 || line[2].kind != Token::Kind::name)
        word.fail(fmt::format("#{} needs a name, as in #define a parameters[0]", word.text));
      has_choices_ = has_choices_ || macros_.contains(line[2].text);
      macros_[line[2].text] = line.subspan(3);
      text += "#undef " + line[2].text + "\n";
    } else {
      has_choices_ = true;
    }
    text += fmt::format("#line {} \"{}\"\n{}\n", word.line, user_file_mark, trim(spell(line, false)));
  }

  std::string users_code() const {
    std::string text;
    for (const auto& [name, rest] : ant_macros)
      text += fmt::format("#undef {0}\n#define {0}{1}\n", name, rest);
    const TokenView code = code_;
    std::size_t done = 0;
    for (const auto& [place, lines] : directives_) {
      text += spell(code.subspan(done, place - done)) + lines;
      done = place;
    }
    text += spell(code.subspan(done));
    for (const auto& macro : ant_macros) text += "#undef " + macro.first + "\n";
    for (const auto& macro : macros_) text += "#undef " + macro.first + "\n";
    return text;
  }

  const CppFunction* find_function(const std::string& name) const {
    const auto found = std::find_if(functions_.begin(), functions_.end(),
                                    [&](const CppFunction& function) { return function.name == name; });
    return found == functions_.end() ? nullptr : &*found;
  }

  [[noreturn]] static void fail_unconnected(const Span& where) {
    throw InputError(where,
                     "the file connects no system; end it with: extern \"C\" { void connectSystem() { "
                     "MapProxy::systemFunction = NAME; } }");
  }

  // Each assignment becomes a function that calls the one it names, which a compiler can inline.
  void read_connections(const CppFunction& connect) {
    for (std::span<Token> rest = connect.body; !rest.empty();) {
      const std::size_t size = std::min(find_outside_brackets(rest, 0, ";") + 1, rest.size());
      if (size > 1) read_connection(rest.first(size));
      rest = rest.subspan(size);
    }
    if (!connected_) fail_unconnected(connect.whole[0].span);
    for (Token& token : connect.whole.first(connect.whole.size() - connect.body.size() - 1))
      token.text.clear();
    connect.whole.back().text.clear();
  }

  void read_connection(std::span<Token> statement) {
    if (statement.size() < 7 || !statement[1].is(":") || !statement[4].is("=") || !statement.back().is(";"))
      statement[0].fail("connectSystem may only name functions, as in MapProxy::systemFunction = NAME;");
    const Token& proxy = statement[0];
    const std::string member = statement[3].text;
    // Exponents come from nearby orbits, so a linearised system is not needed.
    if (proxy.is("MapLinearizedProxy") || proxy.is("ODE_LinearizedProxy")) {
      for (Token& token : statement) token.text.clear();
      return;
    }
    if (!proxy.is("MapProxy") && !proxy.is("ODE_Proxy"))
      proxy.fail(
          fmt::format("{} is not supported; of AnT's systems, MapProxy and ODE_Proxy are", proxy.text));
    const Names members{"systemFunction", "symbolicFunction"};
    if (!index_of(members, member))
      statement[3].fail(fmt::format("{} has no {}; {}", proxy.text, member, suggest(member, members)));
    const bool symbolic = member == members[1];
    if (!symbolic) take_kind(proxy);
    (symbolic ? system_.has_symbol : connected_) = true;
    if (const CppFunction* function = find_function(statement[statement.size() - 2].text)) {
      if (!has_choices_ && checked_.insert(function).second) check_indices(*function, symbolic);
      if (symbolic) read_symbols(function->body);
    }
    for (Token& token : statement.first(statement[5].is("&") ? 6 : 5)) token.text.clear();
    statement[0].text = fmt::format(
        "inline bool dyn_{}(const dyn_Values& dyn_x, const dyn_Values& dyn_p, {}& dyn_out) {{ return ",
        member, symbolic ? "dyn_Symbol" : "dyn_Values");
    statement.back().text = "(dyn_x, dyn_p, dyn_out); }";
  }

  void take_kind(const Token& proxy) {
    if (proxy.is("MapProxy") && shape_.is_flow)
      proxy.fail("this file is a map, but the config's type is ode");
    if (proxy.is("MapProxy") || shape_.is_flow) return;
    if (!shape_.step_size) proxy.fail("this file is an ODE, but the config's type is map");
    step_size_ = static_cast<int>(*shape_.step_size);
  }

  // A config and a system file that do not belong together mostly differ in their sizes.
  void check_indices(const CppFunction& function, bool symbolic) const {
    std::map<std::string, bool> is_parameters;  // for each argument that is an array
    TokenView rest = function.arguments;
    for (int place = 0; place < (symbolic ? 2 : 3) && !rest.empty(); ++place) {
      const std::size_t end = find_outside_brackets(rest, 0, ",");
      if (end != 0) is_parameters[rest[end - 1].text] = place == 1;
      rest = rest.subspan(std::min(end + 1, rest.size()));
    }
    std::set<std::string> expanded;
    for (std::vector<TokenView> open{function.body}; !open.empty();) {
      const TokenView code = open.back();
      open.pop_back();
      for (std::size_t at = 0; at < code.size(); ++at) {
        const std::string& name = code[at].text;
        if (macros_.contains(name) && expanded.insert(name).second) open.push_back(macros_.at(name));
        if (!is_parameters.contains(name) || at + 3 >= code.size() || !code[at + 1].is("[") ||
            !code[at + 3].is("]"))
          continue;
        const std::size_t size = is_parameters[name] ? shape_.parameters : shape_.variables;
        if (const auto index = numbered(code[at + 2].text, ""); index && *index >= size) {
          code[at].fail(fmt::format("there is no {}[{}]: the config has {}, numbered from 0", name, *index,
                                    counted(size, is_parameters[name] ? "parameter" : "variable")));
        }
      }
    }
  }

  void read_symbols(TokenView body) {
    for (std::size_t at = body.size(); at-- > 1;) {
      const Token& token = body[at];
      if (token.kind != Token::Kind::literal || !index_of({"=", "?", ":"}, body[at - 1].text)) continue;
      if (token.text.size() == 3) system_.first_symbol = token.text[1];
      if (token.text.size() > 3) system_.long_symbol = token.span;
    }
  }

  CSystemShape shape_;
  CSystem system_;
  Tokens code_;
  std::map<std::size_t, std::string> directives_;  // by the token of the code that they precede
  std::map<std::string, TokenView> macros_;
  bool has_choices_ = false;  // only the compiler can tell which code counts, or what a macro stands for
  std::vector<CppFunction> functions_;
  std::set<const CppFunction*> checked_;
  bool connected_ = false;
  int step_size_ = -1;
};

}  // namespace

bool is_cpp_system(TokenView file) {
  bool found = false;
  for (std::size_t at = 0; at < file.size(); ++at) {
    if (at > 0 && file[at].is("program") && file[at - 1].is("#")) return false;
    found = found || file[at].is("connectSystem") || file[at].is("real_t");
  }
  return found;
}

CSystem read_cpp_system(const std::shared_ptr<const Source>& file, const Tokens& tokens,
                        const CSystemShape& shape) {
  return CppTranslator(file, shape).translate(tokens);
}

}  // namespace dynscan
