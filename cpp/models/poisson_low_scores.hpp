// Dixon and Coles's correction. It multiplies the chance of a score up to 1-1 by 1 + rho u, where
// u is -rate_a rate_b for 0-0, rate_a for 0-1, rate_b for 1-0 and -1 for 1-1.
//
// That barely ties rho to the ratings, so rho takes a step of its own at each linearisation.
#pragma once

#include "core/evidence.hpp"
#include "models/poisson_hessian.hpp"

namespace formbook::FORMBOOK_ISA {

template <class Real>
class LowScores {
 public:
  LowScores(const Attacks& attacks, const Team& team)
      : attacks_(&attacks), team_(team), descent_by_rho_(attacks.ratings() + 2, team) {}

  Real rho{};
  Real last_step{};

  /// Whether any score is corrected.
  [[nodiscard]] bool matter() const { return matter_; }

  /// Lists the pairs with low scores. `given_rho` is NaN where rho is to be fitted.
  template <class WeightOf>
  void gather(const WeightOf& weight_of, Real given_rho, GoalHessian<Real>& hessian) {
    const Graph& graph = attacks_->graph();
    is_free_ = is_nan(given_rho);
    rho = is_free_ ? rho : given_rho;
    matter_ = attacks_->has_low_scores && any(given_rho != 0);
    last_step = Real{};
    caution_ = splat<Real>(1.0 / 256);
    one_goal_.assign(graph.tiles.size(), {});
    hessian.nil_nil.assign(graph.tiles.size(), {});
    if (!matter_) {
      return;
    }
    const auto weight_if = [&](LowScore kind) {
      std::array<Element<Real>, 5> counts{};  // A branch would be unpredictable.
      counts[static_cast<std::size_t>(kind)] = 1;
      return [weight_of, counts, kind_of = attacks_->low_scores.data()](std::size_t g) {
        return weight_of(g) * counts[static_cast<std::size_t>(kind_of[g])];
      };
    };
    Column<Real>& scratch = hessian.pairs;
    const auto list = [&](LowScore kind, auto& lists, const auto& goalless_of) {
      sum_by_pair(attacks_->schedule.games, graph, team_, weight_if(kind), scratch);
      return add_to_lists(scratch, goalless_of, lists);
    };
    whole_weight_ = list(LowScore::kNilNil, hessian.nil_nil, [&](Node node, Pair pair) {
      return std::array{Scoring::of(graph, node, pair, 0), Scoring::of(graph, node, pair, 1)};
    });
    for (const LowScore kind : {LowScore::kToEarlier, LowScore::kToLater}) {
      whole_weight_ += list(kind, one_goal_, [&](Node node, Pair pair) {
        const bool row_lost = (node > graph.opponent[pair]) == (kind == LowScore::kToEarlier);
        return std::array{Scoring::of(graph, node, pair, row_lost ? 1 : 0)};
      });
    }
    one_all_weight_ = team_.sum<Real>(
        attacks_->low_scores.size(),
        [drawn = weight_if(LowScore::kOneAll)](std::size_t g, Real& sum) { sum += drawn(g); });
    whole_weight_ += one_all_weight_;
  }

  /// Adds the corrections to a linearisation, and moves rho. `descent` follows it to first order.
  void correct(const Column<Real>& lifted, GoalHessian<Real>& hessian, Column<Real>& descent) {
    const Graph& graph = attacks_->graph();
    descent_by_rho_.clear(team_);
    Sums sums = graph.sum_tiles<Sums>(team_, [&](const Tile& tile) {
      Sums found = add(one_goal_[index_of(tile, graph)], lifted, hessian, descent);
      return found += add(hessian.nil_nil[index_of(tile, graph)], lifted, hessian, descent);
    });
    const std::size_t home = hessian.nodes();
    descent[home] += sums.sum[kHomeGoals];
    descent_by_rho_[home] = sums.sum[kHomeGoalsByRho];
    hessian.diagonal[home] += sums.sum[kHomeCurvature];
    correction(one_all_weight_, rho, splat<Real>(-1), sums);
    move_rho(sums, hessian.ridge);
    team_.for_items(descent.packs(), [&, by = packed(last_step)](std::size_t k) {
      descent.pack(k) += by * descent_by_rho_.pack(k);
    });
  }

 private:
  /// The first three are for rho. The squared slopes are the curvature, unless some score is held.
  enum : std::uint8_t {
    kSlope,
    kCurvature,
    kSquaredSlopes,
    kHomeGoals,
    kHomeGoalsByRho,
    kHomeCurvature
  };
  using Sums = Totals<Real, 6>;

  /// The slope of weight log(1 + rho u) in a log rate acts like extra goals. Returns them and their
  /// derivative in rho. rho u is held at -1/2, so that one freak score cannot take over the fit.
  static std::array<Real, 2> correction(Real weight, Real rho, Real u, Sums& sums) {
    const Real term = max(rho * u, splat<Real>(-0.5));
    const Real inverse = 1 / (1 + term);
    const Real slope = weight * u * inverse;
    const Real goals_by_rho = term > splat<Real>(-0.5) ? slope * inverse : Real{};
    sums.sum[kSlope] += slope;
    sums.sum[kCurvature] += goals_by_rho * u;
    sums.sum[kSquaredSlopes] += slope * inverse * u;
    return {weight * term * inverse, goals_by_rho};
  }

