// The likelihood of goals, in the form that `Newton` takes.
//
// Dixon and Coles multiply the chance of a score up to 1-1 by 1 + rho u, where u is -rate_a rate_b
// for 0-0, rate_a for 0-1, rate_b for 1-0 and -1 for 1-1. That barely ties rho to the ratings, so
// it takes a step of its own at each linearisation.
#pragma once

#include "core/evidence.hpp"
#include "models/poisson_hessian.hpp"
#include "models/recency.hpp"
#include "solve/regression.hpp"

namespace formbook::FORMBOOK_ISA {

/// What `Newton` needs to know of the loss.
struct PoissonLoss {
  static constexpr bool kQuadratic = false;
};

/// The corrections of some low scores: their derivatives in rho.
template <class Real>
struct RhoEvidence {
  Real slope{};
  Real curvature{};
  Real spread{};  ///< The sum of the squared slopes, which is the curvature unless some are held.

  RhoEvidence& operator+=(const RhoEvidence& other) {
    slope += other.slope;
    curvature += other.curvature;
    spread += other.spread;
    return *this;
  }
};

/// The derivatives of weight log(1 + rho u) in log |u|, which is a log rate or the sum of two.
template <class Real>
struct Correction {
  Real goals{};  ///< The slope, which acts like extra goals.
  Real goals_by_rho{};
  Real curvature{};  ///< Of the loss.

  Correction() = default;
  /// rho u is held at -1/2, so that one freak score cannot take over the fit.
  Correction(Real weight, Real rho, Real u, RhoEvidence<Real>& evidence) {
    const Real term = max(rho * u, splat<Real>(-0.5));
    const Real inverse = 1 / (1 + term);
    const Real slope = weight * u * inverse;
    goals = weight * term * inverse;
    goals_by_rho = term > splat<Real>(-0.5) ? slope * inverse : Real{};
    curvature = -rho * goals_by_rho;
    evidence += {.slope = slope, .curvature = goals_by_rho * u, .spread = slope * inverse * u};
  }
};

template <class Real>
class GoalProblem {
 public:
  GoalProblem(const Attacks& attacks, const Team& team)
      : hessian(attacks, team),
        descent(hessian.unknowns(), team),
        attacks_(&attacks),
        team_(team),
        weight_(attacks.graph().pairs(), kUnset),
        goals_(descent.size(), team),
        lifted_(descent.size(), team),
        descent_by_rho_(descent.size(), team) {}

  GoalHessian<Real> hessian;
  Column<Real> descent;  ///< Minus the gradient.
  Real rho{};
  Real last_rho_step{};

  /// Adds up the games, for the calls that follow. `given_rho` is NaN where rho is to be fitted.
  void gather(const Recency<Real>& recency, Real given_rho) {
    rho_is_free_ = is_nan(given_rho);
    rho = rho_is_free_ ? (attacks_->has_low_scores ? rho : Real{}) : given_rho;
    corrects_ = attacks_->has_low_scores && any(given_rho != 0);
    last_rho_step = Real{};
    caution_ = splat<Real>(1.0 / 256);
    if (recency.is_uniform()) {
      gather_with([](std::size_t) { return splat<Real>(1); });
    } else {
      gather_with(std::cref(recency));
    }
  }

  /// Whether any low score is corrected.
  [[nodiscard]] bool corrects() const { return corrects_; }
  /// The logarithm of the mean score.
  [[nodiscard]] Real rough_level() const { return rough_level_; }

  /// Returns max |x|.
  Real linearise(const Objective<Real>& objective, const Column<Real>& x) {
    const std::size_t home = hessian.nodes();
    hessian.ridge = objective.ridge;
    hessian.weak_prior = objective.coefficient_ridge;
    hessian.pull_of_priors(x, -1, descent);
    team_.for_items(x.packs(), [&, ridge = packed(objective.ridge)](std::size_t k) {
      descent.pack(k) += goals_.pack(k);
      descent_by_rho_.pack(k) = Pack<Real>{};
      hessian.diagonal.pack(k) = ridge * ones_below<Real>(home, k);
      lifted_.pack(k) = exp(roles<Real>(home, k) * x.pack(k));
    });
    const Sums sums = corrects_ ? add_pairs<true>(x[home]) : add_pairs<false>(x[home]);
    descent[home] -= sums.home_slope;
    descent_by_rho_[home] = sums.home_by_rho;
    hessian.diagonal[home] =
        objective.home_is_fixed ? Real{} : hessian.weak_prior + sums.home_curvature;
    if (corrects_) {
      step_rho(sums.rho);
    }
    hessian.prepare();
    return largest_magnitude(team_, x);
  }

  /// The largest ratio of a pair's weight to its curvature.
  [[nodiscard]] Real flattest(const Objective<Real>& /*objective*/) const {
    const auto totals =
        team_.sum<Totals<Real, 0>>(weight_.size(), [&](std::size_t pair, auto& seen) {
          const Curvatures<Real>& curvature = hessian.pairs[pair];
          seen.peak = max(seen.peak, ratio(weight_[pair], min(curvature.own, curvature.other)));
        });
    return totals.peak;
  }

