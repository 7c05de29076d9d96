// What a competitor's schedule says about them, whatever the results were. Someone who played
// yesterday may be tired, and someone who plays often is seldom weak. The model learns how much.
#pragma once

#include <array>

#include "models/online_calendar.hpp"

namespace formbook::FORMBOOK_ISA::online {

/// No setting changes it, so one record serves all lanes.
class Career {
 public:
  enum Feature : std::uint8_t { kFatigue, kRhythm, kActivity, kExperience, kAge, kFeatures };
  using Features = std::array<double, kFeatures>;

  /// As it stands when the side next plays, with the games of its latest time counted.
  [[nodiscard]] Career at(const Side& side) const {
    // Each load is a count of games that fades over this many paces.
    constexpr std::array kSpans{0.12, 1.0, 25.0};
    Career later = *this;
    for (std::size_t i = 0; i < kLoads; ++i) {
      const double faded = std::exp(-min(side.paces / kSpans[i], 50.0));
      later.load_[i] = faded * (load_[i] + side.games - games_);
    }
    later.games_ = side.games;
    later.paces_ += side.paces;
    return later;
  }

  /// They start at 0, and each has a spread of about 1 between competitors.
  [[nodiscard]] Features features() const {
    return {2 * std::log(1 + load_[kFatigue]), 0.4 * std::log(1 + load_[kRhythm]),
            0.4 * std::log(1 + load_[kActivity]), 0.4 * std::log(1 + (games_ / 5)),
            0.7 * std::log(1 + (paces_ / 30))};
  }

  static void keep(Archive& archive, std::vector<Career>& careers) {
    for (std::size_t i = 0; i < kLoads; ++i) {
      archive.by_competitor("load_" + std::to_string(i), careers,
                            [i](Career& career) -> double& { return career.load_[i]; });
    }
    archive.by_competitor("career_games", careers, &Career::games_);
    archive.by_competitor("career_paces", careers, &Career::paces_);
  }

 private:
  static constexpr std::size_t kLoads = kExperience;

  std::array<double, kLoads> load_{};
  double games_ = 0;
  double paces_ = 0;  ///< Since the first game.
};

}  // namespace formbook::FORMBOOK_ISA::online
