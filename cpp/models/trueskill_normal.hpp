// Tails and truncations of the standard normal distribution, which stay finite far from its middle.
#pragma once

#include "core/packs.hpp"

namespace formbook::FORMBOOK_ISA::normal {

template <class Real>
Real density(Real x) {
  return exp(-x * x / 2) * splat<Real>(std::numbers::inv_sqrtpi / std::numbers::sqrt2);
}

/// A polynomial by Estrin's scheme, whose steps mostly need not wait on one another as Horner's do.
template <class Real, class Term, std::size_t Terms>
Real estrin(Real x, const std::array<Term, Terms>& term) {
  if constexpr (Terms == 1) {
    return term[0];
  } else {
    const auto at = [&](std::size_t i) {
      if constexpr (Scalar<Term>) {
        return splat<Real>(term[i]);
      } else {
        return term[i];
      }
    };
    std::array<Real, (Terms + 1) / 2> paired{};
    for (std::size_t i = 0; i < paired.size(); ++i) {
      paired[i] = (2 * i) + 1 < Terms ? at(2 * i) + (x * at((2 * i) + 1)) : at(2 * i);
    }
    return estrin(x * x, paired);
  }
}

/// Mills's ratio, P(X > x) / density(x), for x >= 0.
///
/// Times x + 4, it is smooth in u = (4 - x) / (4 + x). The polynomials interpolate that product at
/// Chebyshev's points, to a relative 1e-13 and 2e-7.
template <class Real>
Real mills_ratio(Real x) {
  constexpr std::array kFine{
      1.893219063308485,     1.523770910817543,     0.9704095548691303,     0.4675409631450586,
      0.1513917622215918,    0.01890044826987285,   -0.008722293668202647,  -0.004087834821280911,
      0.0003342315750985922, 0.0005791780816321678, -4.725311806683557e-06, -8.786037170394641e-05,
      1.642944401905161e-06, 1.447376902624934e-05, -1.327398709499425e-06, -2.21981731316957e-06,
      4.274111951848395e-07, 2.155582861680733e-07, -6.132023899178755e-08};
  constexpr std::array kCoarse{1.89321906,    1.52377079,    0.970409953,    0.467546794,
                               0.1513886,     0.0188529918,  -0.00871353234, -0.00394982472,
                               0.00032420761, 0.000407618655};
  const Real inverse = 1 / (4 + x);
  const Real u = (4 - x) * inverse;
  return inverse * (std::is_same_v<Element<Real>, double> ? estrin(u, kFine) : estrin(u, kCoarse));
}

/// P(X > x)
template <class Real>
Real tail(Real x) {
  const Real smaller = density(x) * mills_ratio(abs(x));
  return x < 0 ? 1 - smaller : smaller;
}

/// density(x) / P(X > x)
template <class Real>
Real hazard(Real x) {
  const Real mills = mills_ratio(abs(x));
  const Real height = choose(x < 0, density(x), splat<Real>(1));
  return height / choose(x < 0, 1 - (height * mills), mills);
}

/// The x for which P(|X| < x) is this chance.
inline double half_width(double chance) {
  constexpr int kSteps = 60;
  double x = 0;  // The function is concave, so Newton's method climbs to the root from here.
  for (int step = 0; step < kSteps; ++step) {
    x += (chance - std::erf(x / std::numbers::sqrt2)) / (2 * density(x));
  }
  return x;
}

/// What a truncation does to X. These are TrueSkill's v and w.
template <class Real>
struct Truncation {
  Real mean;
  Real variance_lost;
};

/// Given that X > low.
template <class Real>
Truncation<Real> above(Real low) {
  const Real mean = hazard(low);
  return {.mean = mean, .variance_lost = clamp(mean * (mean - low), 0, 1)};
}

/// Given that X is within `reach` of `middle`.
template <class Real>
Truncation<Real> around(Real middle, Real reach) {
  const Real t = abs(middle);
  const Real low = t - reach;
  const Real high = t + reach;
  // Everything is relative to the density at `low`, which may itself underflow.
  const Real far_density = exp(-2 * t * reach);
  const Real mass = (1 / hazard(low)) - (far_density * mills_ratio(high));
  const Real mean = (1 - far_density) / mass;
  const Real lost = (mean * mean) - ((low - (far_density * high)) / mass);

  // In a narrow window those differences cancel, so a series in its width takes over.
  const auto narrow = reach * (1 + t) < splat<Real>(Scalar<Real> ? 0.01 : 0.2);
  const Real flat = reach * reach / 3;
  const Real narrow_mean = t * (1 - (flat * (1 - (flat * (2 + (t * t)) / 5))));
  const Real narrow_lost = 1 - (flat * (1 - (flat * (2 + (3 * t * t)) / 5)));
  const Real size = narrow ? narrow_mean : mean;
  return {.mean = middle < 0 ? -size : size,
          .variance_lost = clamp(narrow ? narrow_lost : lost, 0, 1)};
}

}  // namespace formbook::FORMBOOK_ISA::normal
