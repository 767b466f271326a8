#include "model/c_system.hpp"

#include <fmt/core.h>

#include <set>

#include "model/c_memory.hpp"
#include "model/c_sections.hpp"
#include "model/cpp_system.hpp"

namespace dynscan {
namespace {

void adapt_name(std::string& text) {
  static const Names qualifiers{"private", "__private", "restrict", "__restrict", "register", "__global"};
  static const Names reserved_in_cpp{"and",      "auto",     "catch",    "class",  "compl",     "concept",
                                     "delete",   "explicit", "export",   "friend", "mutable",   "namespace",
                                     "new",      "not",      "operator", "or",     "protected", "public",
                                     "requires", "template", "this",     "throw",  "try",       "typeid",
                                     "typename", "using",    "virtual",  "xor",    "linux",     "unix"};
  if (index_of(qualifiers, text)) text.clear();
  if (text == "constant" || text == "__constant") text = "const";
  if (index_of(reserved_in_cpp, text)) text += '_';
}

class Translator {
 public:
  Translator(const std::shared_ptr<const Source>& file, const CSystemShape& shape)
      : shape_(shape), system_{.file = file} {}

  CSystem translate(const Tokens& tokens) {
    CSections sections = split_c_sections(tokens);
    if (!sections.program) {
      throw InputError({system_.file, 0, 1},
                       "the system file has no #program; add one, as in: #program  nstate0 = param0*state0;");
    }
    std::string macros;
    std::string undefinitions;
    for (Tokens& macro : sections.macros) {
      take(macro, "its definition");
      macros += fmt::format("#line {} \"{}\"\n#undef {}\n#define {}\n", macro[0].line, user_file_mark,
                            macro[0].text, spell(macro, false));
      undefinitions += fmt::format("#undef {}\n", macro[0].text);
    }
    take(sections.helpers, "the code above the first section", false);
    Tokens vardef = sections.vardef.value_or(Tokens{});
    Tokens symbol = sections.symbol.value_or(Tokens{});
    take(vardef, "#vardef");
    take(*sections.program, "#program");
    take(symbol, "#symbol");
    const CMemory memory = read_c_memory(vardef);
    for (const std::string& name : memory.variables) used_.erase(name);

    system_.has_memory = !memory.variables.empty();
    system_.uses_time = used_.contains("_i") || used_.contains("_t");
    system_.has_symbol = sections.symbol.has_value();
    for (auto token = symbol.rbegin(); token != symbol.rend(); ++token) {
      if (token->text.size() == 3 && token->text[0] == '\'') system_.first_symbol = token->text[1];
    }
    std::string visits;
    for (const std::string& name : memory.variables)
      visits += fmt::format("dyn_visit(dyn_model.{}...);\n", name);
    system_.code = fmt::format(
        "namespace opencl::user {{\n{}{}{}struct dyn_Model {{\n{}{}{}{}"
        "template <class dyn_F, class... dyn_M>\n"
        "static DYN_INLINE void dyn_each(dyn_F&& dyn_visit, dyn_M&... dyn_model) {{\n{}}}\n}};\n{}{}}}\n",
        shape_.single_precision ? "" : "#define float double\n", macros, spell(sections.helpers),
        memory.members, method("start", memory.start), method("step", spell(*sections.program)),
        method("symbol", spell(symbol)), visits, undefinitions,
        shape_.single_precision ? "" : "#undef float\n");
    return std::move(system_);
  }

 private:
  void take(Tokens& tokens, const std::string& where, bool sees_state = true) {
    check_brackets(tokens, where);
    system_.meaning += "\n";
    for (Token& token : tokens) {
      system_.meaning += token.text + " ";
      if (token.kind == Token::Kind::number) adapt_c_number(token.text, shape_.single_precision);
      if (token.kind != Token::Kind::name) continue;
      refuse_reserved(token);
      adapt_name(token.text);
      if (sees_state) note_use(token);
    }
    std::erase_if(tokens, [](const Token& token) { return token.text.empty(); });
  }

  void note_use(const Token& token) {
    used_.insert(token.text);
    for (const std::string_view stem : {"state", "nstate", "param"}) {
      const std::size_t count = stem == "param" ? shape_.parameters : shape_.variables;
      if (numbered(token.text, stem).value_or(0) < count || !numbered(token.text, stem)) continue;
      token.fail(fmt::format("there is no {}: the system has {}, numbered from 0", token.text,
                             counted(count, stem == "param" ? "parameter" : "variable")));
    }
  }

  // The user's statements have a block of their own, in which they may hide the predefined names.
  std::string method(const std::string& name, const std::string& body) const {
    std::string names;
    for (const std::string& word : used_) {
      for (const std::string_view stem : {"state", "nstate", "param"}) {
        if (word == stem) names += fmt::format("auto* const {0} = dyn_call.dyn_{0};\n", stem);
        if (const auto number = numbered(word, stem))
          names += fmt::format("auto& {} = dyn_call.dyn_{}[{}];\n", word, stem, *number);
      }
      if (word == "_symbol") names += "auto& _symbol = dyn_call.dyn_symbol;\n";
      if (word == "_i" || word == "_t") names += fmt::format("const auto {0} = dyn_call.dyn{0};\n", word);
    }
    return fmt::format("DYN_INLINE void dyn_{}(::dyn::SourceCall& dyn_call) {{\n{}{{{}}}\n}}\n", name, names,
                       body);
  }

  CSystemShape shape_;
  CSystem system_;
  std::set<std::string> used_;
};

}  // namespace

CSystem read_c_system(const std::shared_ptr<const Source>& file, const CSystemShape& shape) {
  const Tokens tokens = tokenize_c(file);
  return is_cpp_system(tokens) ? read_cpp_system(file, tokens, shape)
                               : Translator(file, shape).translate(tokens);
}

}  // namespace dynscan
