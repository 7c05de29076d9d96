// The metrics that a forecast can be scored by.
#pragma once

#include <cstdint>

namespace formbook {

enum class Metric : std::uint8_t {
  kLogLoss,
  kLogLoss3Way,
  kBrier,
  kRps,
  kRmse,
  kMae,
  kAccuracy,
  kMarginRmse,
  kMarginMae,
  kPeriodRmse,
};

constexpr bool needs_draws(Metric metric) {
  return metric == Metric::kLogLoss3Way || metric == Metric::kRps;
}

/// Single precision cannot give these to 1e-5: accuracy jumps, and margins are large numbers.
constexpr bool needs_double(Metric metric) {
  return metric == Metric::kAccuracy || metric == Metric::kMarginRmse ||
         metric == Metric::kMarginMae;
}

}  // namespace formbook
