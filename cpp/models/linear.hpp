// What the models that are regressions have in common.
#pragma once

#include "models/training.hpp"
#include "solve/newton.hpp"

namespace formbook::FORMBOOK_ISA {

template <class Real, class Loss>
class LinearModel {
 public:
  explicit LinearModel(Training<Real>& training)
      : training_(&training), newton_(*training.schedule, training.scratch, training.team) {}

  [[nodiscard]] const Hessian<Real>& hessian() const { return newton_.hessian(); }

  [[nodiscard]] Real home_advantage(const Column<Real>& x) const {
    return training_->graph().has_home ? x[training_->graph().nodes] : Real{};
  }

  /// Fits the gathered games. `objective` brings any springs and prior; x brings the start.
  Outcome<Real> fit(const Settings<Real>& settings, Objective<Real> objective, Real unit,
                    Column<Real>& x) {
    constexpr double kWeakPrior = 0.01;
    const Graph& graph = training_->graph();
    objective.weight = &training_->weight;
    objective.observed = &training_->observed;
    objective.ridge = settings["ridge"];
    objective.coefficient_ridge = objective.ridge > 0 ? splat<Real>(kWeakPrior) : Real{};
    if (any(objective.ridge == 0)) {
      // There may be many minima, and the start must not choose among them.
      training_->team.for_items(x.packs(), [&, ridge = packed(objective.ridge)](std::size_t k) {
        x.pack(k) = ridge > 0 ? x.pack(k) : Pack<Real>{};
      });
    }
    if (graph.has_home) {
      objective.home_is_fixed = !is_nan(settings["home_advantage"]);
      x[graph.nodes] = settings.value_or("home_advantage", x[graph.nodes]);
    }
    return newton_.minimise(objective, x, unit * tolerance(settings, graph));
  }

 private:
  Training<Real>* training_;
  Newton<Real, Loss> newton_;
};

}  // namespace formbook::FORMBOOK_ISA
