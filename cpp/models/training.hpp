// The training games of a batch model, weighted and added up by pair and by node.
#pragma once

#include "core/evidence.hpp"
#include "models/draws.hpp"
#include "models/link.hpp"
#include "models/recency.hpp"

namespace formbook::FORMBOOK_ISA {

template <class Real>
class Training {
 public:
  Training(const Schedule& training, const Team& threads)
      : schedule(&training),
        team(threads),
        recency(training.games),
        weight(graph().pairs(), kUnset),
        observed(graph().unknowns(), team) {}

  const Schedule* schedule;
  Team team;
  Recency<Real> recency;
  Column<Real> weight;    ///< By pair.
  Column<Real> observed;  ///< By unknown: the weighted sum of the outcomes that it has a part in.

  [[nodiscard]] const Games& games() const { return schedule->games; }
  [[nodiscard]] const Graph& graph() const { return schedule->graph; }

  /// Weighs the games by these settings, for the calls that follow.
  void weigh(const Settings<Real>& settings) { recency = Recency<Real>(*schedule, settings, team); }

  /// outcome_of(game) is side a's, on a scale where b's is its negative.
  template <class OutcomeOf>
  void gather(const Settings<Real>& settings, const OutcomeOf& outcome_of) {
    const auto with_weights = [&](const auto& weight_of) {
      const auto evidence_of = [=](std::size_t g) {
        const Real w = weight_of(g);
        return Evidence<Real>{.weight = w, .lead = w * outcome_of(g)};
      };
      sum_evidence(games(), graph(), team, evidence_of, weight, observed);
    };
    if (recency.is_uniform()) {
      with_weights([](std::size_t) { return splat<Real>(1); });
    } else {
      with_weights(std::cref(recency));
    }
    if (!games().cluster.empty()) {
      jitter(settings);
    }
  }

  /// With results as the outcomes.
  void gather_results(const Settings<Real>& settings) {
    gather(settings,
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

  /// Each pair's log-odds.
  [[nodiscard]] Column<Real> log_odds(const Column<Real>& rating, const Link<Real>& link) const {
    Column<Real> by_pair(graph().pairs(), kUnset);
    const std::array home_term{-link.home, Real{}, link.home};
    graph().for_rows(team, [slope = link.slope, of = rating.data(), neutral = &home_term[1],
                            opponent = graph().opponent.data(), home = graph().home.data(),
                            out = by_pair.data()](const Row& row) {
      const Real own = of[row.node];
      for (const Pair pair : row.pairs) {
        out[pair] = slope * (own - of[opponent[pair]]) + neutral[home[pair]];
      }
    });
    for (std::size_t c = 0; c < link.effects.size(); ++c) {
      const Covariate& covariate = graph().covariates[c];
      team.for_items(by_pair.size(), [&](std::size_t pair) {
        by_pair[pair] += link.effects[c] * splat<Real>(covariate.scale * covariate.values[pair]);
      });
    }
    return by_pair;
  }

  /// Gives the link the setting "draw", or else fits it.
  void add_draws(const Settings<Real>& settings, const Column<Real>& rating, Link<Real>& link) {
    link.draw =
        settings.value_or("draw", any(is_nan(settings["draw"])) ? fit_draws(rating, link) : Real{});
  }

 private:
  void jitter(const Settings<Real>& settings) {
    Column<Real> totals(graph().unknowns(), team);
    total_weights(totals);
    const auto variance_of = [&, prior = settings["prior_noise"],
                              game = settings["game_noise"]](std::size_t node) {
      return prior + game * min(totals[node], splat<Real>(1));
    };
    add_noise(schedule->groups(), settings, variance_of, observed);
  }

  [[nodiscard]] Real weight_of_draws() const {
    const std::span<const double> result = games().result;
    if (recency.is_uniform()) {
      return splat<Real>(static_cast<double>(team.sum<std::size_t>(
          result.size(),
          [=](std::size_t g, std::size_t& draws) { draws += result[g] == 0.5 ? 1 : 0; })));
    }
    return sum_packs<Real>(team, pack_count<Real>(result.size()), [&](std::size_t k) {
      const auto results =
          pack_of<Real>(result.size(), k, [&](std::size_t g) { return splat<Real>(result[g]); });
      return results == splat<Pack<Real>>(0.5) ? pack_of<Real>(result.size(), k, recency)
                                               : Pack<Real>{};
    });
  }

  Real fit_draws(const Column<Real>& rating, const Link<Real>& link) {
    const Real drawn = weight_of_draws();
    if (!any(drawn > 0)) {
      return Real{};
    }
    Column<Real> by_pair = log_odds(rating, link);
    return matching_nu(drawn, [this](std::size_t k) { return weight.pack(k); }, by_pair, team);
  }
};

/// The largest error allowed in a rating.
template <class Real>
Real tolerance(const Settings<Real>& settings, std::size_t pairs) {
  constexpr std::size_t kSmall = 5000;  // Up to here, the last digits cost no noticeable time.
  const Real asked = settings.value_or("tolerance", splat<Real>(pairs <= kSmall ? 1e-10 : 1e-5));
  return Scalar<Real> ? asked : max(asked, splat<Real>(settings.lane_tolerance));
}
template <class Real>
Real tolerance(const Settings<Real>& settings, const Graph& graph) {
  return tolerance(settings, graph.pairs());
}

}  // namespace formbook::FORMBOOK_ISA
