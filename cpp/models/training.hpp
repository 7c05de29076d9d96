// The training games of a batch model, weighted and added up by pair and by node.
#pragma once

#include "core/pair_sums.hpp"
#include "models/forecast.hpp"
#include "models/recency.hpp"
#include "solve/root.hpp"

namespace formbook::FORMBOOK_ISA {

/// How ratings become a forecast. Its log-odds are slope (r_a - r_b) + home h.
template <class Real>
struct Link {
  Real slope{};
  Real home{};
  Real home_advantage{};  ///< In the units of the ratings, for margins.
  Real prior{};           ///< The rating of a competitor who has not been seen.
  Real draw{};            ///< Davidson's nu.

  [[nodiscard]] Forecast<Real> operator()(Real lead, int home_side) const {
    const Real side = splat<Real>(home_side);
    return split_score(slope * lead + home * side, draw, lead + home_advantage * side);
  }
};

template <class Real>
class Training {
 public:
  Training(const Schedule& training, const Team& threads)
      : schedule(&training),
        team(threads),
        weight(graph().pairs(), team),
        scratch(graph().pairs(), team),
        observed(graph().unknowns(), team) {}

  const Schedule* schedule;
  Team team;
  Column<Real> weight;    ///< By pair.
  Column<Real> scratch;   ///< By pair, for anyone's passing use.
  Column<Real> observed;  ///< By node, the weighted sum of its outcomes; then that of home sides.

  [[nodiscard]] const Games& games() const { return schedule->games; }
  [[nodiscard]] const Graph& graph() const { return schedule->graph; }

  /// outcome_of(game) is side a's, on a scale where b's is its negative.
  template <class OutcomeOf>
  void gather(const Recency<Real>& recency, const OutcomeOf& outcome_of) {
    const auto evidence_of = [&, result = games().result](std::size_t g) {
      const Real w = recency(g);
      const Real is_draw = splat<Real>(static_cast<double>(static_cast<int>(result[g] == 0.5)));
      return Evidence<Real>{.weight = w, .lead = w * outcome_of(g), .drawn = w * is_draw};
    };
    drawn_ = sum_by_pair(games(), graph(), team, evidence_of, weight, scratch);
    observed.clear(team);
    const Real at_home = graph().template sum_rows<Real>(team, [&](const Row& row) {
      Real own{};
      Real own_at_home{};
      for (const Pair pair : row.pairs) {
        const Real lead = scratch[pair];
        own += lead;
        own_at_home += lead * splat<Real>(graph().home[pair]);
        observed[graph().opponent[pair]] -= lead;
      }
      observed[row.node] += own;
      return own_at_home;
    });
    if (graph().has_home) {
      observed[graph().nodes] = at_home;
    }
  }

  /// With results as the outcomes.
  void gather_results(const Recency<Real>& recency) {
    gather(recency,
           [result = games().result](std::size_t g) { return splat<Real>(result[g] - 0.5); });
  }

  /// The weight of each node's games.
  void total_weights(Column<Real>& totals) const {
    totals.clear(team);
    graph().for_rows(team, [&](const Row& row) {
      Real own{};
      for (const Pair pair : row.pairs) {
        own += weight[pair];
        totals[graph().opponent[pair]] += weight[pair];
      }
      totals[row.node] += own;
    });
  }

  /// Leaves each pair's log-odds in `scratch`.
  void store_log_odds(const Column<Real>& rating, const Link<Real>& link) {
    const std::array home_term{-link.home, Real{}, link.home};
    graph().for_rows(team, [&, slope = link.slope](const Row& row) {
      const Real own = rating[row.node];
      for (const Pair pair : row.pairs) {
        scratch[pair] = slope * (own - rating[graph().opponent[pair]]) +
                        home_term[static_cast<std::size_t>(graph().home[pair] + 1)];
      }
    });
  }

  /// The nu at which these games are expected to have as many draws as they had.
  Real fit_draws(const Column<Real>& rating, const Link<Real>& link) {
    if (!any(drawn_ > 0)) {
      return Real{};
    }
    store_log_odds(rating, link);
    const Real total = sum_packs<Real>(team, weight.packs(), [&](std::size_t k) {
      scratch.pack(k) = score_variance(scratch.pack(k));
      return weight.pack(k);
    });
    const Real share = drawn_ / (total + 1);  // One more decisive game, in case all were drawn.
    const auto newton_step = [&](Real nu) {
      const auto expected = total_packs<Real, 2>(
          team, weight.packs(), [&, v = packed(nu)](std::size_t k, auto& seen) {
            const Pack<Real> variance = scratch.pack(k);
            const Pack<Real> root = davidson_root(variance, v);
            const Pack<Real> common = weight.pack(k) * variance / (root * (v + root) * (v + root));
            seen.sum[0] += 4 * v * common * root * (v + root);  // Draws,
            seen.sum[1] += 64 * common * variance;              // and their derivative in nu.
          });
      return clamp(nu + ratio(share * total - expected.sum[0], expected.sum[1]), 0, kMostDrawish);
    };
    // Even games have the most draws, so this starts below the root and climbs to it.
    return find_root(clamp(2 * share / (1 - share), 0, kMostDrawish), 0, newton_step);
  }

 private:
  static constexpr double kMostDrawish = 100;
  Real drawn_{};
};

/// The largest error allowed in a rating.
template <class Real>
Real tolerance(const Settings<Real>& settings, const Graph& graph) {
  constexpr std::size_t kSmall = 5000;  // Up to here, the last digits cost no noticeable time.
  const Real asked =
      settings.value_or("tolerance", splat<Real>(graph.pairs() <= kSmall ? 1e-10 : 5e-6));
  return Scalar<Real> ? asked : max(asked, splat<Real>(4e-5));
}

}  // namespace formbook::FORMBOOK_ISA
