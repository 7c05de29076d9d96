// Newton's and Halley's methods in one unknown.
#pragma once

#include "core/math.hpp"

namespace formbook::FORMBOOK_ISA {

/// After a short move, the error left is about its square, or its cube.
enum class Order : std::uint8_t { kNewton, kHalley };

/// Halley's step, from a rising function's value and its first two derivatives.
template <class Real>
Real halley(Real value, Real slope, Real bend) {
  const Real newton = -value / slope;
  return newton / clamp(1 + newton * bend / (2 * slope), 0.5, 2);
}

/// Repeats x = next(x), a step of that order, until it moves by a small part of `unit + |x|`.
template <class Real, class Next>
Real find_root(Real x, double unit, const Next& next, Order order = Order::kNewton) {
  constexpr int kMostSteps = 60;
  const double last_move =
      order == Order::kNewton ? (Scalar<Real> ? 1e-4 : 1e-3) : (Scalar<Real> ? 2e-3 : 1e-2);
  Mask<Real> done{};
  for (int step = 0; step < kMostSteps && !all(done); ++step) {
    const Real moved = done ? x : next(x);
    done = abs(moved - x) <= splat<Real>(last_move) * (splat<Real>(unit) + abs(x));
    x = moved;
  }
  return x;
}

}  // namespace formbook::FORMBOOK_ISA
