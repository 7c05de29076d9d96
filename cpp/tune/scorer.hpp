// Turns the forecasts of a fold's test games into a score.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "models/forecast.hpp"
#include "tune/metric.hpp"

namespace formbook::FORMBOOK_ISA {

template <class Real>
class Scorer final : public Sink<Real> {
 public:
  Scorer(const Fold& fold, Metric metric) : fold_(&fold), metric_(metric) {
    if (metric == Metric::kPeriodRmse) {
      surprise_.resize(static_cast<std::size_t>(std::ranges::max(fold.periods)) + 1);
    }
  }

  void add(std::size_t game, const Forecast<Real>& forecast) override {
    const double result = fold_->test.result[game];
    if (metric_ == Metric::kPeriodRmse) {
      const Real surprise = splat<Real>(result) - forecast.expected();
      surprise_[static_cast<std::size_t>(fold_->periods[2 * game])] += surprise;
      surprise_[static_cast<std::size_t>(fold_->periods[(2 * game) + 1])] -= surprise;
    } else if (metric_ != Metric::kAccuracy || result != 0.5) {
      total_ += widen(loss(game, result, forecast));
      ++count_;
    }
  }

  /// Call it once every game is in.
  Real score() {
    for (const Real& surprise : std::exchange(surprise_, {})) {
      total_ += widen(surprise * surprise);
      ++count_;
    }
    const Real mean = narrow(total_ / static_cast<double>(count_));
    const bool is_root = metric_ == Metric::kRmse || metric_ == Metric::kMarginRmse ||
                         metric_ == Metric::kPeriodRmse;
    return is_root ? sqrt(mean) : mean;
  }

 private:
  static Real bounded(Real chance) { return clamp(chance, 1e-15, 1); }
  static Real surprisal(Real chance) { return -log(bounded(chance)); }
  static Real square(Real x) { return x * x; }

  [[nodiscard]] Real loss(std::size_t game, double result, const Forecast<Real>& forecast) const {
    const Real y = splat<Real>(result);
    const Real won = splat<Real>(result > 0.5 ? 1 : 0);
    const Real lost = splat<Real>(result < 0.5 ? 1 : 0);
    switch (metric_) {
      case Metric::kLogLoss:
        if (result * (1 - result) * (1 - (2 * result)) == 0) {
          // A win, a draw and a loss each take one logarithm, and no branch to mispredict.
          const Real ones = splat<Real>(1);
          return -max(y, 1 - y) * log((y > 0 ? bounded(forecast.expected()) : ones) *
                                      (y < 1 ? bounded(forecast.conceded()) : ones));
        }
        return y * surprisal(forecast.expected()) + (1 - y) * surprisal(forecast.conceded());
      case Metric::kLogLoss3Way:
        return surprisal(won * forecast.win + lost * forecast.loss +
                         (1 - won - lost) * forecast.draw);
      case Metric::kRps:
        return (square(forecast.win - won) + square(forecast.loss - lost)) / 2;
      case Metric::kMae:
        return abs(forecast.expected() - y);
      case Metric::kAccuracy:
        return forecast.expected() == splat<Real>(0.5) || forecast.win == forecast.loss
                   ? splat<Real>(0.5)
                   : (forecast.win > forecast.loss ? won : lost);
      case Metric::kMarginRmse:
        return square(forecast.margin - splat<Real>(fold_->test.margin[game]));
      case Metric::kMarginMae:
        return abs(forecast.margin - splat<Real>(fold_->test.margin[game]));
      default:
        return square(forecast.expected() - y);
    }
  }

  Wide<Real> total_{};
  const Fold* fold_;
  std::size_t count_ = 0;
  std::vector<Real> surprise_;  ///< By (competitor, period): score minus expected score.
  Metric metric_;
};

/// Writes each lane's forecasts to a table of its own, with a row for each game.
template <class Real>
class Recorder final : public Sink<Real> {
 public:
  explicit Recorder(const std::array<double*, kWidth<Real>>& tables) : tables_(tables) {}

  void add(std::size_t game, const Forecast<Real>& forecast) override {
    for (std::size_t i = 0; i < kWidth<Real>; ++i) {
      const std::array<double, kForecastColumns> row{lane(forecast.win, i), lane(forecast.draw, i),
                                                     lane(forecast.loss, i),
                                                     lane(forecast.margin, i)};
      std::ranges::copy(row, tables_[i] + (game * kForecastColumns));
    }
  }

 private:
  std::array<double*, kWidth<Real>> tables_;
};

}  // namespace formbook::FORMBOOK_ISA
