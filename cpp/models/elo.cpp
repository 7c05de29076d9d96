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
  using Standing = Rating<Real>;

  Elo(const Settings<Real>& settings, const Shape& shape)
      : k_(settings["k"] * splat<Real>(kLogOddsPerEloPoint)),
        season_regression_(settings["season_regression"]),
        margin_cap_(settings["margin_cap"]),
        home_(settings["home_advantage"] * splat<Real>(kLogOddsPerEloPoint)),
        players_(shape.competitors),
        uses_margins_(!all(is_nan(margin_cap_))) {}

  void learn(const Game& game) {
    const Real a = rating(game.a).skill;
    const Real b = rating(game.b).skill;
    const Real lead = a - b + home_term(game.home());
    const Real p = sigmoid(lead);
    const Evidence<Real> evidence = logistic_evidence(p, game.result(), game.weight());
    Real step = k_ * evidence.slope;
    if (uses_margins_ && game.has_margin() && game.margin() != 0) {
      step *= margin_multiplier(game, lead);
    }
    players_[game.a.code].skill = a + step;
    players_[game.b.code].skill = b - step;
    if (game.home() != 0) {
      home_.learn(splat<Real>(game.home()), evidence);
    }
    draws_.learn(p * (1 - p), game.result(), game.weight());
  }

  void outlook(const Fixtures<Standing>& games, Outlook<Real>* out) const {
    const Real nu = draws_.nu();
    for (std::size_t i = 0; i < games.size; ++i) {
      const Real lead = games.a(i).skill - games.b(i).skill + home_term(games.home(i));
      out[i] = {.log_odds = lead, .nu = nu, .margin = Real{}};
    }
  }

  [[nodiscard]] Rating<Real> rating(const Side& side) const {
    return {
        .skill = players_[side.code].skill * left_after_seasons(season_regression_, side.seasons),
        .variance = Real{}};
  }

  void prefetch(std::size_t code) const { players_.prefetch(code); }

  void keep(Archive& archive) {
    archive.by_competitor("mean", players_, &Player::skill);
    home_.keep(archive, "home_advantage");
    softened_margin_.keep(archive, "softened_margin");
    draws_.keep(archive);
  }

 private:
  /// With a type of its own, the compiler knows that writing it leaves the other numbers alone.
  struct Player {
    Real skill{};
  };

  [[nodiscard]] Real home_term(int home) const { return home_.value() * splat<Real>(home); }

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
  Roster<Player> players_;
  bool uses_margins_;
};

}  // namespace
}  // namespace online

Kernel elo() { return online_kernel<online::Elo>(); }

}  // namespace formbook::FORMBOOK_ISA
