// Minimises a `Regression` by inexact Newton steps (Dembo, Eisenstat and Steihaug).
//
// Each step is solved loosely by conjugate gradients, and shortened if it overshoots. Overshooting
// is judged by the slope along the step, which needs no logarithms and survives single precision.
#pragma once

#include "core/schedule.hpp"
#include "solve/conjugate_gradients.hpp"
#include "solve/outcome.hpp"
#include "solve/regression.hpp"

namespace formbook::FORMBOOK_ISA {

/// A model may bring a `Problem` of its own, with `hessian`, `descent` and `linearise` as in
/// `Regression`. If its ratings share one ridge, it has `flattest`, and its `Layout` has `groups`.
template <class Real, class Loss, class Problem = Regression<Real, Loss>, class Layout = Schedule>
class Newton {
 public:
  Newton(const Layout& layout, const Team& team)
      : schedule_(&layout),
        team_(team),
        regression_(layout, team),
        solver_(regression_.hessian, team),
        step_(regression_.descent.size(), team) {}

  Problem& problem() { return regression_; }
  [[nodiscard]] const Problem& problem() const { return regression_; }
  [[nodiscard]] const Hessian<Real>& hessian() const { return regression_.hessian; }

  /// Moves x to within `tolerance` of the minimum.
  Outcome<Real> minimise(const Objective<Real>& objective, Column<Real>& x, Real tolerance) {
    if constexpr (kCentred) {
      solver_.keeps_mean = objective.ridge > 0;
      centre(objective, x);
    }
    Outcome<Real> outcome{.passes = 1};
    if constexpr (Solver::kIsHessian) {
      regression_.hessian.keep_brief(!solver_.uses_forest() && regression_.suits_brief(objective));
    }
    Real largest = regression_.linearise(objective, x);
    if constexpr (kCentred) {
      solver_.amplification = least_amplification(objective);
    } else {
      solver_.amplification = splat<Real>(30);  // No ridge bounds it, so this is a cautious guess.
    }
    for (Real last_move{};; ++outcome.steps) {
      Real floor_by_net{};
      if constexpr (kCentred) {
        floor_by_net = balance(objective);
      }
      const ResidualSize<Real> size = solver_.begin(regression_.descent);
      if (gives_up_brief(size, outcome.steps)) {
        regression_.linearise(objective, x);
        continue;
      }
      const Real noise = 4 * kEpsilon<Real> * (largest + splat<Real>(Loss::kQuadratic ? 0 : 1));
      const Mask<Real> active = judge(objective, size, last_move, noise, tolerance, outcome);
      if (!any(active) || outcome.steps == kMostSteps) {
        break;
      }
      const bool resumes = Loss::kQuadratic && is_brief() && outcome.steps == 1;
      const auto solved = find_step(active, {.reduction = reduction(size.largest, outcome.steps),
                                             .error = tolerance * splat<Real>(0.9),
                                             .noise = noise / 2,
                                             .floor_by_net = floor_by_net,
                                             .iterations = kMostIterations,
                                             .resumes = resumes});
      outcome.passes += solved.iterations;
      const Real move_before = std::exchange(last_move, largest_magnitude(team_, step_));
      if (is_lost_in_rounding(move_before, last_move, largest, solved.iterations)) {
        outcome.error = last_move;
        outcome.converged = !outcome.diverged;
        break;
      }
      if (all(!active || (solved.reached_goal && left_undone(last_move) <= tolerance / 2))) {
        move(x, splat<Real>(1));  // The last step needs no further look.
        outcome.error = active ? solved.error : outcome.error;
        outcome.converged = !outcome.diverged;
        ++outcome.steps;
        break;
      }
      last_move *= take_step(objective, x, solved.gain, last_move, largest, outcome.passes);
    }
    if constexpr (kCentred) {
      centre_groups(objective, x);
    }
    return outcome;
  }

 private:
  using Solver = ConjugateGradients<Real, decltype(Problem::hessian)>;

  static constexpr int kMostSteps = Scalar<Real> ? 200 : 25;  // Slow lanes are redone in double.
  static constexpr int kIterationsBeforeForest = 100;
  static constexpr int kMostIterations = Scalar<Real> ? 5000 : 200;
  static constexpr double kSafeMove = 0.1;  // So short that the curvature hardly changes.

  /// With one ridge for all, the mean rating at the minimum is known beforehand.
  static constexpr bool kCentred = requires(const Layout& layout) { layout.groups(); };

