// Ferreira's rating: the expected score s against an imaginary reference player.
//
//     A_i = (sum of w y + k_score / 2) / (W_i + k_score)              the mean score
//     B_i = (sum of w s_opponent + k_opp m_opp) / (W_i + k_opp)       the mean opposition
//     logit s_i = logit A_i + logit B_i
//
// The unknowns are the logits, and all are iterated together.
#include "models/batch.hpp"
#include "solve/anderson.hpp"

namespace formbook::FORMBOOK_ISA {
namespace {

template <class Real>
class Ferreira {
 public:
  explicit Ferreira(Training<Real>& training)
      : training_(&training),
        anderson_(training.graph().unknowns(), training.team),
        weight_(training.graph().unknowns(), training.team),
        score_logit_(weight_.size(), training.team),
        strength_(weight_.size(), training.team),
        opposition_(weight_.size(), training.team) {}

  Outcome<Real> fit(const Settings<Real>& settings, Column<Real>& x) {
    const Team& team = training_->team;
    training_->gather_results(settings);
    training_->total_weights(weight_);
    team.for_items(x.packs(), [&, k_score = packed(settings["k_score"])](std::size_t k) {
      const Pack<Real> half = (weight_.pack(k) + k_score) / 2;
      const Pack<Real> lead = weight_.pack(k) > 0 ? training_->observed.pack(k) : Pack<Real>{};
      score_logit_.pack(k) = log(max(half + lead, k_score / 2) / max(half - lead, k_score / 2));
    });

    const Pack<Real> k_opp = packed(settings["k_opp"]);
    const Pack<Real> m_opp = packed(settings["m_opp"]);
    const auto iterate = [&](const Column<Real>& logits) {
      team.for_items(logits.packs(), [&](std::size_t k) {
        strength_.pack(k) = sigmoid(clamp(logits.pack(k), -kSurest, kSurest));
        opposition_.pack(k) = k_opp * m_opp;
      });
      add_neighbours(training_->graph(), team, items_of(training_->weight), items_of(strength_), items_of(opposition_));
      return [&](std::size_t k) {
        const Pack<Real> rest =
            max(weight_.pack(k) + k_opp - opposition_.pack(k), k_opp * (1 - m_opp));
        return score_logit_.pack(k) + log(opposition_.pack(k) / rest);
      };
    };
    // The error is several times the last change, because the iteration contracts slowly.
    return anderson_.solve(iterate, x, tolerance(settings, training_->graph()) / kErrorPerChange);
  }

  Link<Real> link(const Settings<Real>& settings, const Column<Real>& x) {
    Link<Real> found{.slope = settings["scale"], .prior = logit(settings["m_opp"])};
    const bool fitted = training_->graph().has_home && any(is_nan(settings["home_advantage"]));
    found.home = settings.value_or("home_advantage", fitted ? fit_home(x, found) : Real{});
    found.home_advantage = found.home;
    return found;
  }

 private:
  static constexpr Element<Real> kErrorPerChange = Scalar<Real> ? 20 : 4;

  /// The home term that best explains the results, given the ratings. It has a weak prior.
  Real fit_home(const Column<Real>& x, const Link<Real>& neutral) {
    constexpr Element<Real> kPrior = 0.25;
    const Graph& graph = training_->graph();
    const Column<Real> log_odds = training_->log_odds(x, neutral);
    const auto newton_step = [&](Real home) {
      const auto sums = total_packs<Real, 2>(
          training_->team, log_odds.packs(), [&, term = packed(home)](std::size_t k, auto& seen) {
            const Pack<Real> side = pack_of<Real>(
                graph.pairs(), k, [&](std::size_t pair) { return splat<Real>(graph.home[pair]); });
            const Pack<Real> p = sigmoid(clamp(log_odds.pack(k) + side * term, -kSurest, kSurest));
            const Pack<Real> weighted = training_->weight.pack(k) * side;
            seen.sum[0] += weighted * (p - splat<Pack<Real>>(0.5));
            seen.sum[1] += weighted * side * p * (1 - p);
          });
      const Real gradient = sums.sum[0] - training_->observed[graph.nodes] + kPrior * home;
      return home - clamp(gradient / (sums.sum[1] + kPrior), -1, 1);
    };
    return find_root(Real{}, 1, newton_step);
  }

  Training<Real>* training_;
  Anderson<Real> anderson_;
  Column<Real> weight_;       ///< W
  Column<Real> score_logit_;  ///< logit A
  Column<Real> strength_;     ///< s
  Column<Real> opposition_;   ///< The numerator of B.
};

}  // namespace

Kernel ferreira() { return BatchKernel<Ferreira>::kernel(); }

}  // namespace formbook::FORMBOOK_ISA
