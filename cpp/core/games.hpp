// A read-only view of games, whose arrays belong to the caller.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace formbook {

/// Optional columns are empty when absent.
struct Games {
  std::size_t competitors = 0;  ///< Codes lie below this. Some may have no games.
  std::size_t contexts = 0;     ///< The same for contexts.
  std::span<const std::int32_t> a;
  std::span<const std::int32_t> b;
  std::span<const double> result;  ///< a's score, in [0, 1].
  std::span<const double> margin;  ///< This and the scores may be NaN.
  std::span<const double> score_a;
  std::span<const double> score_b;
  std::span<const double> time;  ///< When absent: row order in a history, and "now" in fixtures.
  std::span<const double> season;
  std::span<const double> weight;
  std::span<const std::int8_t> home;      ///< +1 a is at home, -1 b is, 0 neither.
  std::span<const std::int32_t> context;  ///< -1 for none.
  std::vector<std::span<const double>> covariates;
  std::span<const std::int32_t> cluster;  ///< A bootstrap reweights each cluster as a whole.
  std::span<const double> copies;         ///< By cluster: how many like ones it stands for.

  [[nodiscard]] std::size_t size() const { return a.size(); }
  [[nodiscard]] std::size_t side_a(std::size_t g) const { return static_cast<std::size_t>(a[g]); }
  [[nodiscard]] std::size_t side_b(std::size_t g) const { return static_cast<std::size_t>(b[g]); }
  [[nodiscard]] int home_of(std::size_t g) const { return home.empty() ? 0 : home[g]; }
  [[nodiscard]] double weight_of(std::size_t g) const { return weight.empty() ? 1.0 : weight[g]; }

  /// The first `count` games.
  [[nodiscard]] Games head(std::size_t count) const {
    Games first = *this;
    const auto cut = [&](auto&... columns) {
      ((columns = columns.first(columns.empty() ? 0 : count)), ...);
    };
    cut(first.a, first.b, first.result, first.margin, first.score_a, first.score_b, first.time,
        first.season, first.weight, first.home, first.context, first.cluster);
    for (auto& covariate : first.covariates) {
      cut(covariate);
    }
    return first;
  }
};

}  // namespace formbook
