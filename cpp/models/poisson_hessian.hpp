// The matrix of a Poisson fit, in the form that `ConjugateGradients` takes.
//
// The unknowns are the ratings of `Attacks`, the home term, and a place that keeps rho between
// fits. The level is no unknown: attacks carry half of it and defences minus half, and the ridge
// draws them to that. So, as in Bradley-Terry, the one direction that no game feels is to raise
// all.
#pragma once

#include <optional>

#include "models/poisson_pairs.hpp"
#include "solve/forest_preconditioner.hpp"

namespace formbook::FORMBOOK_ISA {

/// For chain-like schedules. In terms of attack plus defence and attack less defence, the matrix
/// nearly falls into two on the schedule's own graph, and each gets a forest preconditioner.
template <class Real>
class TwoForests {
 public:
  TwoForests(const Schedule& schedule, const Team& team)
      : half_(schedule.graph, team),
        forests_{ForestPreconditioner<Real>(half_.unknowns(), team),
                 ForestPreconditioner<Real>(half_.unknowns(), team)},
        right_(half_.unknowns(), team),
        solved_(half_.unknowns(), team) {
    half_.keep_brief(false);
  }

  void factorise(const Column<Real>& pairs, const LowLists<Real, 2>& nil_nil,
                 const Column<Real>& diagonal, const Team& team) {
    team.for_items(half_.nodes(), [&](std::size_t node) {
      half_.diagonal[node] = diagonal[2 * node] + diagonal[(2 * node) + 1];
    });
    Column<Real>& coupling = half_.coupling;
    team.for_items(coupling.size(), [&](std::size_t pair) {
      coupling[pair] = pairs[2 * pair] + pairs[(2 * pair) + 1];
    });
    for (const LowGames<Real, 2>& games : nil_nil | std::views::join) {
      coupling[games.goalless[0].slot / 2] += 2 * games.curvature;
    }
    for (ForestPreconditioner<Real>& forest : forests_) {
      team.for_items(coupling.packs(), [&](std::size_t k) { coupling.pack(k) *= -1; });
      forest.factorise(half_, team);
    }
  }

  void solve(const Column<Real>& residual, Column<Real>& z, const Team& team) {
    for (const std::size_t part : {0U, 1U}) {
      team.for_items(half_.nodes(), [&](std::size_t node) {
        right_[node] = residual[2 * node] + kSigns[part] * residual[(2 * node) + 1];
      });
      forests_[part].solve(right_, solved_, team);
      team.for_items(half_.nodes(), [&](std::size_t node) {
        const Real earlier = part == 0 ? Real{} : z[2 * node];
        z[2 * node] = earlier + solved_[node];
        z[(2 * node) + 1] = earlier + kSigns[part] * solved_[node];
      });
    }
  }

 private:
  static constexpr std::array<Element<Real>, 2> kSigns{1, -1};

  Hessian<Real> half_;
  std::array<ForestPreconditioner<Real>, 2> forests_;
  Column<Real> right_;
  Column<Real> solved_;
};

template <class Real>
class GoalHessian {
 public:
  GoalHessian(const Attacks& attacks, const Team& team)
      : pairs(2 * attacks.graph().pairs(), kUnset),
        diagonal(attacks.ratings() + 2, team),
        attacks_(&attacks),
        team_(team) {}

  Column<Real> pairs;         ///< In twos: the curvature in each side's log rate.
  LowLists<Real, 2> nil_nil;  ///< These tie the two rates together.
  Column<Real> diagonal;      ///< 0 for an unknown that is held fixed.
  Real ridge{};
  Real weak_prior{};  ///< On the level and the home term.

  [[nodiscard]] std::size_t nodes() const { return attacks_->ratings(); }
  [[nodiscard]] std::size_t unknowns() const { return diagonal.size(); }

  /// Sets `force` to `sign` times the priors' gradient at x, with the level that suits them best.
  void pull_of_priors(const Column<Real>& x, double sign, Column<Real>& force) const {
    const std::size_t ratings = nodes();
    const Real excess = along_roles(x);
    const Real whole = ridge * splat<Real>(static_cast<double>(ratings)) + 4 * weak_prior;
    team_.for_items(x.packs(), [&, half_level = packed(ratio(ridge * excess, whole)),
                                scale = packed(splat<Real>(sign) * ridge)](std::size_t k) {
      force.pack(k) = scale * (x.pack(k) - half_level * roles<Real>(ratings, k));
    });
    if (sign < 0 || any(level_boost_ > 0)) {
      // The level's rounding is the same for every rating, and a stiff ridge makes much of it.
      const Real due = splat<Real>(sign) * ratio(4 * weak_prior * ridge * excess, whole);
      const Real surplus = (along_roles(force) - due) / splat<Real>(static_cast<double>(ratings));
      add_to_roles(-surplus, force);
    }
    force[ratings] = splat<Real>(sign) * weak_prior * x[ratings];
    force[ratings + 1] = Real{};
  }

