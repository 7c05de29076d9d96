// The matrix of a Poisson fit, in the form that `ConjugateGradients` takes.
//
// The unknowns are the ratings of `Attacks`, the home term, and a place that keeps rho between
// fits. The level is no unknown: attacks carry half of it and defences minus half, and the ridge
// draws them to that. So, as in Bradley-Terry, the one direction that no game feels is to raise
// all.
#pragma once

#include <optional>

#include "core/attacks.hpp"
#include "solve/forest_preconditioner.hpp"

namespace formbook::FORMBOOK_ISA {

/// A pair's curvature in the log rate of its row, in that of its opponent, and in their sum.
template <class Real>
struct Curvatures {
  Real own, other, both;
};

/// One pack of +1 for each attack, -1 for each defence, and 0 beyond them.
template <class Real>
Pack<Real> roles(std::size_t ratings, std::size_t pack) {
  const Pack<Real> turns = from_lanes<Pack<Real>>(
      [&](std::size_t i) { return (Scalar<Real> ? i : pack) % 2 == 0 ? 1.0 : -1.0; });
  return turns * ones_below<Real>(ratings, pack);
}

/// For chain-like schedules. In terms of attack plus defence and attack less defence, the matrix
/// nearly falls into two on the schedule's own graph, and each gets a forest preconditioner.
template <class Real>
class TwoForests {
 public:
  TwoForests(const Schedule& schedule, const Team& team)
      : coupling_(schedule.graph.pairs(), team),
        half_(schedule.graph, coupling_, team),
        forests_{ForestPreconditioner<Real>(schedule.forest(), half_.unknowns(), team),
                 ForestPreconditioner<Real>(schedule.forest(), half_.unknowns(), team)},
        right_(half_.unknowns(), team),
        solved_(half_.unknowns(), team) {}

  void factorise(const Buffer<Curvatures<Real>>& pairs, const Column<Real>& diagonal,
                 const Team& team) {
    team.for_items(half_.nodes(), [&](std::size_t node) {
      half_.diagonal[node] = diagonal[2 * node] + diagonal[(2 * node) + 1];
    });
    for (const std::size_t part : {0U, 1U}) {
      team.for_items(pairs.size(), [&](std::size_t pair) {
        const auto& [own, other, both] = pairs[pair];
        coupling_[pair] = -kSigns[part] * (own + other + 2 * both);
      });
      forests_[part].factorise(half_, team);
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

  Column<Real> coupling_;
  Hessian<Real> half_;
  std::array<ForestPreconditioner<Real>, 2> forests_;
  Column<Real> right_;
  Column<Real> solved_;
};

template <class Real>
class GoalHessian {
 public:
  GoalHessian(const Attacks& attacks, const Team& team)
      : pairs(attacks.graph().pairs()),
        diagonal(attacks.ratings() + 2, team),
        attacks_(&attacks),
        team_(team) {}

  Buffer<Curvatures<Real>> pairs;
  Column<Real> diagonal;  ///< 0 for an unknown that is held fixed.
  Real ridge{};
  Real weak_prior{};  ///< On the level and the home term.

  [[nodiscard]] std::size_t nodes() const { return attacks_->ratings(); }
  [[nodiscard]] std::size_t unknowns() const { return diagonal.size(); }

  /// Sets `force` to `sign` times the priors' gradient at x, with the level that suits them best.
  void pull_of_priors(const Column<Real>& x, double sign, Column<Real>& force) const {
    const std::size_t ratings = nodes();
    const Real excess = sum_packs<Real>(
        team_, x.packs(), [&](std::size_t k) { return roles<Real>(ratings, k) * x.pack(k); });
    const Real whole = ridge * splat<Real>(static_cast<double>(ratings)) + 4 * weak_prior;
    team_.for_items(x.packs(), [&, half_level = packed(ratio(ridge * excess, whole)),
                                scale = packed(splat<Real>(sign) * ridge)](std::size_t k) {
      force.pack(k) = scale * (x.pack(k) - half_level * roles<Real>(ratings, k));
    });
    force[ratings] = splat<Real>(sign) * weak_prior * x[ratings];
    force[ratings + 1] = Real{};
  }

  Real multiply(const Column<Real>& x, Column<Real>& product) const {
    const Graph& graph = attacks_->graph();
    pull_of_priors(x, 1, product);
    const std::array home_terms{x[nodes()], Real{}, Real{}, x[nodes()]};
    const std::array at_home{splat<Real>(1), Real{}, Real{}, splat<Real>(1)};
    product[nodes()] += graph.sum_rows<Real>(
        team_, [opponent = graph.opponent.data(), home = graph.home.data(), pair_of = pairs.data(),
                in = x.data(), out = product.data(), term = home_terms.data(),
                share = at_home.data()](const Row& row) {
          const std::size_t i = 2 * std::size_t{row.node};
          const Real attack = in[i];
          const Real defence = in[i + 1];
          Real scored{};
          Real conceded{};
          Real for_home{};
          for (const Pair pair : row.pairs) {
            const std::size_t j = 2 * std::size_t{opponent[pair]};
            const auto [own_venue, other_venue] = venues(home[pair]);
            const Real own_rate = attack - in[j + 1] + term[own_venue];
            const Real other_rate = in[j] - defence + term[other_venue];
            const Real shared = pair_of[pair].both * (own_rate + other_rate);
            const Real own = pair_of[pair].own * own_rate + shared;
            const Real other = pair_of[pair].other * other_rate + shared;
            out[j] += other;
            out[j + 1] -= own;
            scored += own;
            conceded += other;
            for_home += share[own_venue] * own + share[other_venue] * other;
          }
          out[i] += scored;
          out[i + 1] -= conceded;
          return for_home;
        });
    ++products_;
    return dot(team_, x, product);
  }

  /// Call it once the entries have changed. After a long solve, it brings in the forests.
  void prepare() {
    constexpr int kProductsBeforeForests = 100;
    if (!forests_ && std::exchange(products_, 0) >= kProductsBeforeForests) {
      forests_.emplace(attacks_->schedule, team_);
    }
    if (forests_) {
      forests_->factorise(pairs, diagonal, team_);
    }
  }

  void precondition(const Column<Real>& residual, Column<Real>& z) const {
    team_.for_items(z.packs(),
                    [&](std::size_t k) { z.pack(k) = ratio(residual.pack(k), diagonal.pack(k)); });
    if (forests_) {
      forests_->solve(residual, z, team_);
    }
  }

  /// For a pair's row and its opponent, an index into {at home, not, not, at home}.
  static std::array<std::size_t, 2> venues(std::int8_t home) {
    return {static_cast<std::size_t>(home + 2), static_cast<std::size_t>(home + 1)};
  }

 private:
  const Attacks* attacks_;
  Team team_;
  mutable int products_ = 0;
  mutable std::optional<TwoForests<Real>> forests_;
};

}  // namespace formbook::FORMBOOK_ISA
