#include "model/stable/removable.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/thresholds.hpp"

namespace dynscan {

// Takes the factors of a product apart into *primes*, which are atoms and sums without a common factor, and
// counts how often each is above and below the line. A factor that vanishes, such as 1 - exp(-u), brings the
// primes of its argument u.
class RemovableSingularities::Cancellation {
 public:
  struct Prime {
    Polynomial sum;
    int above = 0;
    int below = 0;
    bool makes_a_zero = false;

    bool cancels() const { return makes_a_zero && below > 0 && above >= below; }
  };

  explicit Cancellation(Algebra& algebra) : algebra_(algebra) {}

  // Counts term^power. The result's factors are places in `primes`.
  Product add(Node term, int power, bool is_argument) {
    Product parts{algebra_.factored(term).coefficient, {}};
    for (const auto& [factor, exponent] : algebra_.factored(term).factors) {
      const Polynomial& sum = algebra_.expanded(factor);
      const Monomial common = common_factor(sum);
      for (const auto& [atom, own] : common) include({{Monomial{{atom, 1}}, 1.0}}, own * exponent, parts);
      include(times(sum, Polynomial{{times({}, common, -1), 1.0}}), exponent, parts);
    }
    for (const auto& [place, exponent] : parts.factors) {
      // The argument x/k does not vanish with k.
      if (is_argument && exponent < 0) continue;
      Prime& prime = primes[static_cast<std::size_t>(place)];
      (exponent * power > 0 ? prime.above : prime.below) += std::abs(exponent * power);
      prime.makes_a_zero = prime.makes_a_zero || is_argument;
    }
    return parts;
  }

  std::vector<Prime> primes;

 private:
  void include(const Polynomial& sum, int exponent, Product& parts) {
    if (const auto number = ratio(sum, {{Monomial{}, 1.0}})) {
      parts.coefficient *= std::pow(*number, exponent);
      return;
    }
    auto prime =
        std::find_if(primes.begin(), primes.end(), [&](const Prime& known) { return ratio(sum, known.sum); });
    if (prime == primes.end()) prime = primes.insert(prime, {sum});
    parts.coefficient *= std::pow(ratio(sum, prime->sum).value_or(1), exponent);
    parts.factors = times(parts.factors, {{static_cast<Node>(prime - primes.begin()), exponent}});
  }

