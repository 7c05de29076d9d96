// Running estimates of what all competitors share. Each follows the last few thousand games.
#pragma once

#include "core/math.hpp"
#include "models/online_state.hpp"

namespace formbook::FORMBOOK_ISA::online {

/// About how many games a running estimate remembers.
inline constexpr double kMemory = 2500;

/// A weighted mean that fades. It is 0 until it has a value.
template <class Real>
class RunningMean {
 public:
  RunningMean() = default;
  /// Starts as if it had seen `weight` games of this value.
  RunningMean(double value, double weight) : sum_(splat<Real>(value * weight)), weight_(weight) {}

  [[nodiscard]] Real mean() const { return sum_ * splat<Real>(ratio(1.0, weight_)); }

  void add(Real value, double weight) {
    // Rounded alike for the sum and the weight, or their ratio would be off in single precision.
    constexpr double kKept = static_cast<float>(1 - (1 / kMemory));
    const Real kept = abs(sum_) > kTiny<Real> ? sum_ : Real{};  // Subnormal numbers are slow.
    sum_ = (kept * splat<Real>(kKept)) + (value * splat<Real>(weight));
    weight_ = (weight_ * kKept) + weight;
  }

  void keep(Archive& archive, const std::string& name) { archive.shared(name, sum_, weight_); }

 private:
  Real sum_{};
  double weight_ = 0;
};

/// A term of the log-odds, learned by one Newton step a game. Its information has a ceiling, so
/// it never stops following the games.
template <class Real>
class Coefficient {
 public:
  explicit Coefficient(double value = 0) : value_(splat<Real>(value)) {}

  /// Stays at the setting, unless that is left to the model.
  static Coefficient from_setting(Real setting) {
    Coefficient term;
    term.value_ = is_nan(setting) ? Real{} : setting;
    term.variance_ = is_nan(setting) ? term.variance_ : Real{};
    return term;
  }

  [[nodiscard]] Real value() const { return value_; }
  [[nodiscard]] Real variance() const { return variance_; }

  /// Takes the slope of a game's log-likelihood in this term, and minus its curvature.
  void learn(Real slope, Real information) {
    const Real least = min(variance_, splat<Real>(kLeastVariance));
    const Real narrowed = variance_ / (1 + (variance_ * information));
    value_ += narrowed * slope;
    variance_ = max(narrowed, least);
  }

  void keep(Archive& archive, const std::string& name) { archive.shared(name, value_, variance_); }

 private:
  static constexpr double kFirstVariance = 0.1;
  static constexpr double kLeastVariance = 4 / kMemory;  // An even game has information 1/4.

  Real value_;
  Real variance_ = splat<Real>(kFirstVariance);
};

/// Davidson's nu, from the share of draws d and the mean of p (1 - p) over the forecasts:
///
///     nu = d / sqrt(win loss),   where win loss = p (1 - p) - d / 2 + d^2 / 4
template <class Real>
class DrawRate {
 public:
  [[nodiscard]] Real nu() const {
    const double drawn = drawn_.mean();
    if (drawn == 0) {
      return Real{};
    }
    const Real win_loss = score_variance_.mean() - splat<Real>((drawn / 2) - (drawn * drawn / 4));
    // Forecasts that are too sure leave no room for the draws, so the product has a floor.
    const double least = (1 - drawn) * (1 - drawn) / 40;
    return min(splat<Real>(drawn) / sqrt(max(win_loss, splat<Real>(least))), splat<Real>(100));
  }

  void learn(Real score_variance, double result, double weight) {
    drawn_.add(static_cast<double>(result == 0.5), weight);
    score_variance_.add(score_variance, weight);
  }

  void keep(Archive& archive) {
    drawn_.keep(archive, "drawn");
    score_variance_.keep(archive, "score_variance");
  }

 private:
  // Two imaginary even games, both decisive, keep a first draw from looking certain to recur.
  RunningMean<Real> score_variance_{0.25, 2};
  RunningMean<double> drawn_{0, 2};
};

}  // namespace formbook::FORMBOOK_ISA::online
