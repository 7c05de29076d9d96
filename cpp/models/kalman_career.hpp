// What a competitor's schedule says about them, whatever the results were. Someone who played
// yesterday may be tired, and someone who plays often is seldom weak. The model learns how much.
#pragma once

#include <array>

#include "models/online_calendar.hpp"

namespace formbook::FORMBOOK_ISA::online {

/// No setting changes it, so one record serves all lanes.
class Career {
 public:
  enum Feature : std::uint8_t { kFatigue, kActivity, kExperience, kAge, kFeatures };
  /// The first features are counts of games that fade, each over this many paces.
  static constexpr std::array kSpans{0.12, 25.0};
  /// What multiplies the logarithm of each ratio. It sets how fast the effect is learned.
  static constexpr std::array<double, kFeatures> kFactors{3, 0.5, 0.5, 1};

  /// The logarithm of the share of a fading count that is left when the side next plays.
  static double fading(std::size_t feature, const Side& side) {
    return -min(side.paces * (1 / kSpans[feature]), 50.0);
  }

  /// As it stands at that moment, given those shares. `counted` is 1 to take in the games of its
  /// latest time, or 0.
  [[nodiscard]] Career at(const Side& side, const std::array<double, kSpans.size()>& left,
                          double counted = 1) const {
    const double games = counted * (side.games - counts_[kExperience]);
    Career later;
    later.counts_ = {(counts_[kFatigue] + games) * left[kFatigue],
                     (counts_[kActivity] + games) * left[kActivity], counts_[kExperience] + games,
                     counts_[kAge] + side.paces};
    return later;
  }

  /// How many times this career exceeds another, in each feature.
  [[nodiscard]] std::array<double, kFeatures> over(const Career& other) const {
    constexpr std::array<double, kFeatures> kOffsets{1, 1, 5, 30};
    std::array<double, kFeatures> ratios{};
    for (std::size_t i = 0; i < kFeatures; ++i) {
      ratios[i] = (counts_[i] + kOffsets[i]) / (other.counts_[i] + kOffsets[i]);
    }
    return ratios;
  }

  static void keep(Archive& archive, Roster<Career>& careers) {
    constexpr std::array kNames{"fatigue", "activity", "career_games", "career_paces"};
    for (std::size_t i = 0; i < kFeatures; ++i) {
      archive.by_competitor(kNames[i], careers,
                            [i](Career& career) -> double& { return career.counts_[i]; });
    }
  }

 private:
  std::array<double, kFeatures> counts_{};  ///< Age is in paces since the first game.
};

/// Everyone's latest few opponents.
class Acquaintances {
 public:
  static constexpr std::size_t kKept = 8;
  using Codes = std::array<std::uint32_t, kKept>;

  explicit Acquaintances(std::size_t competitors) : codes_(competitors) {}

  /// Notes a game, and returns the side's other opponents. Gaps have the code past the last.
  Codes meet(const Side& side, const Side& opponent) {
    using Eight [[gnu::vector_size(sizeof(Codes))]] = std::int32_t;
    constexpr Eight kPlaces{0, 1, 2, 3, 4, 5, 6, 7};
    const auto games = static_cast<std::int32_t>(side.games);
    const auto newest = static_cast<std::int32_t>(opponent.code);
    const auto known = std::bit_cast<Eight>(codes_[side.code]);
    const Eight gap = Eight{} + static_cast<std::int32_t>(codes_.size());
    codes_[side.code] =
        std::bit_cast<Codes>(kPlaces == games % std::int32_t{kKept} ? Eight{} + newest : known);
    return std::bit_cast<Codes>(kPlaces < games && known != newest ? known : gap);
  }

  void prefetch(std::size_t code) const { codes_.prefetch(code); }

  void keep(Archive& archive) {
    archive.by_competitor(
        "opponents", codes_.size(), kKept,
        [&](std::size_t code, std::size_t i) -> auto& { return codes_[code][i]; });
  }

 private:
  Roster<Codes> codes_;
};

}  // namespace formbook::FORMBOOK_ISA::online
