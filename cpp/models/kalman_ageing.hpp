// What time does to the Kalman model's competitors. It follows from the schedule and the settings
// alone, so its exponentials and logarithms are taken for a whole run of games at once.
#pragma once

#include "models/kalman_beliefs.hpp"
#include "models/kalman_career.hpp"
#include "models/online.hpp"

namespace formbook::FORMBOOK_ISA::online {

template <class Real>
using HalfLives = std::array<Duration<Real>, kGeneralParts>;

/// The shares of things that are left to some sides since they last played.
template <class Real>
class Fading {
 public:
  /// For side a and then side b of each game.
  Fading(const HalfLives<Real>& half_lives, Run games) {
    for (const Game& game : games) {
      list(half_lives, game.a);
      list(half_lives, game.b);
    }
    finish();
  }

  Fading(const HalfLives<Real>& half_lives, const Side& side) {
    list(half_lives, side);
    finish();
  }

  [[nodiscard]] std::array<Real, kGeneralParts> of_parts(std::size_t side) const {
    const std::size_t first = kGeneralParts * side;
    return {parts_[first + kSkill], parts_[first + kForm], parts_[first + kStreak]};
  }

  [[nodiscard]] std::array<double, Career::kSpans.size()> of_career(std::size_t side) const {
    const std::size_t first = Career::kSpans.size() * side;
    return {counts_[first + Career::kFatigue], counts_[first + Career::kActivity]};
  }

 private:
  void list(const HalfLives<Real>& half_lives, const Side& side) {
    for (const Duration<Real>& half_life : half_lives) {
      parts_.push(half_life.count(side));
    }
    for (std::size_t feature = 0; feature < Career::kSpans.size(); ++feature) {
      counts_.push(Career::fading(feature, side));
    }
  }

  void finish() {
    using V = Pack<Real>;
    parts_.transform(
        [](V halvings) { return exp(splat<V>(-std::numbers::ln2) * min(halvings, splat<V>(30))); });
    counts_.transform([](Doubles logarithm) { return exp(logarithm); });
  }

  Queue<Real, 2 * kGamesInRun * kGeneralParts> parts_;
  Queue<double, 2 * kGamesInRun * Career::kSpans.size()> counts_;
};

/// By how much one career exceeds another.
template <class Real>
using CareerGap = std::array<Real, Career::kFeatures>;

/// Up to two for each game of a run. They can be read once it is finished.
class CareerGaps {
 public:
  void add(const Career& a, const Career& b) {
    for (const double ratio : a.over(b)) {
      ratios_.push(ratio);
    }
  }

  void finish() {
    ratios_.transform([](Doubles ratio) { return log(ratio); });
  }

  template <class Real>
  [[nodiscard]] CareerGap<Real> of(std::size_t index, bool with_fatigue) const {
    CareerGap<Real> gap{};
    for (std::size_t i = 0; i < gap.size(); ++i) {
      gap[i] = splat<Real>(Career::kFactors[i] * ratios_[(index * gap.size()) + i]);
    }
    gap[Career::kFatigue] = with_fatigue ? gap[Career::kFatigue] : Real{};
    return gap;
  }

 private:
  Queue<double, 2 * kGamesInRun * Career::kFeatures> ratios_;
};

}  // namespace formbook::FORMBOOK_ISA::online
