// Running estimates of what all competitors share. Each follows the last few thousand games.
#pragma once

#include <array>

#include "core/packs.hpp"
#include "models/online_state.hpp"

namespace formbook::FORMBOOK_ISA::online {

/// About how many games a running estimate remembers.
inline constexpr double kMemory = 2500;

template <class Real>
constexpr Real square(Real x) {
  return x * x;
}

/// What a game says about some quantity: the slope of its log-likelihood, and minus the curvature.
template <class Real>
struct Evidence {
  Real slope, information;

  /// What it says about the mean of that quantity, which is itself known only to this variance.
  [[nodiscard]] Evidence despite(Real variance) const {
    const Real damping = 1 / (1 + (information * variance));
    return {.slope = slope * damping, .information = information * damping};
  }

  /// The same from side b's view.
  [[nodiscard]] Evidence mirrored() const { return {.slope = -slope, .information = information}; }
};

/// From a score y that had the expectation p, about its log-odds.
template <class Real>
Evidence<Real> logistic_evidence(Real p, double y, double weight) {
  return {.slope = splat<Real>(weight) * (splat<Real>(y) - p),
          .information = splat<Real>(weight) * p * (1 - p)};
}

/// 1 or 0. Comparing bits leaves the compiler no reason to branch, which a draw would mispredict.
inline double is_draw(double result) {
  const bool drawn = std::bit_cast<std::uint64_t>(result) == std::bit_cast<std::uint64_t>(0.5);
  return std::bit_cast<double>(-static_cast<std::uint64_t>(drawn) &
                               std::bit_cast<std::uint64_t>(1.0));
}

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
    sum_ = (sum_ * splat<Real>(kKept)) + (value * splat<Real>(weight));
    weight_ = (weight_ * kKept) + weight;
  }

  void keep(Archive& archive, const std::string& name) { archive.shared(name, sum_, weight_); }

 private:
  Real sum_{};
  double weight_ = 0;
};

/// An unknown that multiplies some number x in every game's log-odds, with a normal belief about
/// it. The variance has a floor, so the estimate never stops following the games.
template <class Real>
class Coefficient {
 public:
  Coefficient() = default;

  /// Stays at the setting, unless that is left to the model.
  explicit Coefficient(Real setting)
      : value_(is_nan(setting) ? Real{} : setting),
        variance_(is_nan(setting) ? splat<Real>(kFirstVariance) : Real{}) {}

  [[nodiscard]] Real value() const { return value_; }
  [[nodiscard]] Real variance() const { return variance_; }

  /// Kalman's update, from evidence that already allows for this term's own doubt.
  void observe(Real x, const Evidence<Real>& evidence) {
    const Real covariance = variance_ * x;
    value_ += covariance * evidence.slope;
    variance_ = max(variance_ - (square(covariance) * evidence.information),
                    min(variance_, splat<Real>(kLeastVariance)));
  }

  /// The same, where this is the only term in doubt.
  void learn(Real x, const Evidence<Real>& evidence) {
    observe(x, evidence.despite(variance_ * x * x));
  }

  void keep(Archive& archive, const std::string& name) { archive.shared(name, value_, variance_); }

 private:
  static constexpr double kFirstVariance = 0.1;
  static constexpr double kLeastVariance = 4 / kMemory;  // An even game has information 1/4.

  Real value_{};
  Real variance_ = splat<Real>(kFirstVariance);
};

/// A weighted sum of N features, whose coefficients are learned together from 0.
template <class Real, std::size_t N>
class Regression {
 public:
  using Features = std::array<Real, N>;

  template <class V>
  [[nodiscard]] V operator()(const std::array<V, N>& x) const {
    V sum = terms_[0].value() * x[0];
    for (std::size_t i = 1; i < N; ++i) {
      sum += terms_[i].value() * x[i];
    }
    return sum;
  }

  [[nodiscard]] Real variance(const Features& x) const {
    Real sum = terms_[0].variance() * square(x[0]);
    for (std::size_t i = 1; i < N; ++i) {
      sum += terms_[i].variance() * square(x[i]);
    }
    return sum;
  }

  void observe(const Features& x, const Evidence<Real>& evidence) {
    for (std::size_t i = 0; i < N; ++i) {
      terms_[i].observe(x[i], evidence);
    }
  }

  void learn(const Features& x, const Evidence<Real>& evidence) {
    observe(x, evidence.despite(variance(x)));
  }

  void keep(Archive& archive, const std::string& name) {
    for (std::size_t i = 0; i < N; ++i) {
      terms_[i].keep(archive, name + "_" + std::to_string(i));
    }
  }

 private:
  std::array<Coefficient<Real>, N> terms_;
};

/// Davidson's nu, from the share of draws d and the mean of p (1 - p) over the forecasts:
///
///     nu = d / sqrt(win loss),   where win loss = p (1 - p) - d / 2 + d^2 / 4
template <class Real>
class DrawRate {
 public:
  [[nodiscard]] bool has_draws() const { return drawn_.mean() > 0; }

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
    drawn_.add(is_draw(result), weight);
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
