// The losses of a regression, each given by the derivatives of its A(d). See regression.hpp.
//
// A loss sees d = own + home - other through `lift` of each term, so that whatever is slow to
// compute is computed once for a node and not once for a pair.
#pragma once

#include "core/math.hpp"

namespace formbook::FORMBOOK_ISA {

/// A'(d) and A''(d).
template <class Real>
struct Derivatives {
  Real mean, variance;
};

/// A(d) = d^2 / 2.
struct SquaredLoss {
  static constexpr bool kQuadratic = true;
  template <class V>
  static V lift(V term) {
    return term;
  }
  template <class Real>
  static Derivatives<Real> at(Real own, Real home, Real other) {
    return {.mean = own + home - other, .variance = splat<Real>(1)};
  }
};

/// A(d) = log(2 cosh(d / 2)): the log loss of a result that is measured from one half.
struct LogisticLoss {
  static constexpr bool kQuadratic = false;
  template <class V>
  static V lift(V term) {
    return exp(term);
  }
  template <class Real>
  static Derivatives<Real> at(Real own, Real home, Real other) {
    const Real strength = own * home;
    const Real inverse_total = 1 / (strength + other);
    const Real win = strength * inverse_total;
    return {.mean = win - splat<Real>(0.5), .variance = win * (other * inverse_total)};
  }
};

}  // namespace formbook::FORMBOOK_ISA
