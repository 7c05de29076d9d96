// What goes into and comes out of a kernel, in types that do not depend on the instruction set.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "core/games.hpp"

namespace formbook {

/// What a model has learned.
struct State {
  using Arrays = std::map<std::string, std::vector<double>>;
  Arrays by_competitor;  ///< The same number of values for each code. Always "skill" and "games".
  Arrays shared;
};

enum class Stop : std::uint8_t { kConverged, kStepLimit, kDiverged };

struct Fit {
  State state;
  Stop stop = Stop::kConverged;
  double error = 0;
  int steps = 0;
  int passes = 0;
};

/// Games to learn from and games to forecast, which share their codes.
struct Fold {
  Games history;
  Games test;
  /// By test game, never falling: how many games of the history it may see. Empty for all.
  std::span<const std::int32_t> known;
  /// Two for each test game: the (competitor, period) of a and of b. Only for `period_rmse`.
  std::span<const std::int32_t> periods;

  [[nodiscard]] std::size_t known_at(std::size_t g) const {
    return known.empty() ? history.size() : static_cast<std::size_t>(known[g]);
  }
};

/// Forecasts cross to Python as rows of win, draw, loss and margin.
inline constexpr std::size_t kForecastColumns = 4;

}  // namespace formbook
