// Bradley-Terry: logistic regression on rating differences, with a draw as half a win.
//
// Two options say that a competitor is about as good as those it meets, and keep the objective
// convex: a pull between opponents, and a prior mean that grows with activity.
#include "models/batch.hpp"
#include "models/linear.hpp"

namespace formbook::FORMBOOK_ISA {
namespace {

template <class Real>
class BradleyTerry {
 public:
  /// pull (w / W_a + w / W_b) for each game. Weights are taken relative to the competitor's
  /// freshest game, so that the shares of one who retired long ago are still exact.
  class Springs {
   public:
    Springs(const Schedule& schedule, const Recency<Real>& recency, const Settings<Real>& settings)
        : games_(&schedule.games),
          recency_(&recency),
          pull_(settings["pull"]),
          careers_(games_->competitors) {
      for_sides([&](std::size_t g, Career& career) {
        career.freshest = max(career.freshest, recency.log_fading(g));
      });
      for_sides(
          [&](std::size_t g, Career& career) { career.weight += relative_weight(g, career); });
    }

    Real operator()(std::size_t g) const {
      const Career& a = careers_[games_->side_a(g)];
      const Career& b = careers_[games_->side_b(g)];
      return pull_ * (relative_weight(g, a) / a.weight + relative_weight(g, b) / b.weight);
    }

   private:
    struct Career {
      Real freshest = splat<Real>(std::numeric_limits<float>::lowest());
      Real weight{};
    };

    template <class Visit>
    void for_sides(const Visit& visit) {
      for (std::size_t g = 0; g < games_->size(); ++g) {
        visit(g, careers_[games_->side_a(g)]);
        visit(g, careers_[games_->side_b(g)]);
      }
    }

    [[nodiscard]] Real relative_weight(std::size_t g, const Career& career) const {
      constexpr double kNegligible = -40;  // Keeps out subnormal numbers.
      return recency_->given(g) *
             exp(max(recency_->log_fading(g) - career.freshest, splat<Real>(kNegligible)));
    }

    const Games* games_;
    const Recency<Real>* recency_;
    Real pull_;
    std::vector<Career> careers_;
  };

  explicit BradleyTerry(Training<Real>& training) : training_(&training), linear_(training) {}

  Outcome<Real> fit(const Settings<Real>& settings, Column<Real>& x) {
    training_->gather_results(settings);
    Objective<Real> objective;
    if (any(settings["pull"] > 0)) {
      objective.spring = &springs(settings);
    }
    if (const Real activity = settings["activity"]; any(activity != 0)) {
      objective.prior = &prior_means(activity);
    }
    return linear_.fit(settings, objective, splat<Real>(1), x);
  }

  [[nodiscard]] Link<Real> link(const Settings<Real>& settings, const Column<Real>& x) const {
    return linear_.link(settings, x, settings["scale"], splat<Real>(1));
  }

 private:
  /// activity log(1 + W), with W the weight of a competitor's games.
  const Column<Real>& prior_means(Real activity) {
    if (prior_.empty()) {
      prior_ = Column<Real>(training_->graph().unknowns(), training_->team);
    }
    training_->total_weights(prior_);
    training_->team.for_items(prior_.packs(), [&](std::size_t k) {
      prior_.pack(k) = packed(activity) * log(1 + prior_.pack(k));
    });
    return prior_;
  }

  const Column<Real>& springs(const Settings<Real>& settings) {
    if (springs_.empty()) {
      springs_ = Column<Real>(training_->graph().pairs(), training_->team);
    }
    const Springs spring_of(*training_->schedule, training_->recency, settings);
    sum_by_pair(training_->games(), training_->graph(), training_->team, spring_of, springs_);
    return springs_;
  }

  Training<Real>* training_;
  LinearModel<Real, LogisticLoss> linear_;
  Column<Real> springs_;
  Column<Real> prior_;
};

}  // namespace

Kernel bradley_terry() { return BatchKernel<BradleyTerry>::kernel(); }

}  // namespace formbook::FORMBOOK_ISA
