// The faster ways to a quotient, an exponential and a sine must give the bits of the usual ones, at any size.
#include <fmt/core.h>

#include <cmath>
#include <random>

#include "support/fixture.hpp"

namespace dynscan::test {
namespace {

DYNSCAN_ON_BOTH_BACKENDS(FastArithmetic);

// Of all sizes up to 2^most, but mostly ordinary, with zeros and with mantissas of all ones.
Values numbers(std::size_t count, int most, int digits, unsigned seed) {
  std::mt19937_64 random(seed);
  Values values{0, -0.0, 1, 3};
  while (values.size() < count) {
    const u64 mantissa = random() % 8 == 0 ? (u64{1} << digits) - 1 : random() >> (64 - digits);
    const int range = random() % 4 == 0 ? most : 8;
    const int exponent = static_cast<int>(random() % static_cast<u64>(2 * range)) - range;
    values.push_back(std::ldexp(static_cast<double>(mantissa), exponent - digits) *
                     (random() % 2 == 0 ? 1 : -1));
  }
  return values;
}

std::string listed(const Values& values) {
  Names texts;
  for (const double value : values) texts.push_back(fmt::format("{:.17e}", value));
  return "[" + join(texts) + "]";
}

// A map that stands still, and records the terms.
std::string recording(const std::string& terms, const std::string& names) {
  return "system: {type: map, state: {x: 1, y: 1}, parameters: {p: 1, q: 0.7}, equations: {x: x, y: p}, "
         "define: {" +
         terms + "}, record: [" + names +
         "]}\norbit: {steps: 1, bound: 1e308}\nanalysis: {last_states: {}}\n";
}

template <class Real>
void expect_quotients(const Values& found, const Values& above, const Values& below) {
  std::size_t place = 0;
  for (const double a : above) {
    for (const double b : below) {
      place += 2;
      for (const double divisor : {b, b, 0.7, 18.0}) {
        const double expected = static_cast<Real>(a) / static_cast<Real>(divisor);
        const double got = found.at(place++);
        ASSERT_TRUE(std::isnan(expected) ? std::isnan(got)
                                         : got == expected && std::signbit(got) == std::signbit(expected))
            << a << " / " << divisor << " gave " << got;
      }
    }
  }
}

TEST_P(FastArithmetic, QuotientsAreRoundedCorrectly) {
  for (const bool single : {false, true}) {
    const Values above = numbers(300, single ? 100 : 1000, single ? 24 : 53, 1);
    const Values below = numbers(300, single ? 100 : 1000, single ? 24 : 53, 2);
    const Values found =
        scan(recording("a: x/p, b: x/y, c: x/q, d: x/18", "a, b, c, d") + "scan: {x: " + listed(above) +
             ", p: " + listed(below) + "}\nprecision: " + (single ? "single" : "double"))["last_states"];
    (single ? expect_quotients<float> : expect_quotients<double>)(found, above, below);
  }
}

TEST_P(FastArithmetic, FunctionsOfTheStateHaveTheBitsOfThoseOfAParameter) {
  Values angles = numbers(2000, 60, 53, 3);
  angles.insert(angles.end(), {708.3, 708.5, 709.9, -708.3, -708.5, -745, -746, 0x1p31, 0x1p31 - 1});
  // Only the first sine has its cosine beside it.
  const Values found = scan(
      recording("a: exp(y), b: exp(p), c: sin(y), d: sin(p), e: cos(y), f: cos(p), g: sin(2*y), h: sin(2*p)",
                "a, b, c, d, e, f, g, h") +
      "scan: {p: " + listed(angles) + "}")["last_states"];
  ASSERT_EQ(found.size(), 10 * angles.size());
  for (std::size_t i = 0; i < found.size(); i += 2) {
    if (i % 10 != 0) {
      ASSERT_EQ(found[i], found[i + 1]) << angles[i / 10];
    }
  }
}

}  // namespace
}  // namespace dynscan::test
