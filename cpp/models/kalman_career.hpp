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

  /// As it stands when the side next plays, with the games of its latest time counted.
  [[nodiscard]] Career at(const Side& side) const {
    const auto faded = [&](double count, double span) {
      return (count + side.games - games_) * exp(-min(side.paces / span, 50.0));
    };
    Career later;
    later.fatigue_ = faded(fatigue_, kFatigueSpan);
    later.activity_ = faded(activity_, kActivitySpan);
    later.games_ = side.games;
    later.paces_ = paces_ + side.paces;
    return later;
  }

  /// By how much this career exceeds another. The factors set how fast each effect is learned.
  [[nodiscard]] std::array<double, kFeatures> minus(const Career& other) const {
    const auto log_ratio = [&](double Career::* count, double offset) {
      return log((this->*count + offset) / (other.*count + offset));
    };
    return {3 * log_ratio(&Career::fatigue_, 1), log_ratio(&Career::activity_, 1) / 2,
            log_ratio(&Career::games_, 5) / 2, log_ratio(&Career::paces_, 30)};
  }

  static void keep(Archive& archive, std::vector<Career>& careers) {
    archive.by_competitor("fatigue", careers, &Career::fatigue_);
    archive.by_competitor("activity", careers, &Career::activity_);
    archive.by_competitor("career_games", careers, &Career::games_);
    archive.by_competitor("career_paces", careers, &Career::paces_);
  }

 private:
  static constexpr double kFatigueSpan = 0.12;
  static constexpr double kActivitySpan = 25;

  double fatigue_ = 0;  ///< This and the next are counts of games that fade over their spans.
  double activity_ = 0;
  double games_ = 0;
  double paces_ = 0;  ///< Since the first game.
};

/// Everyone's latest few opponents.
class Acquaintances {
 public:
  static constexpr std::size_t kKept = 8;

  explicit Acquaintances(std::size_t competitors) : codes_(competitors * kKept) {}

  template <class Body>
  void for_each(const Side& side, const Body& body) const {
    for (std::size_t i = 0; i < std::min(kKept, static_cast<std::size_t>(side.games)); ++i) {
      body(static_cast<std::size_t>(codes_[(side.code * kKept) + i]));
    }
  }

  void meet(const Side& side, const Side& opponent) {
    const std::size_t oldest = static_cast<std::size_t>(side.games) % kKept;
    codes_[(side.code * kKept) + oldest] = static_cast<double>(opponent.code);
  }

  void keep(Archive& archive) {
    archive.by_competitor("opponents", codes_);
    const auto competitors = static_cast<double>(codes_.size()) / kKept;
    if (!std::ranges::all_of(codes_,
                             [&](double code) { return code >= 0 && code < competitors; })) {
      throw std::invalid_argument("a saved opponent is not among the competitors");
    }
  }

 private:
  std::vector<double> codes_;
};

}  // namespace formbook::FORMBOOK_ISA::online
