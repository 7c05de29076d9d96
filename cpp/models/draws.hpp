// Fitting Davidson's draw parameter to a batch of games.
#pragma once

#include "core/column.hpp"
#include "models/forecast.hpp"
#include "solve/root.hpp"

namespace formbook::FORMBOOK_ISA {

/// The nu at which some games are expected to have a weight of `drawn` in draws. weight_of(pack)
/// gives their weights. It overwrites the log-odds.
template <class Real, class WeightOf>
Real matching_nu(Real drawn, const WeightOf& weight_of, Column<Real>& log_odds, const Team& team) {
  constexpr double kMostDrawish = 100;
  Column<Real>& variances = log_odds;
  const auto [total, spread] =
      total_packs<Real, 2>(team, log_odds.packs(), [&](std::size_t k, auto& seen) {
        variances.pack(k) = score_variance(log_odds.pack(k));
        seen.sum[0] += weight_of(k);
        seen.sum[1] += weight_of(k) * variances.pack(k);
      }).sum;
  const Real share = drawn / (total + 1);  // One more decisive game, in case all were drawn.
  const auto newton_step = [&, all = total](Real nu) {
    const auto expected = total_packs<Real, 2>(
        team, log_odds.packs(), [&, v = packed(nu)](std::size_t k, auto& seen) {
          const Pack<Real> variance = variances.pack(k);
          const Pack<Real> root = davidson_root(variance, v);
          const Pack<Real> common = weight_of(k) * variance / (root * (v + root) * (v + root));
          seen.sum[0] += 4 * v * common * root * (v + root);  // Draws,
          seen.sum[1] += 64 * common * variance;              // and their derivative in nu.
        });
    return clamp(nu + ratio(share * all - expected.sum[0], expected.sum[1]), 0, kMostDrawish);
  };
  // The answer if all games were equally lopsided. It is close, so few steps follow.
  const Real win_times_loss = spread / total - share / 2 + share * share / 4;
  const Real guess = share / sqrt(max(win_times_loss, (1 - share) * (1 - share) / 16));
  return find_root(clamp(guess, 0, kMostDrawish), 0, newton_step);
}

}  // namespace formbook::FORMBOOK_ISA
