// The likelihood of goals, in the form that `Newton` takes.
#pragma once

#include "models/poisson_low_scores.hpp"
#include "models/recency.hpp"
#include "solve/regression.hpp"

namespace formbook::FORMBOOK_ISA {

/// What `Newton` needs to know of the loss.
struct PoissonLoss {
  static constexpr bool kQuadratic = false;
};

template <class Real>
class GoalProblem {
 public:
  /// Of all the games.
  struct Tally {
    Real weight, mean_score;
  };

  GoalProblem(const Attacks& attacks, const Team& team)
      : hessian(attacks, team),
        descent(hessian.unknowns(), team),
        low_scores(attacks, team),
        attacks_(&attacks),
        team_(team),
        weight_(attacks.graph().pairs(), kUnset),
        goals_(descent.size(), team),
        lifted_(descent.size(), team) {}

  GoalHessian<Real> hessian;
  Column<Real> descent;  ///< Minus the gradient.
  LowScores<Real> low_scores;

  /// Adds up the games, for the calls that follow.
  Tally gather(const Recency<Real>& recency, Real given_rho) {
    const auto with_weights = [&](const auto& weight_of) {
      sum_by_pair(attacks_->schedule.games, attacks_->graph(), team_, weight_of, weight_);
      low_scores.gather(weight_of, given_rho, hessian);
      return count_goals(weight_of);
    };
    return recency.is_uniform() ? with_weights([](std::size_t) { return splat<Real>(1); })
                                : with_weights(std::cref(recency));
  }

  /// Returns max |x|.
  Real linearise(const Objective<Real>& objective, const Column<Real>& x) {
    const std::size_t home = hessian.nodes();
    Column<Real>& diagonal = hessian.diagonal;
    hessian.ridge = objective.ridge;
    hessian.weak_prior = objective.coefficient_ridge;
    hessian.pull_of_priors(x, -1, descent);
    team_.for_items(x.packs(), [&](std::size_t k) {
      diagonal.pack(k) = Pack<Real>{};
      lifted_.pack(k) = exp(roles<Real>(home, k) * x.pack(k));
    });
    lifted_[home] = exp(x[home]);
    const Real expected_at_home = expect_goals(diagonal);
    const Real counted_twice =
        sum_packs<Real>(team_, x.packs(), [&, ridge = packed(objective.ridge)](std::size_t k) {
          const Pack<Real> expected = diagonal.pack(k);
          descent.pack(k) += goals_.pack(k) - roles<Real>(home, k) * expected;
          diagonal.pack(k) += ridge * ones_below<Real>(home, k);
          return expected;
        });
    descent[home] -= expected_at_home;
    diagonal[home] = hessian.weak_prior + expected_at_home;
    if (low_scores.matter()) {
      low_scores.correct(lifted_, hessian, descent);
    }
    diagonal[home] = objective.home_is_fixed ? Real{} : diagonal[home];
    hessian.prepare(counted_twice / 2);
    return largest_magnitude(team_, x);
  }

  /// The largest ratio of a pair's weight to its curvature.
  [[nodiscard]] Real flattest(const Objective<Real>& /*objective*/) const {
    const auto totals =
        team_.sum<Totals<Real, 0>>(weight_.size(), [&](std::size_t pair, auto& seen) {
          const Real least = min(hessian.pairs[2 * pair], hessian.pairs[(2 * pair) + 1]);
          seen.peak = max(seen.peak, ratio(weight_[pair], least));
        });
    return totals.peak;
  }

 private:
  template <class WeightOf>
  Tally count_goals(const WeightOf& weight_of) {
    const Games& games = attacks_->schedule.games;
    struct Record {
      Wide<Real> scored, conceded;
    };
    std::vector<Record> records(games.competitors);
    Wide<Real> at_home{};
    Wide<Real> goals{};
    Wide<Real> whole_weight{};
    for (std::size_t g = 0; g < games.size(); ++g) {
      const Wide<Real> weight = widen(weight_of(g));
      const Wide<Real> for_a = weight * games.score_a[g];
      const Wide<Real> for_b = weight * games.score_b[g];
      Record& a = records[games.side_a(g)];
      a = {.scored = a.scored + for_a, .conceded = a.conceded + for_b};
      Record& b = records[games.side_b(g)];
      b = {.scored = b.scored + for_b, .conceded = b.conceded + for_a};
      const double side = games.home_of(g);
      at_home += for_a * (side * (side + 1) / 2) + for_b * (side * (side - 1) / 2);
      goals += for_a + for_b;
      whole_weight += weight;
    }
    const Graph& graph = attacks_->graph();
    for (std::size_t code = 0; code < records.size(); ++code) {
      if (const std::size_t node = graph.node_of[code]; node < graph.nodes) {
        goals_[2 * node] = narrow(records[code].scored);
        goals_[(2 * node) + 1] = -narrow(records[code].conceded);
      }
    }
    goals_[hessian.nodes()] = narrow(at_home);
    return {.weight = narrow(whole_weight), .mean_score = narrow(goals / (2 * whole_weight))};
  }

  /// A Poisson count's curvature is its mean. Leaves that by pair, adds it to each rating's sum,
  /// and returns the sum for the sides at home.
  Real expect_goals(Column<Real>& sums) {
    const Graph& graph = attacks_->graph();
    const Real one = splat<Real>(1);
    const auto boosts = by_venue(lifted_[hessian.nodes()], one, lifted_[hessian.nodes()]);
    const auto hosts = by_venue(one, Real{}, one);
    const auto at_home = graph.sum_rows<Two<Real>>(
        team_, [opponent = graph.opponent.data(), home = graph.home.data(), boost = &boosts[1],
                host = &hosts[1], weight = weight_.data(), lifted = twos(lifted_), out = twos(sums),
                by_pair = twos(hessian.pairs)](const Row& row) {
          const Two<Real> own = swapped(lifted[row.node]);
          Two<Real> sum{};
          Two<Real> hosted{};
          for (const Pair pair : row.pairs) {
            const Node other = opponent[pair];
            const std::int8_t venue = home[pair];
            const Two<Real> goals =
                Two<Real>{weight[pair], weight[pair]} * own * boost[venue] * lifted[other];
            by_pair[pair] = goals;
            out[other] += goals;
            sum += goals;
            hosted += host[venue] * goals;
          }
          out[row.node] += swapped(sum);
          return hosted;
        });
    return at_home[0] + at_home[1];
  }

  const Attacks* attacks_;
  Team team_;
  Column<Real> weight_;  ///< By pair.
  Column<Real> goals_;   ///< By unknown: those scored, minus those conceded, and those at home.
  Column<Real> lifted_;  ///< exp(attack), exp(-defence) and exp(home), whose products are rates.
};

}  // namespace formbook::FORMBOOK_ISA
