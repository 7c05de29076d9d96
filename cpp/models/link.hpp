// How ratings become a forecast.
#pragma once

#include <vector>

#include "models/tests.hpp"

namespace formbook::FORMBOOK_ISA {

/// How far side a is favoured.
template <class Real>
struct Edge {
  Real log_odds, margin;
};

/// Forecasts the games from Davidson's nu and edge_of(game).
template <class Real, class EdgeOf>
void forecast_edges(const Tests<Real>& tests, Real nu, const EdgeOf& edge_of) {
  tests.forecast(edge_of, [=](Pack<Real> log_odds, Pack<Real> margin) {
    return split_score(log_odds, packed(nu), margin);
  });
}

/// The log-odds are slope (r_a - r_b) + home h + effects . covariates.
template <class Real>
struct Link {
  Real slope{};
  Real home{};
  Real home_advantage{};             ///< The same term in the units of the ratings, for margins.
  Real prior{};                      ///< The rating of a competitor who has not been seen.
  Real draw{};                       ///< Davidson's nu.
  std::vector<Real> effects{};       ///< By covariate.
  std::vector<Real> coefficients{};  ///< The same in the units of the ratings.

  /// In a game in which a's rating is `lead` above b's.
  [[nodiscard]] Edge<Real> operator()(Real lead, const Games& games, std::size_t g) const {
    const Real side = splat<Real>(games.home_of(g));
    Real log_odds = slope * lead + home * side;
    Real margin = lead + home_advantage * side;
    for (std::size_t c = 0; c < effects.size(); ++c) {
      log_odds += effects[c] * splat<Real>(games.covariates[c][g]);
      margin += coefficients[c] * splat<Real>(games.covariates[c][g]);
    }
    return {.log_odds = log_odds, .margin = margin};
  }
};

inline State::Arrays to_arrays(const Link<double>& link) {
  return {{"slope", {link.slope}},
          {"home", {link.home}},
          {"home_advantage", {link.home_advantage}},
          {"prior", {link.prior}},
          {"draw", {link.draw}},
          {"effects", link.effects},
          {"coefficients", link.coefficients}};
}

/// The inverse, for games with so many covariates.
inline Link<double> link_from(const State::Arrays& arrays, std::size_t covariates) {
  const auto number = [&](const char* name) { return arrays.at(name).at(0); };
  Link<double> link{.slope = number("slope"),
                    .home = number("home"),
                    .home_advantage = number("home_advantage"),
                    .prior = number("prior"),
                    .draw = number("draw")};
  for (std::size_t c = 0; c < covariates; ++c) {
    link.effects.push_back(arrays.at("effects").at(c));
    link.coefficients.push_back(arrays.at("coefficients").at(c));
  }
  return link;
}

}  // namespace formbook::FORMBOOK_ISA
