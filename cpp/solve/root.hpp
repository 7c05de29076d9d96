// Newton's method in one unknown.
#pragma once

#include "core/math.hpp"

namespace formbook::FORMBOOK_ISA {

/// Repeats x = next(x), a Newton step, until it moves by a small part of `unit + |x|`.
template <class Real, class Next>
Real find_root(Real x, double unit, const Next& next) {
  constexpr int kMostSteps = 60;
  constexpr double kLastMove = Scalar<Real> ? 1e-4 : 1e-3;  // The error left is about its square.
  Mask<Real> done{};
  for (int step = 0; step < kMostSteps && !all(done); ++step) {
    const Real moved = done ? x : next(x);
    done = abs(moved - x) <= splat<Real>(kLastMove) * (splat<Real>(unit) + abs(x));
    x = moved;
  }
  return x;
}

}  // namespace formbook::FORMBOOK_ISA
