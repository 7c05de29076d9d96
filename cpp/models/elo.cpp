// Elo's rating, held in log-odds.
//
//     p = sigmoid(r_a - r_b + home_advantage h)
//     r_a += k w M (y - p),   and r_b falls by as much
//
// M is 1, or the margin multiplier. Each new season takes `season_regression` of every rating.
#include "models/online.hpp"

namespace formbook::FORMBOOK_ISA {
namespace online {
namespace {

template <class Real>
class Elo {
 public:
  static constexpr bool kTimed = false;

  Elo(const Settings<Real>& settings, const Shape& shape)
      : k_(settings["k"] * splat<Real>(kLogOddsPerEloPoint)),
        season_regression_(settings["season_regression"]),
        margin_cap_(settings["margin_cap"]),
        home_(settings["home_advantage"] * splat<Real>(kLogOddsPerEloPoint)),
        ratings_(shape.competitors),
        uses_margins_(!all(is_nan(margin_cap_))) {}

  void learn(const Game& game) {
    const Real a = rating(game.a).skill;
    const Real b = rating(game.b).skill;
    const Real lead = a - b + home_term(game);
    const Real p = sigmoid(lead);
    const Evidence<Real> evidence = logistic_evidence(p, game.result(), game.weight());
    Real step = k_ * evidence.slope;
    if (uses_margins_ && game.has_margin() && game.margin() != 0) {
      step *= margin_multiplier(game, lead);
    }
    ratings_[game.a.code] = a + step;
    ratings_[game.b.code] = b - step;
    if (game.home() != 0) {
      home_.learn(splat<Real>(game.home()), evidence);
    }
    draws_.learn(p * (1 - p), game.result(), game.weight());
  }

  [[nodiscard]] Outlook<Real> outlook(const Game& game) const {
    return {.log_odds = rating(game.a).skill - rating(game.b).skill + home_term(game),
            .nu = draws_.nu()};
  }

  [[nodiscard]] Rating<Real> rating(const Side& side) const {
    return {.skill = ratings_[side.code] * left_after_seasons(season_regression_, side.seasons)};
  }

  void keep(Archive& archive) {
    archive.by_competitor("mean", ratings_);
    home_.keep(archive, "home_advantage");
    softened_margin_.keep(archive, "softened_margin");
    draws_.keep(archive);
  }

 private:
  [[nodiscard]] Real home_term(const Game& game) const {
    return home_.value() * splat<Real>(game.home());
  }

  /// The softened margin over its running mean. Favourites win by more, which would inflate their
  /// ratings, so FiveThirtyEight's factor of 2200 / (2200 + the winner's lead) damps it.
  Real margin_multiplier(const Game& game, Real lead) {
    constexpr double kDamping = 1 / (2200 * kLogOddsPerEloPoint);
    const Real one = splat<Real>(1);
    const Real size =
        is_nan(margin_cap_) ? one : tanh(splat<Real>(abs(game.margin())) / margin_cap_);
    softened_margin_.add(size, game.weight());
    const Real winners_lead = game.margin() > 0 ? lead : -lead;
    const Real damping = max(1 + (splat<Real>(kDamping) * winners_lead), one / 2);
    return is_nan(margin_cap_) ? one : ratio(size, softened_margin_.mean() * damping);
  }

  Real k_, season_regression_, margin_cap_;
  Coefficient<Real> home_;
  RunningMean<Real> softened_margin_;
  DrawRate<Real> draws_;
  std::vector<Real> ratings_;
  bool uses_margins_;
};

}  // namespace
}  // namespace online

Kernel elo() { return online_kernel<online::Elo>(); }

}  // namespace formbook::FORMBOOK_ISA
