// How the Kalman model reads a margin: scaled to log-odds, softened, and taken as the lead plus
// normal noise.
#pragma once

#include "models/online.hpp"

namespace formbook::FORMBOOK_ISA::online {

template <class Real>
class Margins {
 public:
  /// Margins are scaled to have this mean size in log-odds, and then have this variance as noise.
  /// Both follow from the normal curve that is closest to the logistic.
  static constexpr double kSize = 1.5;
  static constexpr double kNoise = 2.6;

  struct Reading {
    double points;  ///< In one unit of log-odds.
    Real softened;  ///< In log-odds.
  };

  explicit Margins(const Settings<Real>& settings)
      : win_bonus_(settings["win_bonus"]), cap_(settings["margin_cap"]) {}

  [[nodiscard]] double points_per_log_odds() const { return size_.mean() / kSize; }

  /// Takes in the margins of a run. Only the games that have one get a reading.
  void read(Run games, std::span<Reading> readings) {
    using V = Pack<Real>;
    if (games.front().games->margin.empty()) {
      return;
    }
    for (std::size_t i = 0; i < games.size(); ++i) {
      if (games[i].has_margin()) {
        size_.add(abs(games[i].margin()), games[i].weight());
      }
      readings[i].points = points_per_log_odds() > 0 ? points_per_log_odds() : 1;
    }
    for_packs<Real>(games.size(), [&](Packed<Real> pack) {
      const V points = pack.gather([&](std::size_t i) { return splat<Real>(readings[i].points); });
      const V margin = pack.gather([&](std::size_t i) { return splat<Real>(games[i].margin()); });
      const V given = spread<V>(cap_);
      const V cap = is_nan(given) ? splat<V>(kDefaultCap) : given / points;
      const V softened = cap * tanh(margin / (points * cap));
      pack.for_each([&](std::size_t i, const auto& own) { readings[i].softened = own(softened); });
    });
  }

  /// About the lead, in a game that had this expected score.
  [[nodiscard]] Evidence<Real> evidence(const Game& game, const Reading& reading, Real lead,
                                        Real expected) const {
    const Real seen = reading.softened + (win_bonus_ * (splat<Real>(game.result()) - expected));
    const Real information = splat<Real>(game.weight() * (1 / kNoise));
    return {.slope = information * (seen - lead), .information = information};
  }

  void keep(Archive& archive) { size_.keep(archive, "margin_size"); }

 private:
  static constexpr double kDefaultCap = 3 * kSize;

  Real win_bonus_, cap_;
  RunningMean<double> size_;
};

}  // namespace formbook::FORMBOOK_ISA::online