  /// Appends the pairs that have some weight, and returns the whole of it.
  template <class GoallessOf, class Lists>
  Real add_to_lists(const Column<Real>& weight, const GoallessOf& goalless_of, Lists& lists) const {
    const Graph& graph = attacks_->graph();
    std::vector<Real> totals(graph.tiles.size());
    team_.for_each(graph.tiles.size(), [&](std::size_t t) {
      // Every pair is written, and kept only if it has weight.
      Buffer<std::array<std::uint32_t, 2>> places(graph.tiles[t].pairs() + 1);
      auto* end = places.data();
      graph.tiles[t].for_rows([&end, weights = weight.data()](const Row& row) {
        auto* next = end;
        for (const Pair pair : row.pairs) {
          *next = {row.node, pair};
          next += static_cast<int>(any(weights[pair] > 0));
        }
        end = next;
      });
      lists[t].reserve(lists[t].size() + static_cast<std::size_t>(end - places.data()));
      Real total{};
      for (const auto [node, pair] : std::span(places.data(), end)) {
        lists[t].push_back(
            {.goalless = goalless_of(node, pair), .weight = weight[pair], .curvature = Real{}});
        total += weight[pair];
      }
      totals[t] = total;
    });
    return add_up(totals);
  }

  template <std::size_t kGoalless>
  Sums add(std::vector<LowGames<Real, kGoalless>>& list, const Column<Real>& lifted,
           GoalHessian<Real>& hessian, Column<Real>& descent) {
    const std::array boost{splat<Real>(1), lifted[hessian.nodes()]};
    const Real now = rho;
    Sums sums;
    for (auto& [goalless, weight, kept_curvature] : list) {
      Real u = splat<Real>(kGoalless == 2 ? -1 : 1);
      int hosts = 0;
      for (const Scoring& side : goalless) {
        u *= lifted[side.attack] * lifted[side.defence] *
             boost[static_cast<std::size_t>(side.at_home)];
        hosts += side.at_home;
      }
      const auto [goals, goals_by_rho] = correction(weight, now, u, sums);
      Real curvature = -now * goals_by_rho;
      if constexpr (kGoalless == 1) {
        hessian.pairs[goalless[0].slot] += curvature;
      } else {
        // The loss of a 0-0 can be concave, and this bound keeps the matrix positive definite.
        const Real least = min(hessian.pairs[goalless[0].slot], hessian.pairs[goalless[1].slot]);
        kept_curvature = curvature = max(curvature, splat<Real>(-0.45) * least);
      }
      for (const Scoring& side : goalless) {
        descent[side.attack] += goals;
        descent[side.defence] -= goals;
        descent_by_rho_[side.attack] += goals_by_rho;
        descent_by_rho_[side.defence] -= goals_by_rho;
        hessian.diagonal[side.attack] += curvature;
        hessian.diagonal[side.defence] += curvature;
      }
      sums.sum[kHomeGoals] += splat<Real>(hosts) * goals;
      sums.sum[kHomeGoalsByRho] += splat<Real>(hosts) * goals_by_rho;
      sums.sum[kHomeCurvature] += splat<Real>(hosts) * curvature;
    }
    return Sums(sums);  // Returned as it is, it would live in memory throughout.
  }

  /// A guarded Newton step. The prior, unless the ridge is 0, has a standard deviation of one half.
  void move_rho(const Sums& sums, Real ridge) {
    const Real prior = ridge > 0 ? splat<Real>(4) : Real{};
    const Real slope = sums.sum[kSlope] - prior * rho;
    const Real squares = sums.sum[kSquaredSlopes] + prior;
    // Held scores hide their curvature, so a bold step may change a typical one by only a quarter.
    const Real bold = ratio(abs(slope), sums.sum[kCurvature] + prior + caution_ * squares);
    const Real reach = max(sqrt(ratio(whole_weight_, squares)) / 4, ratio(abs(slope), squares));
    const Real next = clamp(slope < 0 ? rho - min(bold, reach) : rho + min(bold, reach), -0.5, 0.5);
    const Real step = is_free_ ? next - rho : Real{};
    const Mask<Real> swings = 2 * step * last_step < -last_step * last_step;
    caution_ = swings ? min(4 * caution_, splat<Real>(4)) : caution_;
    rho = is_free_ ? next : rho;
    last_step = step;
  }

  const Attacks* attacks_;
  Team team_;
  LowLists<Real, 1> one_goal_;
  Column<Real> descent_by_rho_;
  Real one_all_weight_{};
  Real whole_weight_{};
  Real caution_{};  ///< It shortens rho's steps, and grows when they swing to and fro.
  Mask<Real> is_free_{};
  bool matter_ = false;
};

}  // namespace formbook::FORMBOOK_ISA