  Algebra& algebra_;
};

RemovableSingularities::Zero RemovableSingularities::zero_from(const Series& series, Node argument,
                                                               double unit) {
  std::vector<double> terms = series.coefficients;
  // The unit is the largest power of two, up to the given one, in which no coefficient exceeds the first.
  for (std::size_t k = 1; k < terms.size(); ++k) {
    while (std::abs(terms[k]) * std::pow(unit, k) > std::abs(terms[0])) unit /= 2;
  }
  for (std::size_t k = 0; k < terms.size(); ++k) terms[k] *= std::pow(unit, k);
  const auto last_matters = [&](bool single, double rounding) {
    const auto power = static_cast<double>(terms.size() - 1);
    const double share_of_slope =
        power * std::abs(terms.back() / terms[0]) * std::pow(dyn::series_radius(single), power - 1);
    return share_of_slope > rounding;
  };
  while (terms.size() > 1 && !last_matters(false, 1e-17) && !last_matters(true, 1e-8)) terms.pop_back();
  Node scaled = image_(argument);
  if (unit != 1) scaled = graph_.multiply(graph_.number(1 / unit), scaled);
  return {argument, series.order, scaled, polynomial_in(graph_, scaled, terms)};
}

// x^k - 1 vanishes with k log(x), and that with x - 1.
RemovableSingularities::Zero RemovableSingularities::through_inner_zero(Zero outer) {
  const Product& parts = algebra_.factored(outer.argument);
  for (const auto& [factor, exponent] : parts.factors) {
    if (graph_[factor].op != Op::log || exponent != 1 || outer.order != 1) continue;
    const std::optional<Zero>& inner = zero_of(factor);
    if (!inner) continue;
    const Monomial replaced = times(parts.factors, {{factor, -1}, {inner->argument, inner->order}});
    outer.argument = algebra_.node_of(replaced, parts.coefficient, [](Node same) { return same; });
    outer.regular = graph_.multiply(outer.regular, regular_part(factor, *inner));
    break;
  }
  return outer;
}

// Where several factors vanish, one can be far from its zero while another is near its own.
Node RemovableSingularities::regular_part(Node factor, const Zero& zero) {
  const Node near = graph_.near_zero(zero.scaled);
  const Node vanishing = algebra_.node_of({{zero.argument, zero.order}}, 1, image_);
  return graph_.select(near, zero.regular, graph_.divide(image_(factor), vanishing));
}

// A factor's own zero, or else one that it shares with a plain line across the fraction bar, as 1 - x^3 with
// 1 - x.
std::map<Node, std::optional<RemovableSingularities::Zero>> RemovableSingularities::zeros_in(
    const Product& product) {
  const auto offset_of_line = [&](Node factor) {
    const Polynomial& sum = algebra_.expanded(factor);
    const Monomial& varying = sum.empty() ? Monomial{} : sum.rbegin()->first;
    const bool is_line = sum.size() == 2 && sum.contains({}) && varying.size() == 1 &&
                         varying.begin()->second == 1 && graph_[varying.begin()->first].op <= Op::parameter;
    return is_line ? sum.at({}) : 0;
  };
  std::map<Node, std::optional<Zero>> zeros;
  for (const auto& [factor, exponent] : product.factors) {
    std::optional<Zero>& zero = zeros[factor] = zero_of(factor);
    for (const auto& [line, side] : product.factors) {
      if (zero || side * exponent > 0 || offset_of_line(line) == 0 || offset_of_line(factor) != 0) continue;
      const std::optional<Series> series = series_of(graph_, algebra_, factor, line);
      if (series && series->order > 0)
        zero = zero_from(*series, line, std::exp2(std::logb(offset_of_line(line))));
    }
  }
  return zeros;
}

const std::optional<RemovableSingularities::Zero>& RemovableSingularities::zero_of(Node factor) {
  if (const auto known = zeros_.find(factor); known != zeros_.end()) return known->second;
  for (const Node argument : series_arguments(graph_, algebra_, factor)) {
    const std::optional<Series> series = series_of(graph_, algebra_, factor, argument);
    if (series && series->order > 0)
      return zeros_[factor] = through_inner_zero(zero_from(*series, argument, 1));
  }
  return zeros_[factor];
}

int RemovableSingularities::cancelled_in(Node node) const {
  if (graph_[node].op == Op::negate) node = graph_[node].operands[0];
  return cancelled_.contains(node) ? cancelled_.at(node) : 0;
}

std::optional<StableForm> RemovableSingularities::of_product(Node node) {
  const Product& product = algebra_.factored(node);
  std::map<Node, std::optional<Zero>> zeros = zeros_in(product);
  if (std::none_of(zeros.begin(), zeros.end(), [](const auto& entry) { return entry.second.has_value(); }))
    return std::nullopt;
  Cancellation cancellation(algebra_);
  std::map<Node, Product> parts_of;
  for (const auto& [factor, exponent] : product.factors) {
    const std::optional<Zero>& zero = zeros[factor];
    parts_of[factor] = cancellation.add(zero ? zero->argument : factor, exponent * (zero ? zero->order : 1),
                                        zero.has_value());
  }
  int cancelled = 0;
  for (const auto& prime : cancellation.primes) cancelled += prime.cancels() ? prime.below : 0;
  cancelled_[node] = cancelled;
  if (cancelled <= cancelled_in(graph_[node].operands[0]) + cancelled_in(graph_[node].operands[1]))
    return std::nullopt;

  // The stable form: factors that have no part in the cancelling stay, and the others give way to their
  // primes.
  Product primes{product.coefficient, {}};
  Monomial others;
  Node needed = graph_.truth(false);
  for (const auto& [factor, exponent] : product.factors) {
    const Product& parts = parts_of[factor];
    std::optional<unsigned> cancelling;  // what the primes that cancel depend on
    for (const auto& part : parts.factors) {
      const auto& prime = cancellation.primes[static_cast<std::size_t>(part.first)];
      if (prime.cancels())
        cancelling = cancelling.value_or(0) | graph_[algebra_.node_of(prime.sum, image_)].depends;
    }
    const std::optional<Zero>& zero = zeros[factor];
    if (!cancelling) {
      others = times(others, {{image_(factor), exponent}});
      continue;
    }
    const int power = exponent * (zero ? zero->order : 1);
    primes = {primes.coefficient * std::pow(parts.coefficient, power),
              times(primes.factors, parts.factors, power)};
    if (!zero) continue;

    others = times(others, {{regular_part(factor, *zero), exponent}});
    // If only parameters cancel, as in (exp(k*x) - 1)/k, derivatives along the orbit lose nothing. The value
    // does if it is a difference, and tanh(k*x)/k is good until k is 0.
    const Op op = graph_[factor].op;
    const bool is_difference = op == Op::add || op == Op::fma || op == Op::log;
    const Node here = (*cancelling & on_orbit) != 0 ? graph_.near_zero(zero->scaled)
                      : is_difference ? graph_.near_zero(graph_.multiply(graph_.number(64), zero->scaled))
                                      : graph_.compare(Op::equal, zero->scaled, graph_.number(0));
    needed = graph_.combine(Op::either, needed, here);
  }
  for (const auto& [place, exponent] : primes.factors) {
    const Node prime = algebra_.node_of(cancellation.primes[static_cast<std::size_t>(place)].sum, image_);
    others = times(others, {{prime, exponent}});
  }
  return StableForm{needed, algebra_.node_of(others, primes.coefficient, [](Node same) { return same; })};
}

std::optional<StableForm> RemovableSingularities::of_sum(Node node) {
  const Node last_part = graph_[node].operands[graph_[node].op == Op::fma ? 2 : 1];
  for (const Node argument : series_arguments(graph_, algebra_, node)) {
    const std::optional<Series> part = series_of(graph_, algebra_, last_part, argument);
    if (!part || part->order >= 0) continue;
    const std::optional<Series> whole = series_of(graph_, algebra_, node, argument);
    if (!whole || whole->order < 0) continue;
    const Zero zero = zero_from(*whole, argument, 1);
    const Node near = graph_.near_zero(zero.scaled);
    const Node base = image_(argument);
    return StableForm{near, graph_.multiply(graph_.power(base, graph_.number(zero.order)), zero.regular)};
  }
  return std::nullopt;
}

}  // namespace dynscan
