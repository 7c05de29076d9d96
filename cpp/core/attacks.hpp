// Games recast as two contests each: one side's attack against the other's defence.
#pragma once

#include <memory>
#include <stdexcept>
#include <vector>

#include "core/schedule.hpp"

namespace formbook {

/// In `schedule`, code 2c is competitor c's attack and 2c + 1 its defence. Fixture 2g is side a's
/// scoring in game g, and 2g + 1 is side b's. The one covariate is an intercept.
class Attacks {
 public:
  Attacks(Games training, const Team& team)
      : games(std::move(training)), ones_(2 * games.size(), 1.0) {
    if (games.score_a.empty() || games.score_b.empty()) {
      throw std::invalid_argument("attack and defence need scores");
    }
    for (std::size_t g = 0; g < games.size(); ++g) {
      add(g, games.a[g], games.b[g], games.score_a[g], games.home_of(g) > 0);
      add(g, games.b[g], games.a[g], games.score_b[g], games.home_of(g) < 0);
    }
    Games fixtures;
    fixtures.competitors = 2 * games.competitors;
    fixtures.a = attack_;
    fixtures.b = defence_;
    fixtures.margin = score_;
    fixtures.time = time_;
    fixtures.season = season_;
    fixtures.weight = weight_;
    fixtures.home = home_;
    fixtures.covariates = {ones_};
    schedule_ = std::make_unique<Schedule>(fixtures, team);
  }

  Games games;

  /// A fixture's `margin` is its score.
  [[nodiscard]] const Schedule& schedule() const { return *schedule_; }

 private:
  void add(std::size_t g, std::int32_t scorer, std::int32_t opponent, double score, bool at_home) {
    attack_.push_back(2 * scorer);
    defence_.push_back((2 * opponent) + 1);
    score_.push_back(score);
    home_.push_back(at_home ? 1 : 0);
    time_.push_back(games.time.empty() ? static_cast<double>(g) : games.time[g]);
    if (!games.season.empty()) {
      season_.push_back(games.season[g]);
    }
    if (!games.weight.empty()) {
      weight_.push_back(games.weight[g]);
    }
  }

  std::vector<std::int32_t> attack_;
  std::vector<std::int32_t> defence_;
  std::vector<double> score_;
  std::vector<double> time_;
  std::vector<double> season_;
  std::vector<double> weight_;
  std::vector<double> ones_;
  std::vector<std::int8_t> home_;
  std::unique_ptr<Schedule> schedule_;
};

}  // namespace formbook