  [[nodiscard]] bool is_brief() const {
    if constexpr (Solver::kIsHessian) {
      return hessian().is_brief();
    }
    return false;
  }

  /// Brief couplings need a fit that is well conditioned, and well within a float's range.
  bool gives_up_brief(const ResidualSize<Real>& size, int steps) {
    constexpr int kMostBriefSteps = 12;
    bool is_fine = steps < kMostBriefSteps;
    if constexpr (Scalar<Real>) {
      const auto in_range = [](double value) { return value > 1e-20 && value < 1e20; };
      is_fine = is_fine && solver_.amplification < 10'000 && in_range(size.energy) &&
                in_range(size.largest);
    }
    if constexpr (Solver::kIsHessian) {
      if (is_brief() && !is_fine) {
        regression_.hessian.keep_brief(false);
        return true;
      }
    }
    return false;
  }

  /// The share of a step that rounding may have spoilt.
  [[nodiscard]] Real rounding() const {
    if (!is_brief()) {
      return splat<Real>(100 * kEpsilon<Real>);
    }
    return Scalar<Real> ? solver_.amplification * splat<Real>(3e-7) : splat<Real>(1e-3);
  }

  /// The error that an exactly solved step of this length leaves.
  [[nodiscard]] Real left_undone(Real move) const {
    return move * (Loss::kQuadratic ? rounding() : rounding() + move);
  }

