// Looks up the names in expressions and turns them into graph nodes.
#pragma once

#include <map>
#include <string>

#include "base/text.hpp"
#include "model/graph.hpp"
#include "model/syntax.hpp"

namespace dynscan {

class Stabiliser;

class Scope {
 public:
  // Further names and functions. The user's own win over them.
  struct Extension {
    using Lookup = std::function<std::optional<Node>(const std::string&)>;
    // Thrown for a mistake, which the scope then locates.
    struct Refusal {
      std::string problem;
      std::string advice;
    };

    virtual ~Extension() = default;
    virtual std::optional<Node> name(const std::string& word, const Lookup& lookup) = 0;
    virtual std::optional<Node> call(const std::string& word, const Nodes& operands) = 0;
    // Its own meaning of an operator, such as + or ?, for these operands.
    virtual std::optional<Node> operation(const std::string& word, const Nodes& operands) = 0;
    // Sees each whole expression, and gives what stands for it, in its stable form.
    virtual Node finish(Node term, Stabiliser& stabiliser) = 0;
    virtual Names known_names(bool functions) const = 0;
    // What an array of system.data stands for without an index.
    virtual std::optional<Node> whole_array(const DataArray& /*array*/) { return std::nullopt; }
    // Sees each index into such an array, with the number of values that it may have.
    virtual void check_index(const DataArray& /*array*/, const Syntax& /*written*/, Node /*index*/,
                             std::uint64_t /*size*/) {}
    // If it has sums: what the index stands for within this one. call() then gets that and the term.
    virtual std::optional<Node> index_of_sum(const Syntax& /*sum*/) { return std::nullopt; }
  };

  explicit Scope(Graph& graph);
  ~Scope();

  void extend(std::unique_ptr<Extension> extension) { extension_ = std::move(extension); }
  // Named terms are read anew where they are next used, as the extension's names have changed their meaning.
  // Those that were read count as checked.
  void forget_terms();

  void declare_variable(const Text& name, int index);
  void declare_noise(const Text& name, int index);
  void declare_parameter(const Text& name, const Text& value);
  void declare_data(const Text& name, const std::shared_ptr<DataArray>& array);
  // `head` is a name, or a function's name with its arguments: f(u, v).
  void declare_definition(const Text& head, const Text& body);
  // Offers delay(x, tau), which a function of the user's own hides too.
  void provide_delay() { has_delay_ = true; }
  // Offers a name that the user's own names win over.
  void provide(const std::string& name, Node node) { provided_[name] = node; }
  // Gives a parameter a scanned value in place of its own.
  void scan_parameter(const std::string& name, Node input) { symbols_.at(name).scanned = input; }
  // Whether an expression read so far uses the name.
  bool is_used(const std::string& name) const { return symbols_.at(name).node != no_node; }
  bool is_declared(const std::string& name) const { return symbols_.contains(name); }
  Node parameter(const std::string& name);
  Node stabilised(Node term);
  // Reports mistakes in declarations that nothing uses too.
  void check_declarations();

  Node real(const Text& text, const std::string& what) { return graph_.as_real(read(text, what)); }
  Node condition(const Text& text, const std::string& what) { return graph_.as_condition(read(text, what)); }
  // An expression of parameters alone.
  Node fixed(const Text& text, const std::string& what);

 private:
  struct Symbol {
    enum class Kind { variable, parameter, term, function, data };

    Kind kind = Kind::term;
    Text name;
    Text body;
    Syntax tree;
    Names arguments;
    std::shared_ptr<DataArray> array;
    Node node = no_node;
    Node scanned = no_node;
    bool checked = false;

    std::string what() const;
  };

  // The expression being read, and what its function's arguments stand for.
  struct Frame {
    const Text& text;
    std::string what;
    std::map<std::string, Node> arguments;
    bool draws_once = false;  // a random number is drawn for the point, not for each step

    [[noreturn]] void fail(const Syntax& at, const std::string& problem, const std::string& advice) const;
  };

  void declare(Symbol symbol);
  Node read(const Text& text, const std::string& what);
  Node lower(const Syntax& tree, const Frame& frame);
  Node lower_name(const Syntax& tree, const Frame& frame);
  std::optional<Node> find_name(const std::string& name, const Frame& frame);
  Node lower_call(const Syntax& tree, const Frame& frame, const Nodes& operands);
  Node lower_delay(const Syntax& tree, const Frame& frame, const Nodes& operands);
  // None unless the name is that of data.
  DataArray* array_named(const std::string& name, const Frame& frame) const;
  Node lower_whole_array(const DataArray& array);
  Node lower_entry(const Syntax& tree, const Frame& frame, const DataArray& array);
  Node lower_gridded(const DataArray& array, const Nodes& operands);
  Node lower_table(DataArray& array, const Nodes& operands);
  Node lower_by_kind(const Syntax& tree, const Frame& frame);
  Node lower_operation(const std::string& word, const Nodes& operands);
  Node expand(const Symbol& symbol, const Nodes& operands, bool draws_once);
  Node value_of(Symbol& symbol);
  void require_fixed(Node node, const Text& text, const std::string& what) const;
  Names known_names(bool functions, const Frame& frame) const;

  Graph& graph_;
  std::map<std::string, Symbol> symbols_;
  std::unique_ptr<Extension> extension_;
  std::unique_ptr<Stabiliser> stabiliser_;
  Names declared_;
  std::map<std::string, Node> provided_;
  Names expanding_;
  bool has_delay_ = false;
  bool checking_ = false;  // a function that nothing uses
  int draws_ = 0;
  int depth_ = 0;
  long work_ = 0;
};

// The value of an expression without names of the user's: 8/3, 2*pi.
double constant_value(const Text& text, const std::string& what);

}  // namespace dynscan