  Real multiply(const Column<Real>& x, Column<Real>& product) const {
    const Graph& graph = attacks_->graph();
    pull_of_priors(x, 1, product);
    product[nodes()] += graph.sum_tiles<Real>(team_, [&](const Tile& tile) {
      const Real at_home = multiply_pairs(tile, x, product);
      return at_home + multiply_nil_nil(nil_nil[index_of(tile, graph)], x, product);
    });
    ++products_;
    return dot(team_, x, product);
  }

  /// Call it once the entries have changed. After a long solve, it brings in the forests.
  void prepare(Real expected_goals) {
    // The ridge is most of a stiff diagonal, but does not hold the level. Steps in that need more.
    const Real ridges = ridge * splat<Real>(static_cast<double>(nodes()));
    const Real by_diagonal = 2 * expected_goals + ridges;
    const Real in_truth =
        4 * (expected_goals + ratio(weak_prior * ridges, ridges + 4 * weak_prior));
    level_boost_ = in_truth < by_diagonal ? 1 / in_truth - 1 / by_diagonal : Real{};

    constexpr int kProductsBeforeForests = 100;
    if (!forests_ && std::exchange(products_, 0) >= kProductsBeforeForests) {
      forests_.emplace(attacks_->schedule, team_);
    }
    if (forests_) {
      forests_->factorise(pairs, nil_nil, diagonal, team_);
    }
  }

  void precondition(const Column<Real>& residual, Column<Real>& z) const {
    team_.for_items(z.packs(),
                    [&](std::size_t k) { z.pack(k) = ratio(residual.pack(k), diagonal.pack(k)); });
    if (forests_) {
      forests_->solve(residual, z, team_);
    }
    if (any(level_boost_ > 0)) {
      add_to_roles(level_boost_ * along_roles(residual), z);
    }
  }

 private:
  /// The attacks less the defences.
  [[nodiscard]] Real along_roles(const Column<Real>& x) const {
    return sum_packs<Real>(team_, x.packs(), [&, ratings = nodes()](std::size_t k) {
      return roles<Real>(ratings, k) * x.pack(k);
    });
  }

  void add_to_roles(Real step, Column<Real>& x) const {
    team_.for_items(x.packs(), [&, by = packed(step), ratings = nodes()](std::size_t k) {
      x.pack(k) += by * roles<Real>(ratings, k);
    });
  }

  /// These two return the home term's part.
  Real multiply_pairs(const Tile& tile, const Column<Real>& x, Column<Real>& product) const {
    const Graph& graph = attacks_->graph();
    const auto terms = by_venue(-x[nodes()], Real{}, x[nodes()]);
    const auto signs = by_venue(splat<Real>(-1), Real{}, splat<Real>(1));
    const auto at_home = tile.sum_rows<Two<Real>>(
        [opponent = graph.opponent.data(), home = graph.home.data(), curvature = twos(pairs),
         in = twos(x), out = twos(product), term = &terms[1], sign = &signs[1]](const Row& row) {
          const Two<Real> own = swapped(in[row.node]);
          Two<Real> sum{};
          Two<Real> hosted{};
          for (const Pair pair : row.pairs) {
            const Node other = opponent[pair];
            const std::int8_t venue = home[pair];
            const Two<Real> flow = curvature[pair] * (own + term[venue] - in[other]);
            out[other] -= flow;
            sum += flow;
            hosted += sign[venue] * flow;
          }
          out[row.node] += swapped(sum);
          return hosted;
        });
    return at_home[0] + at_home[1];
  }

  Real multiply_nil_nil(const std::vector<LowGames<Real, 2>>& list, const Column<Real>& x,
                        Column<Real>& product) const {
    const Real home = x[nodes()];
    Real at_home{};
    for (const LowGames<Real, 2>& games : list) {
      const auto [one, other] = games.goalless;
      const Real hosts = splat<Real>(one.at_home + other.at_home);
      const Real flow = games.curvature * (x[one.attack] - x[one.defence] + x[other.attack] -
                                           x[other.defence] + hosts * home);
      for (const Scoring& side : {one, other}) {
        product[side.attack] += flow;
        product[side.defence] -= flow;
      }
      at_home += hosts * flow;
    }
    return at_home;
  }

  const Attacks* attacks_;
  Team team_;
  Real level_boost_{};
  mutable int products_ = 0;
  mutable std::optional<TwoForests<Real>> forests_;
};

}  // namespace formbook::FORMBOOK_ISA