 private:
  struct Sums {
    Real home_slope{}, home_curvature{}, home_by_rho{};
    RhoEvidence<Real> rho;

    Sums& operator+=(const Sums& other) {
      home_slope += other.home_slope;
      home_curvature += other.home_curvature;
      home_by_rho += other.home_by_rho;
      rho += other.rho;
      return *this;
    }
  };

  template <class WeightOf>
  void gather_with(const WeightOf& weight_of) {
    const Games& games = attacks_->schedule.games;
    const Graph& graph = attacks_->graph();
    sum_by_pair(games, graph, team_, weight_of, weight_);
    for (std::size_t kind = 0; corrects_ && kind < low_weight_.size(); ++kind) {
      if (low_weight_[kind].empty()) {
        low_weight_[kind] = Column<Real>(graph.pairs(), kUnset);
      }
      sum_by_pair(
          games, graph, team_,
          [weight_of, is = share_of(static_cast<LowScore>(kind)),
           low = attacks_->low_scores.data()](std::size_t g) {
            return weight_of(g) * is[static_cast<std::size_t>(low[g])];
          },
          low_weight_[kind]);
    }
    count_goals(weight_of);
  }

  /// 1 for that kind of score and 0 for the others, without a branch that would be unpredictable.
  static std::array<Element<Real>, 5> share_of(LowScore kind) {
    std::array<Element<Real>, 5> shares{};
    shares[static_cast<std::size_t>(kind)] = 1;
    return shares;
  }

  template <class WeightOf>
  void count_goals(const WeightOf& weight_of) {
    const Games& games = attacks_->schedule.games;
    struct Tally {
      Wide<Real> scored, conceded;
    };
    std::vector<Tally> tallies(games.competitors);
    Wide<Real> at_home{};
    Wide<Real> goals{};
    Wide<Real> all_weight{};
    Wide<Real> low_weight{};
    Wide<Real> one_all{};
    const auto is_one_all = share_of(LowScore::kOneAll);
    const auto is_high = share_of(LowScore::kNone);
    for (std::size_t g = 0; g < games.size(); ++g) {
      const Wide<Real> weight = widen(weight_of(g));
      const Wide<Real> for_a = weight * games.score_a[g];
      const Wide<Real> for_b = weight * games.score_b[g];
      Tally& a = tallies[games.side_a(g)];
      a = {.scored = a.scored + for_a, .conceded = a.conceded + for_b};
      Tally& b = tallies[games.side_b(g)];
      b = {.scored = b.scored + for_b, .conceded = b.conceded + for_a};
      const double side = games.home_of(g);
      at_home += for_a * (side * (side + 1) / 2) + for_b * (side * (side - 1) / 2);
      goals += for_a + for_b;
      all_weight += weight;
      const auto kind = static_cast<std::size_t>(attacks_->low_scores[g]);
      one_all += weight * double{is_one_all[kind]};
      low_weight += weight * (1 - double{is_high[kind]});
    }
    const Graph& graph = attacks_->graph();
    for (std::size_t code = 0; code < tallies.size(); ++code) {
      if (const std::size_t node = graph.node_of[code]; node < graph.nodes) {
        goals_[2 * node] = narrow(tallies[code].scored);
        goals_[(2 * node) + 1] = -narrow(tallies[code].conceded);
      }
    }
    goals_[hessian.nodes()] = narrow(at_home);
    one_all_weight_ = narrow(one_all);
    whole_low_weight_ = narrow(low_weight);
    rough_level_ = log(max(narrow(goals / (2 * all_weight)), splat<Real>(0.01)));
  }

