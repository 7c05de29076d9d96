// Turns the Kalman model's lead into chances and a margin, and learns how from past games. This is
// what keeps forecasts honest in a sport that the settings do not suit.
//
//     x        = lead / sqrt(1 + pi doubt / 8)
//     log-odds = x exp(terms in 1, |x| and the doubt)
//     nu       = the running estimate, times exp(terms in 1, |x|, the level and the drawishness)
//     margin   = lead (1 + terms in 1 and |x|), in points
#pragma once

#include "models/online.hpp"

namespace formbook::FORMBOOK_ISA::online {

/// The filter's view of a game before it is played.
template <class Real>
struct Matchup {
  Real lead;         ///< In log-odds.
  Real doubt;        ///< The variance of the lead.
  Real level;        ///< The mean of the two strengths.
  Real drawishness;  ///< How much more than expected the two have drawn.

  /// Averaging a sigmoid over the doubt is close to shrinking its argument by this.
  [[nodiscard]] Real attenuation() const {
    return 1 / sqrt(1 + (splat<Real>(std::numbers::pi / 8) * doubt));
  }
};

template <class Real>
class Calibration {
 public:
  template <class V>
  struct Features {
    V attenuation, log_odds;
    std::array<V, 3> sharpness;
    std::array<V, 4> draws;
    std::array<V, 2> margin;
  };

  /// The forecast of a game which is about to be learned.
  struct Trial {
    Features<Real> x;
    Real log_odds, expected;
  };

  /// Of one game or a pack of them. The margin is in log-odds.
  template <class V>
  [[nodiscard]] Outlook<V> outlook(const Matchup<V>& matchup) const {
    const Features<V> x = features(matchup);
    return {.log_odds = log_odds(x), .nu = nu(x), .margin = matchup.lead * (1 + margin_(x.margin))};
  }

  [[nodiscard]] Trial forecast(const Matchup<Real>& matchup) const {
    const Features<Real> x = features(matchup);
    const Real calibrated = log_odds(x);
    return {.x = x, .log_odds = calibrated, .expected = sigmoid(calibrated)};
  }

  /// Returns how much more of a draw the game was than expected.
  Real learn(const Matchup<Real>& matchup, const Trial& trial, double result, double weight) {
    weight = min(weight, 1.0);  // However much a game counts, it tests the forecasts only once.
    const auto& [x, forecast, p] = trial;
    Real surprise{};
    sharpness_.learn(x.sharpness, through(forecast, logistic_evidence(p, result, weight)));
    if (draw_rate_.has_draws()) {
      const double drawn = is_draw(result);
      const Real chance = draw_chance(p * (1 - p), nu(x));
      draws_.learn(x.draws, logistic_evidence(chance, drawn, weight));
      surprise = splat<Real>(weight) * (splat<Real>(drawn) - chance);
    }
    draw_rate_.learn(p * (1 - p), result, weight);
    level_.add(matchup.level, weight);
    attenuation_.add(x.attenuation, weight);
    return surprise;
  }

  /// From a margin in log-odds, whose noise has this variance.
  void learn_margin(const Matchup<Real>& matchup, const Trial& trial, double margin, double noise,
                    double weight) {
    const Features<Real>& x = trial.x;
    const Real error = splat<Real>(margin) - (matchup.lead * (1 + margin_(x.margin)));
    // A margin says much more than a result, so a lighter weight keeps the same long memory.
    const Real information = splat<Real>(min(weight, 1.0) / (4 * noise));
    margin_.learn(x.margin, through(matchup.lead, {information * error, information}));
  }

  void keep(Archive& archive) {
    sharpness_.keep(archive, "sharpness");
    draws_.keep(archive, "draws");
    margin_.keep(archive, "margin");
    level_.keep(archive, "level");
    attenuation_.keep(archive, "attenuation");
    draw_rate_.keep(archive);
  }

 private:
  /// All but the constant are centred and of modest spread, so each is learned on its own.
  template <class V>
  [[nodiscard]] Features<V> features(const Matchup<V>& matchup) const {
    const V one = splat<V>(1);
    const V attenuation = matchup.attenuation();
    const V log_odds = attenuation * matchup.lead;
    const V mismatch = min(abs(log_odds), 3 * one) - 1;
    const V certainty = clamp(8 * (attenuation - attenuation_.mean()), -1, 1);
    const V level = clamp((matchup.level - level_.mean()) / 2, -2, 2);
    return {.attenuation = attenuation,
            .log_odds = log_odds,
            .sharpness = {one, mismatch / 2, certainty},
            .draws = {one / 2, mismatch, level, matchup.drawishness},
            .margin = {one, mismatch / 2}};
  }

  template <class V>
  static V factor(V logarithm) {
    return exp(clamp(logarithm, -3, 3));
  }

  template <class V>
  [[nodiscard]] V log_odds(const Features<V>& x) const {
    return x.log_odds * factor(sharpness_(x.sharpness));
  }

  template <class V>
  [[nodiscard]] V nu(const Features<V>& x) const {
    return draw_rate_.has_draws() ? min(draw_rate_.nu() * factor(draws_(x.draws)), splat<V>(100))
                                  : V{};
  }

  static Real draw_chance(Real score_variance, Real nu) {
    return ratio(4 * nu * score_variance, nu + davidson_root(score_variance, nu));
  }

  /// The chain rule, for evidence about a quantity that has this derivative.
  static Evidence<Real> through(Real derivative, const Evidence<Real>& evidence) {
    return {.slope = derivative * evidence.slope,
            .information = square(derivative) * evidence.information};
  }

  Regression<Real, 3> sharpness_;
  Regression<Real, 4> draws_;
  Regression<Real, 2> margin_;
  RunningMean<Real> level_;
  RunningMean<Real> attenuation_{0.8, 1};
  DrawRate<Real> draw_rate_;
};

}  // namespace formbook::FORMBOOK_ISA::online
