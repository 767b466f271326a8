// The power series of an expression's terms along an orbit, order by order.
//
// The host lists the terms, operands first, each with a rule that gives its coefficient k from lower ones and
// from those of its operands. Coefficient 0 is the term's value, which generated code computes as everywhere.
#pragma once

#include "kernels/keys.hpp"
#include "kernels/lanes.hpp"

namespace dyn {

// For operands a, b, c and d.
enum SeriesRule {
  rule_constant,  // within a step
  rule_variable,  // The integrator gives its coefficients.
  rule_time,
  rule_negation,
  rule_sum,       // a + b
  rule_product,   // a b + c
  rule_quotient,  // a / b
  rule_root,      // the square root of a
  rule_chain,     // any function whose rate is a' b + c' d. Of b and d, it needs only lower coefficients.
  rule_choice,    // b where the constant a is not 0, and else c
};

// The first term is 0, which serves for operands that are not needed. The variables follow.
struct SeriesKeys {
  DYN_KEY(Size, term_count);
  DYN_KEY(Sizes, term_rule);
  DYN_KEY(Sizes, term_a);
  DYN_KEY(Sizes, term_b);
  DYN_KEY(Sizes, term_c);
  DYN_KEY(Sizes, term_d);
  DYN_KEY(Sizes, rate_term);  // of each variable
  DYN_KEY(Terms, term_values);
  // With a tangent vector, whose components follow the variables, and whose rates are listed instead of
  // theirs.
  DYN_KEY(TangentTerms, term_values_with_vector);
  DYN_KEY(Size, first_term_of_vector);  // Those before it are the same for all vectors.
  DYN_KEY(Size, volume_term);
};

// Coefficient k includes h^k, so the series is one in the share of the step.
template <class List, int Order>
struct Series {
  static constexpr int count = List::term_count;

  Real of[count][Order + 1];

  DYN_INLINE void start(const Real (&values)[count]) {
    DYN_UNROLL_ON_GPU
    for (int i = 0; i < count; ++i) of[i][0] = values[i];
  }

  // Calls visit(k) for k = 1 to Order.
  template <class Visit>
  static DYN_INLINE void each_order(Visit&& visit) {
    repeat(1, Order + 1, visit);
  }

  // Coefficient k of a variable whose rate is the given term.
  DYN_INLINE Real integral(int term, int k, const Real& h) const {
    return List::term_rule(term) != rule_constant || k == 1 ? of[term][k - 1] * (h * inverse(k)) : Real(0);
  }

  // Finds coefficient k of the terms from First up to End.
  template <int First, int End>
  DYN_INLINE void extend(int k, const Real& h) {
    if constexpr (End - First > 1) {
      extend<First, (First + End) / 2>(k, h);
      extend<(First + End) / 2, End>(k, h);
    } else if constexpr (End > First) {
      if constexpr (varies<First> && List::term_rule(First) != rule_variable)
        of[First][k] = next<First>(k, h);
    }
  }

 private:
  // Only unrolled loops keep the coefficients in a GPU's registers, but their code grows with the order's
  // square.
  static constexpr bool unrolled = count * Order * Order <= (DYN_GPU ? 24'000 : 8'000);
  template <int Term>
  static constexpr bool varies = List::term_rule(Term) != rule_constant;

  template <class Visit>
  static DYN_INLINE void repeat(int first, int end, Visit&& visit) {
    if constexpr (unrolled) {
      DYN_UNROLL_SERIES
      for (int i = first; i < end; ++i) visit(i);
    } else {
      DYN_ROLLED
      for (int i = first; i < end; ++i) visit(i);
    }
  }

  static DYN_INLINE Real inverse(int k) { return Real(Scalar(1) / static_cast<Scalar>(k)); }

  // At a pole or a root's zero there is no series. The term then stands still, and the check at the step's
  // end tells whether that will do.
  static DYN_INLINE Real over(const Real& a, const Real& b) {
    return a * select(b == Real(0), Real(0), Real(1) / b);
  }

  template <int Term>
  DYN_INLINE Real coefficient(int k) const {
    return varies<Term> ? of[Term][k] : Real(0);
  }

  // Adds a[j] b[k - j] for j from `first` up to `end`.
  DYN_INLINE Real convolve(int a, int b, int k, int first, int end, Real sum) const {
    repeat(first, end, [&](int j) { sum = fma(of[a][j], of[b][k - j], sum); });
    return sum;
  }

  // Coefficient k of a square, without its two terms that hold the first coefficient.
  DYN_INLINE Real inner_square(int a, int k) const {
    const Real half = convolve(a, a, k, 1, (k + 1) / 2, Real(0));
    return k % 2 == 0 ? fma(of[a][k / 2], of[a][k / 2], half + half) : half + half;
  }

  // Adds k times coefficient k of the integral of a' b.
  template <int A, int B>
  DYN_INLINE Real chain(int k, Real sum) const {
    if constexpr (varies<A>) {
      const int first = varies<B> ? 1 : k;
      const int last = List::term_rule(A) == rule_time ? 1 : k;
      repeat(first, last + 1,
             [&](int j) { sum = fma(Real(static_cast<Scalar>(j)) * of[A][j], of[B][k - j], sum); });
    }
    return sum;
  }

  template <int Term>
  DYN_INLINE Real next(int k, const Real& h) const {
    constexpr int rule = List::term_rule(Term);
    constexpr int a = List::term_a(Term), b = List::term_b(Term), c = List::term_c(Term);
    if constexpr (rule == rule_time) {
      return k == 1 ? h : Real(0);
    } else if constexpr (rule == rule_negation) {
      return -of[a][k];
    } else if constexpr (rule == rule_sum) {
      return !varies<a> ? of[b][k] : !varies<b> ? of[a][k] : of[a][k] + of[b][k];
    } else if constexpr (rule == rule_product && !varies<a> && !varies<b>) {
      return of[c][k];
    } else if constexpr (rule == rule_product && !(varies<a> && varies<b>)) {
      return fma(of[a][varies<a> ? k : 0], of[b][varies<b> ? k : 0], coefficient<c>(k));
    } else if constexpr (rule == rule_product && a == b) {
      return fma(of[a][0] + of[a][0], of[a][k],
                 varies<c> ? inner_square(a, k) + of[c][k] : inner_square(a, k));
    } else if constexpr (rule == rule_product) {
      // The newest coefficients come last, so that the rest need not wait for them.
      const Real older = convolve(a, b, k, 1, k, coefficient<c>(k));
      return fma(of[a][0], of[b][k], fma(of[a][k], of[b][0], older));
    } else if constexpr (rule == rule_quotient) {
      return over(varies<b> ? coefficient<a>(k) - convolve(Term, b, k, 0, k, Real(0)) : of[a][k], of[b][0]);
    } else if constexpr (rule == rule_root) {
      return over(of[a][k] - inner_square(Term, k), of[Term][0] + of[Term][0]);
    } else if constexpr (rule == rule_chain) {
      return chain<c, List::term_d(Term)>(k, chain<a, b>(k, Real(0))) * inverse(k);
    } else {
      return select(of[a][0] != Real(0), coefficient<b>(k), coefficient<c>(k));
    }
  }
};

}  // namespace dyn
