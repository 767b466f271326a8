// The words and numbers of a Gmsh file. Its two forms hold the same values in the same order.
#pragma once

#include <cstdint>
#include <string_view>

#include "base/error.hpp"

namespace dynscan {

class GmshStream {
 public:
  GmshStream(const std::string& name, std::string_view bytes);

  // Goes to the start of the next section, and returns its name; an empty one at the file's end.
  std::string_view begin_section();
  void end_section();
  void skip_section();

  // These are text in a binary file too. `what` names the value in messages.
  std::string_view word(std::string_view what);
  std::uint64_t written_size(std::string_view what);
  std::uint64_t written_count(std::string_view what);
  std::string rest_of_line();

  // From here on, the numbers below are binary. It reads the mark of their byte order.
  void turn_binary();
  std::int32_t tag(std::string_view what);
  std::uint64_t size(std::string_view what);
  // A size that is followed by so many things, and which must therefore fit into the rest of the file.
  std::uint64_t count(std::string_view what) { return checked(size(what), what); }
  double real(std::string_view what);

  bool is_binary() const { return binary_; }
  // Points at what was read last.
  [[noreturn]] void fail(const std::string& problem) const;

 private:
  template <class Number>
  Number written(std::string_view what);
  template <class Number>
  Number next(std::string_view what);
  std::uint64_t checked(std::uint64_t count, std::string_view what) const;

  std::string name_;
  std::shared_ptr<const Source> text_;  // none for a binary file
  std::string_view rest_;
  std::string_view last_;
  std::string_view section_;
  bool binary_ = false;
};

}  // namespace dynscan
