// Ferreira's rating: the expected score s against an imaginary reference player.
//
//     A_i = (sum of w y + k_score / 2) / (W_i + k_score)              the mean score
//     B_i = (sum of w s_opponent + k_opp m_opp) / (W_i + k_opp)       the mean opposition
//     logit s_i = logit A_i + logit B_i
//
// All are iterated together, by moves in their logits.
#include "models/batch.hpp"
#include "solve/anderson.hpp"

namespace formbook::FORMBOOK_ISA {
namespace {

/// Turns ratios of odds into moves of their logit, and back.
template <class Real>
struct Logits {
  static constexpr double kLongestMove = 30;
  static Doubles move(Doubles to, Doubles from) { return log(to / from); }
  static std::array<Doubles, 2> ratio(Doubles move) { return {exp(move), splat<Doubles>(1)}; }
};

/// Lanes take 2 (r - 1) / (r + 1) for log r. That has the same fixed point at a third of the cost,
/// but copes less well with the hardest fits, which are then redone in double.
template <>
struct Logits<Lanes> {
  static constexpr double kLongestMove = 1.8;  // A move of 2 would make the odds infinite.
  static Lanes move(Lanes to, Lanes from) { return 2 * (to - from) / (to + from); }
  static std::array<Lanes, 2> ratio(Lanes move) { return {2 + move, 2 - move}; }
};

template <class Real>
class Ferreira {
 public:
  explicit Ferreira(Training<Real>& training)
      : training_(&training),
        anderson_(training.graph().unknowns(), training.team),
        weight_(training.graph().unknowns(), kUnset),
        score_odds_(weight_.size(), kUnset),
        odds_(weight_.size(), kUnset),
        strength_(weight_.size(), kUnset),
        opposition_(weight_.size(), kUnset) {}

  Outcome<Real> fit(const Settings<Real>& settings, Column<Real>& x) {
    const Team& team = training_->team;
    training_->gather_results(settings);
    training_->total_weights(weight_);
    const Pack<Real> k_opp = packed(settings["k_opp"]);
    const Pack<Real> imagined = k_opp * packed(settings["m_opp"]);
    const auto move = [=, odds = &odds_.pack(0), strength = &strength_.pack(0),
                       opposition = &opposition_.pack(0)](std::size_t k, Pack<Real> by) {
      const auto [above, below] = Logits<Real>::ratio(by);
      const Pack<Real> raised = odds[k] * above;
      odds[k] = raised / below;
      strength[k] = raised / (raised + below);
      opposition[k] = imagined;
    };
    team.for_items(x.packs(), [&, k_score = packed(settings["k_score"])](std::size_t k) {
      const Pack<Real> half = (weight_.pack(k) + k_score) / 2;
      const Pack<Real> lead = weight_.pack(k) > 0 ? training_->observed.pack(k) : Pack<Real>{};
      score_odds_.pack(k) = max(half + lead, k_score / 2) / max(half - lead, k_score / 2);
      odds_.pack(k) = exp(x.pack(k));
      move(k, Pack<Real>{});
    });
    const auto residuals = [&] {
      add_neighbours(training_->graph(), team, items_of(training_->weight), items_of(strength_),
                     items_of(opposition_));
      return [=, weight = &weight_.pack(0), opposition = &opposition_.pack(0),
              score_odds = &score_odds_.pack(0), odds = &odds_.pack(0)](std::size_t k) {
        const Pack<Real> wanted = score_odds[k] * opposition[k];
        const Pack<Real> held = odds[k] * max(weight[k] + k_opp - opposition[k], k_opp - imagined);
        return Logits<Real>::move(wanted, held);
      };
    };
    // The error is several times the last change, because the iteration contracts slowly.
    const Outcome<Real> outcome =
        anderson_.solve(residuals, move, Logits<Real>::kLongestMove,
                        tolerance(settings, training_->graph()) / kErrorPerChange);
    team.for_items(x.packs(), [&](std::size_t k) { x.pack(k) = log(odds_.pack(k)); });
    return outcome;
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
  Column<Real> weight_;      ///< W
  Column<Real> score_odds_;  ///< A / (1 - A)
  Column<Real> odds_;        ///< s / (1 - s)
  Column<Real> strength_;    ///< s
  Column<Real> opposition_;  ///< The numerator of B.
};

}  // namespace

Kernel ferreira() { return BatchKernel<Ferreira>::kernel(); }

}  // namespace formbook::FORMBOOK_ISA