  template <bool kCorrects>
  Sums add_pairs(Real home_term) {
    const Graph& graph = attacks_->graph();
    const Real one = splat<Real>(1);
    const std::array boosts{exp(home_term), one, one, exp(home_term)};
    const std::array at_home{one, Real{}, Real{}, one};
    const std::array one_goal{low_weight_[1].data(), low_weight_[2].data()};
    const auto add_row = [opponent = graph.opponent.data(), home = graph.home.data(),
                          boost = boosts.data(), share = at_home.data(), weight = weight_.data(),
                          nil_nil = low_weight_[0].data(), won = one_goal.data(),
                          lifted = lifted_.data(), downhill = descent.data(),
                          diagonal = hessian.diagonal.data(), by_rho = descent_by_rho_.data(),
                          pairs = hessian.pairs.data(), now = rho](const Row& row) {
      // A side's scoring moves its own attack, and the defence that it faces the other way.
      struct Scoring {
        Real slope{}, curvature{}, by_rho{};

        void operator+=(const Scoring& other) {
          slope += other.slope;
          curvature += other.curvature;
          by_rho += other.by_rho;
        }
      };
      const auto add_to = [&](std::size_t attack, const Scoring& scored, const Scoring& conceded) {
        downhill[attack] -= scored.slope;
        downhill[attack + 1] += conceded.slope;
        diagonal[attack] += scored.curvature;
        diagonal[attack + 1] += conceded.curvature;
        if constexpr (kCorrects) {
          by_rho[attack] += scored.by_rho;
          by_rho[attack + 1] -= conceded.by_rho;
        }
      };
      const std::size_t i = 2 * std::size_t{row.node};
      Sums sums;
      Scoring scored;
      Scoring conceded;
      for (const Pair pair : row.pairs) {
        const std::size_t j = 2 * std::size_t{opponent[pair]};
        const auto [own_venue, other_venue] = GoalHessian<Real>::venues(home[pair]);
        const Real own_rate = lifted[i] * lifted[j + 1] * boost[own_venue];
        const Real other_rate = lifted[j] * lifted[i + 1] * boost[other_venue];
        Scoring own{.slope = weight[pair] * own_rate, .curvature = weight[pair] * own_rate};
        Scoring other{.slope = weight[pair] * other_rate, .curvature = weight[pair] * other_rate};
        Curvatures<Real> curvatures{.own = own.curvature, .other = other.curvature, .both = {}};
        if constexpr (kCorrects) {
          const auto is_later = static_cast<std::size_t>(i > j);
          const Correction lost(won[1 - is_later][pair], now, own_rate, sums.rho);
          const Correction beat(won[is_later][pair], now, other_rate, sums.rho);
          const Correction blank(nil_nil[pair], now, -own_rate * other_rate, sums.rho);
          curvatures.own += lost.curvature;
          curvatures.other += beat.curvature;
          // The loss of a 0-0 can be concave, and this bound keeps the matrix positive definite.
          curvatures.both =
              max(blank.curvature, splat<Real>(-0.45) * min(curvatures.own, curvatures.other));
          own = {.slope = own.slope - lost.goals - blank.goals,
                 .curvature = curvatures.own + curvatures.both,
                 .by_rho = lost.goals_by_rho + blank.goals_by_rho};
          other = {.slope = other.slope - beat.goals - blank.goals,
                   .curvature = curvatures.other + curvatures.both,
                   .by_rho = beat.goals_by_rho + blank.goals_by_rho};
          sums.home_by_rho += share[own_venue] * own.by_rho + share[other_venue] * other.by_rho;
        }
        pairs[pair] = curvatures;
        add_to(j, other, own);
        scored += own;
        conceded += other;
        sums.home_slope += share[own_venue] * own.slope + share[other_venue] * other.slope;
        sums.home_curvature +=
            share[own_venue] * own.curvature + share[other_venue] * other.curvature;
      }
      add_to(i, scored, conceded);
      return sums;
    };
    return graph.sum_rows<Sums>(team_, add_row);
  }

  /// A guarded Newton step, which `descent` then follows to first order.
  void step_rho(RhoEvidence<Real> evidence) {
    [[maybe_unused]] const Correction one_all(one_all_weight_, rho, splat<Real>(-1), evidence);
    // Its prior, unless the ridge is 0, has a standard deviation of one half.
    const Real prior = hessian.ridge > 0 ? splat<Real>(4) : Real{};
    evidence += {.slope = -prior * rho, .curvature = prior, .spread = prior};
    // Held scores hide their curvature. So a bold step may change a typical one by only a quarter.
    const Real reach = sqrt(ratio(whole_low_weight_, evidence.spread)) / 4;
    const Real bold = ratio(abs(evidence.slope), evidence.curvature + caution_ * evidence.spread);
    const Real length = min(bold, max(reach, ratio(abs(evidence.slope), evidence.spread)));
    const Real next = clamp(rho + (evidence.slope < 0 ? -length : length), -0.5, 0.5);
    const Real step = rho_is_free_ ? next - rho : Real{};
    const Mask<Real> swings = 2 * step * last_rho_step < -last_rho_step * last_rho_step;
    caution_ = swings ? min(4 * caution_, splat<Real>(4)) : caution_;
    rho += step;
    last_rho_step = step;
    team_.for_items(descent.packs(), [&, by = packed(step)](std::size_t k) {
      descent.pack(k) += by * descent_by_rho_.pack(k);
    });
  }

  const Attacks* attacks_;
  Team team_;
  Column<Real> weight_;                     ///< By pair.
  std::array<Column<Real>, 3> low_weight_;  ///< By pair, for the first kinds of `LowScore`.
  Column<Real> goals_;   ///< By unknown: scored, minus those conceded, and scored at home.
  Column<Real> lifted_;  ///< exp(attack) and exp(-defence), whose products are the rates.
  Column<Real> descent_by_rho_;
  Real one_all_weight_{};
  Real whole_low_weight_{};
  Real rough_level_{};
  Real caution_{};  ///< It shortens rho's steps, and grows when they swing to and fro.
  Mask<Real> rho_is_free_{};
  bool corrects_ = false;
};

}  // namespace formbook::FORMBOOK_ISA
