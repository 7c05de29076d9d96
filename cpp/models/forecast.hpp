// A forecast of one game, and Davidson's rule for the draw in it.
#pragma once

#include "core/fit.hpp"
#include "core/math.hpp"

namespace formbook::FORMBOOK_ISA {

/// From side a's view. Win and loss are both kept because 1 - win loses a small loss's digits.
template <class Real>
struct Forecast {
  Real win, draw, loss, margin;

  [[nodiscard]] Real expected() const { return win + draw / 2; }
  [[nodiscard]] Real conceded() const { return loss + draw / 2; }
};

/// Takes the forecast of each test game once, in any order.
template <class Real>
class Sink {
 public:
  Sink() = default;
  Sink(const Sink&) = delete;
  Sink(Sink&&) = delete;
  Sink& operator=(const Sink&) = delete;
  Sink& operator=(Sink&&) = delete;
  virtual ~Sink() = default;

  virtual void add(std::size_t game, const Forecast<Real>& forecast) = 0;
};

/// At these log-odds, a chance is still distinct from 1 in double precision.
inline constexpr double kSurest = 34;

/// p (1 - p), for the expected score p with these log-odds.
template <class V>
V score_variance(V log_odds) {
  const V odds = exp(-abs(clamp(log_odds, -kSurest, kSurest)));
  return odds / ((1 + odds) * (1 + odds));
}

/// Davidson's rule is draw = nu sqrt(win loss). This is the square root in its closed form.
template <class V>
V davidson_root(V variance, V nu) {
  return sqrt(nu * nu + (16 - 4 * nu * nu) * variance);
}

/// The forecast whose expected score has these log-odds, split by Davidson's rule.
template <class Real>
Forecast<Real> split_score(Real log_odds, Real nu, Real margin = Real{}) {
  const Real odds = exp(-abs(clamp(log_odds, -kSurest, kSurest)));
  Real favourite = 1 / (1 + odds);
  Real outsider = odds * favourite;
  Real draw{};
  if (any(nu > 0)) {
    const Real variance = favourite * outsider;
    const Real geometric_mean = 4 * variance / (nu + davidson_root(variance, nu));
    draw = nu * geometric_mean;
    favourite -= draw / 2;
    const Real rest = log_odds == 0 ? favourite : geometric_mean * geometric_mean / favourite;
    outsider = nu > 0 ? rest : outsider;  // A lane's bits must not depend on its neighbours' nu.
  }
  return {.win = log_odds < 0 ? outsider : favourite,
          .draw = draw,
          .loss = log_odds < 0 ? favourite : outsider,
          .margin = margin};
}

}  // namespace formbook::FORMBOOK_ISA