  /// An exact step of least squares leaves only rounding. If the next is no shorter, that is all
  /// there is: some ratings hang on games that have faded to almost nothing.
  [[nodiscard]] bool is_lost_in_rounding(Real move_before, Real move, Real largest,
                                         int iterations) const {
    const bool is_exact = Scalar<Real> && Loss::kQuadratic && solver_.uses_forest() &&
                          iterations < kIterationsBeforeForest;
    return is_exact && all(move > move_before / 2 && max(move, move_before) < largest / 10'000);
  }

  /// Marks the lanes that have converged or diverged, and returns the rest.
  Mask<Real> judge(const Objective<Real>& objective, const ResidualSize<Real>& size, Real last_move,
                   Real noise, Real tolerance, Outcome<Real>& outcome) const {
    outcome.error = outcome.converged ? outcome.error : size.largest * solver_.amplification;
    outcome.diverged = outcome.diverged || !is_finite(size.energy) || saturated(objective);
    // A solution at infinity also has a vanishing gradient, but its steps stay long.
    const Mask<Real> settled = last_move < splat<Real>(Loss::kQuadratic ? HUGE_VAL : kSafeMove);
    const Mask<Real> precise = outcome.error <= tolerance || size.largest <= noise ||
                               (last_move > 0 && last_move <= tolerance / 2);
    outcome.converged = (outcome.converged || (settled && precise)) && !outcome.diverged;
    return !(outcome.converged || outcome.diverged);
  }

  /// Solves for `step_`. A long solve is cut short, and later ones get the forest's help.
  typename Solver::Result find_step(Mask<Real> active, typename Solver::Goal goal) {
    const bool is_plain = !solver_.uses_forest();
    goal.iterations = is_plain ? kIterationsBeforeForest : goal.iterations;
    const auto solved = solver_.solve(regression_.descent, step_, active, goal);
    if constexpr (Solver::kIsHessian) {
      if (is_plain && solved.iterations == kIterationsBeforeForest) {
        solver_.use_forest();
        regression_.hessian.keep_brief(false);
      }
    }
    return solved;
  }

  /// Only the ridge holds weakly joined clusters in place, and the first steps may not notice them.
  [[nodiscard]] Real least_amplification(const Objective<Real>& objective) const {
    const Column<Real>& diagonal = regression_.hessian.diagonal;
    const Real total =
        sum_packs<Real>(team_, diagonal.packs(), [&](std::size_t k) { return diagonal.pack(k); });
    const Real mean = total / splat<Real>(static_cast<double>(diagonal.size()));
    return mean / max(objective.ridge, mean / 1000);
  }

  /// A step need be no more exact than the quadratic model that it minimises.
  [[nodiscard]] Real reduction(Real distance, int steps) const {
    // A brief first step stops well above its rounding, so that the second can resume its search.
    const double if_brief = steps == 0 ? 1e-4 : 1e-6;
    const double tightest = Scalar<Real> ? (is_brief() ? if_brief : 1e-12) : 1e-4;
    return Loss::kQuadratic ? splat<Real>(tightest) : clamp(distance, 1e-3, 0.2);
  }

  /// Without a ridge, odds of a billion to one mean that ratings are running off to infinity.
  [[nodiscard]] Mask<Real> saturated(const Objective<Real>& objective) const {
    const Mask<Real> unbounded = objective.ridge == 0;
    if constexpr (kCentred && !Loss::kQuadratic) {
      if (any(unbounded)) {
        return unbounded && regression_.flattest(objective) > splat<Real>(Scalar<Real> ? 1e9 : 1e4);
      }
    }
    return Mask<Real>{};
  }

  void move(Column<Real>& x, Real length) const {
    team_.for_items(x.packs(),
                    [&, by = packed(length)](std::size_t k) { x.pack(k) += by * step_.pack(k); });
  }

  /// Moves along `step_`, linearises there, and returns the share of the step that was taken.
  Real take_step(const Objective<Real>& objective, Column<Real>& x, Real gain, Real full_move,
                 Real& largest, int& passes) {
    const Real farthest = Loss::kQuadratic ? full_move : max(largest, splat<Real>(3));
    Real length = full_move > farthest ? farthest / full_move : splat<Real>(1);
    for (Real change = length;; length += change) {
      move(x, change);
      largest = regression_.linearise(objective, x);
      ++passes;
      const Mask<Real> risky = length * full_move > splat<Real>(kSafeMove);
      if (Loss::kQuadratic || !any(risky)) {
        break;
      }
      const Mask<Real> overshot = risky && dot(team_, regression_.descent, step_) < -gain / 2;
      if (!any(overshot)) {
        break;
      }
      change = overshot ? -length / 2 : Real{};
    }
    return length;
  }

  /// The gradient adds up to zero over the nodes, but for rounding that no step could remove. This
  /// takes that out where it arose, in proportion to curvature. Returns 1 / the whole curvature.
  Real balance(const Objective<Real>& objective) {
    Column<Real>& descent = regression_.descent;
    const Column<Real>& diagonal = regression_.hessian.diagonal;
    const std::size_t nodes = regression_.hessian.nodes();
    if (any(objective.ridge == 0) && schedule_->groups().sizes.size() > 1) {
      const auto share_of = [&](std::size_t node) { return diagonal[node]; };
      const auto drift_of = [&](std::size_t node) {
        return objective.ridge == 0 ? descent[node] : Real{};
      };
      cancel_in_groups(schedule_->groups(), drift_of, share_of, descent);
    }
    const auto [net, whole] =
        total_packs<Real, 2>(team_, descent.packs(), [&](std::size_t k, auto& seen) {
          seen.sum[0] += descent.pack(k) * ones_below<Real>(nodes, k);
          seen.sum[1] += diagonal.pack(k) * ones_below<Real>(nodes, k);
        }).sum;
    team_.for_items(descent.packs(), [&, drift = packed(ratio(net, whole))](std::size_t k) {
      descent.pack(k) -= drift * diagonal.pack(k) * ones_below<Real>(nodes, k);
    });
    return ratio(splat<Real>(1), whole);
  }

  /// Gives the ratings the mean of their priors, which the steps then keep.
  void centre(const Objective<Real>& objective, Column<Real>& x) const {
    const std::size_t nodes = regression_.hessian.nodes();
    const Real excess = sum_packs<Real>(team_, x.packs(), [&](std::size_t k) {
      const Pack<Real> prior = objective.prior != nullptr ? objective.prior->pack(k) : Pack<Real>{};
      return (x.pack(k) - prior) * ones_below<Real>(nodes, k);
    });
    const Pack<Real> mean = packed(excess / splat<Real>(static_cast<double>(nodes)));
    team_.for_items(x.packs(),
                    [&](std::size_t k) { x.pack(k) -= mean * ones_below<Real>(nodes, k); });
  }

  /// At the minimum, the same holds in each group. With no ridge, that is a convention.
  void centre_groups(const Objective<Real>& objective, Column<Real>& x) const {
    if (schedule_->groups().sizes.size() == 1) {
      centre(objective, x);
      return;
    }
    const auto excess_of = [&](std::size_t node) {
      return x[node] - (objective.prior != nullptr ? (*objective.prior)[node] : Real{});
    };
    cancel_in_groups(schedule_->groups(), excess_of, [](std::size_t) { return splat<Real>(1); }, x);
  }

  const Layout* schedule_;
  Team team_;
  Problem regression_;
  Solver solver_;
  Column<Real> step_;
};

}  // namespace formbook::FORMBOOK_ISA
