// The values and slopes of many terms of x, from one scan: a map takes one step, and its FTLE is the
// logarithm of the slope's size.
#pragma once

#include <fmt/core.h>

#include <cmath>
#include <functional>

#include "support/fixture.hpp"

namespace dynscan::test {

struct Sampled {
  std::string term;
  std::function<long double(long double)> exact;  // in a form that loses no digits
  Values places;
};

// Of the order 4, in long double.
inline double slope_by_differences(const Sampled& sampled, long double x, long double h = 1e-4L) {
  const auto change = [&](long double step) { return sampled.exact(x + step) - sampled.exact(x - step); };
  return static_cast<double>((8 * change(h) - change(2 * h)) / (12 * h));
}

class SlopeTest : public BackendTest {
 protected:
  // Each row has a term's number and a place, in the order of `terms`.
  Data one_step(const std::vector<Sampled>& terms, const std::string& precision,
                const std::string& parameters = "") {
    std::string choice;
    std::string table = "which,x\n";
    for (std::size_t i = 0; i < terms.size(); ++i) {
      choice += fmt::format("if(which == {}, {}, ", i, terms[i].term);
      for (const double x : terms[i].places) table += fmt::format("{},{}\n", i, x);
    }
    write("places.csv", table);
    return scan(fmt::format(
        "system: {{type: map, state: {{x: 0}}, parameters: {{which: 0, {}}}, equations: {{x: '{}0{}'}}}}\n"
        "scan: {{point: {{file: places.csv}}}}\norbit: {{steps: 1}}\nanalysis: {{last_states: {{}}, ftle: "
        "{{}}}}\n"
        "precision: {}",
        parameters, choice, std::string(terms.size(), ')'), precision));
  }

  // Calls check(term, place, value, size of the slope) for each row.
  template <class F>
  static void for_each_row(const std::vector<Sampled>& terms, const Data& data, F check) {
    std::size_t row = 0;
    for (const Sampled& sampled : terms) {
      for (const double x : sampled.places) {
        SCOPED_TRACE(fmt::format("{} at {}", sampled.term, x));
        check(sampled, x, data["last_states"][row], std::exp(data["ftle"][row]));
        ++row;
      }
    }
  }
};

}  // namespace dynscan::test
