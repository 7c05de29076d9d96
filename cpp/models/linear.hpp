// What the models that are regressions have in common.
#pragma once

#include "models/training.hpp"
#include "solve/newton.hpp"

namespace formbook::FORMBOOK_ISA {

/// The precision of a coefficient's prior.
template <class Real>
Real weak_prior(Real ridge) {
  return ridge > 0 ? splat<Real>(0.01) : Real{};
}

template <class Real, class Loss>
class LinearModel {
 public:
  explicit LinearModel(Training<Real>& training)
      : newton(*training.schedule, training.team), training_(&training) {}

  Newton<Real, Loss> newton;

  /// The link whose log-odds are `slope` times the rating gap, and `edge_slope` times the rest.
  [[nodiscard]] Link<Real> link(const Settings<Real>& settings, const Column<Real>& x, Real slope,
                                Real edge_slope) const {
    const Graph& graph = training_->graph();
    const Real home = settings.value_or("home_advantage", graph.has_home ? x[graph.nodes] : Real{});
    Link<Real> found{.slope = slope, .home = edge_slope * home, .home_advantage = home};
    for (std::size_t c = 0; c < graph.covariates.size(); ++c) {
      found.coefficients.push_back(x[graph.unknown_of_covariate(c)] /
                                   splat<Real>(graph.covariates[c].scale));
      found.effects.push_back(edge_slope * found.coefficients.back());
    }
    return found;
  }

  /// Fits the gathered games. `objective` brings any springs and prior; x brings the start.
  Outcome<Real> fit(const Settings<Real>& settings, Objective<Real>& objective, Real unit,
                    Column<Real>& x) {
    const Graph& graph = training_->graph();
    objective.weight = &training_->weight;
    objective.observed = &training_->observed;
    objective.ridge = settings["ridge"];
    objective.coefficient_ridge = weak_prior(objective.ridge);
    if (any(objective.ridge == 0) && graph.unknowns() > graph.nodes) {
      // A coefficient may trade off against the ratings, and the start must not choose how.
      training_->team.for_items(x.packs(), [&, ridge = packed(objective.ridge)](std::size_t k) {
        x.pack(k) = ridge > 0 ? x.pack(k) : Pack<Real>{};
      });
    }
    if (graph.has_home) {
      objective.home_is_fixed = !is_nan(settings["home_advantage"]);
      x[graph.nodes] = settings.value_or("home_advantage", x[graph.nodes]);
    }
    Outcome<Real> outcome = newton.minimise(objective, x, unit * tolerance(settings, graph));
    if (!Scalar<Real> && any(objective.ridge == 0) && !training_->recency.is_uniform()) {
      // With few fresh games, ratings may hang on faded ones that single precision cannot feel.
      const Column<Real>& weight = training_->weight;
      const Real fresh = sum_packs<Real>(training_->team, weight.packs(),
                                         [&](std::size_t k) { return weight.pack(k); });
      outcome.converged =
          outcome.converged &&
          (objective.ridge > 0 || fresh > splat<Real>(2 * static_cast<double>(graph.nodes)));
    }
    return outcome;
  }

 private:
  Training<Real>* training_;
};

}  // namespace formbook::FORMBOOK_ISA
