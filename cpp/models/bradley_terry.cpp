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
  explicit BradleyTerry(Training<Real>& training) : training_(&training), linear_(training) {}

  Outcome<Real> fit(const Settings<Real>& settings, Column<Real>& x) {
    const Recency<Real> recency(*training_->schedule, settings, training_->team);
    training_->gather_results(recency);
    Objective<Real> objective;
    if (const Real pull = settings["pull"]; any(pull > 0)) {
      objective.spring = &springs(recency, pull);
    }
    if (const Real activity = settings["activity"]; any(activity != 0)) {
      objective.prior = &prior_means(activity);
    }
    return linear_.fit(settings, objective, splat<Real>(1), x);
  }

  [[nodiscard]] Link<Real> link(const Settings<Real>& settings, const Column<Real>& x) const {
    const Real home = settings.value_or("home_advantage", linear_.home_advantage(x));
    return {.slope = settings["scale"], .home = home, .home_advantage = home};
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

  /// pull (w / W_a + w / W_b) for each game. Weights are taken relative to the competitor's
  /// freshest game, so that the shares of one who retired long ago are still exact.
  const Column<Real>& springs(const Recency<Real>& recency, Real pull) {
    const Games& games = training_->games();
    const Graph& graph = training_->graph();
    struct Career {
      Real freshest = splat<Real>(std::numeric_limits<float>::lowest());
      Real weight{};
    };
    std::vector<Career> careers(graph.nodes);
    const auto sides = [&](std::size_t g) {
      return std::array{&careers[graph.node_of[games.side_a(g)]],
                        &careers[graph.node_of[games.side_b(g)]]};
    };
    const auto relative_weight = [&](std::size_t g, const Career& career) {
      constexpr double kNegligible = -40;  // Keeps out subnormal numbers.
      return splat<Real>(games.weight_of(g)) *
             exp(max(recency.log_fading(g) - career.freshest, splat<Real>(kNegligible)));
    };
    for (std::size_t g = 0; g < games.size(); ++g) {
      for (Career* career : sides(g)) {
        career->freshest = max(career->freshest, recency.log_fading(g));
      }
    }
    for (std::size_t g = 0; g < games.size(); ++g) {
      for (Career* career : sides(g)) {
        career->weight += relative_weight(g, *career);
      }
    }
    if (springs_.empty()) {
      springs_ = Column<Real>(graph.pairs(), training_->team);
    }
    const auto spring_of = [&](std::size_t g) {
      const auto [a, b] = sides(g);
      return Evidence<Real>{.weight = pull * (relative_weight(g, *a) / a->weight +
                                              relative_weight(g, *b) / b->weight)};
    };
    sum_by_pair(games, graph, training_->team, spring_of, springs_, training_->scratch);
    return springs_;
  }

  Training<Real>* training_;
  LinearModel<Real, LogisticLoss> linear_;
  Column<Real> springs_;
  Column<Real> prior_;
};

}  // namespace

Kernel bradley_terry() { return batch_kernel<BradleyTerry>(); }

}  // namespace formbook::FORMBOOK_ISA
