// Glickman's Glicko-2. The games at one time are one rating period. Over a player's games in it,
//
//     g = 1 / sqrt(1 + 3 phi_opponent^2 / pi^2),   E = sigmoid(g (mu - mu_opponent + home))
//     I = sum of w g^2 E (1 - E),                  S = sum of w g (y - E)
//
// and then, with the new volatility sigma,
//
//     1 / phi'^2 = 1 / (phi^2 + sigma^2) + I,      mu' = mu + phi'^2 S
//
// The paper's v is 1 / I and its Delta is S / I. Unlike those, I and S cannot overflow.
// A player's period stays open until they next play, so more games may join it at any point.
#include "models/online.hpp"

namespace formbook::FORMBOOK_ISA {
namespace online {
namespace {

template <class Real>
class Glicko2 {
 public:
  static constexpr bool kTimed = true;

  Glicko2(const Settings<Real>& settings, const Shape& shape)
      : tau_squared_(square(settings["tau"])),
        period_(settings["period"], 1),
        home_(settings["home_advantage"] * kPoint) {
    Player newcomer{.variance = square(settings["initial_deviation"] * kPoint),
                    .drift = square(settings["volatility"]),
                    .length = splat<Real>(1)};
    newcomer.g = attenuation(newcomer.variance);
    players_.assign(shape.competitors, newcomer);
    most_variance_ = max(newcomer.variance, square(splat<Real>(kUnratedDeviation) * kPoint));
    most_drift_ = newcomer.drift * splat<Real>(square(kMostVolatilityGrowth));
  }

  void learn(const Game& game) {
    if (game.is_later) {
      period_home_ = home_.value();
    }
    Player& a = open_period(game.a);
    Player& b = open_period(game.b);
    const Real home = splat<Real>(game.home());
    const Real lead = a.mean - b.mean + (period_home_ * home);
    const Real g_a = a.g;
    const Real g_b = b.g;
    const Real expected_a = sigmoid(g_b * lead);
    const Real expected_b = sigmoid(-g_a * lead);
    const Evidence<Real> for_a = a.add(g_b, expected_a, game.result(), game.weight());
    const Evidence<Real> for_b = b.add(g_a, expected_b, 1 - game.result(), game.weight());
    if (game.home() != 0) {
      // Allowing for the move so far makes the period's steps add up to one, in any order.
      const Real information = (for_a.information + for_b.information) / 2;
      const Real explained = information * home * (home_.value() - period_home_);
      home_.learn(home, {.slope = ((for_a.slope - for_b.slope) / 2) - explained,
                         .information = information});
    }
    draws_.learn(((expected_a * (1 - expected_a)) + (expected_b * (1 - expected_b))) / 2,
                 game.result(), game.weight());
  }

  [[nodiscard]] Outlook<Real> outlook(const Game& game) const {
    const Rating<Real> a = rating(game.a);
    const Rating<Real> b = rating(game.b);
    const Real lead = a.skill - b.skill + (home_.value() * splat<Real>(game.home()));
    return {.log_odds = attenuation(a.variance + b.variance) * lead, .nu = draws_.nu()};
  }

  [[nodiscard]] Rating<Real> rating(const Side& side) const {
    const Player player = side.is_new() ? players_[side.code] : closed(players_[side.code]);
    return {.skill = player.mean, .variance = after_idling(player, period_.count(side))};
  }

  void keep(Archive& archive) {
    archive.report("volatility", players_,
                   [&](const Player& player) { return sqrt(new_drift(player)); });
    archive.by_competitor("mean", players_, &Player::mean);
    archive.by_competitor("variance", players_, &Player::variance);
    archive.by_competitor("drift", players_, &Player::drift);
    archive.by_competitor("length", players_, &Player::length);
    archive.by_competitor("information", players_, &Player::information);
    archive.by_competitor("surprise", players_, &Player::surprise);
    archive.by_competitor("g", players_, &Player::g);
    archive.shared("period_home", period_home_);
    home_.keep(archive, "home_advantage");
    draws_.keep(archive);
  }

 private:
  static constexpr auto kPoint = static_cast<Element<Real>>(kLogOddsPerEloPoint);
  static constexpr double kUnratedDeviation = 350;
  /// Left alone, the volatility feeds on itself and overflows in a very long career.
  static constexpr double kMostVolatilityGrowth = 5;

  /// As at the start of the period in which they last played, with the sums over that period.
  struct Player {
    Real mean{};         ///< mu
    Real variance{};     ///< phi^2
    Real drift{};        ///< sigma^2
    Real length{};       ///< Of the period: 1, or less if it came sooner than `period`.
    Real information{};  ///< I
    Real surprise{};     ///< S
    Real g{};            ///< For opponents.

    /// Adds a game to the sums, and returns its share of them.
    Evidence<Real> add(Real opponent_g, Real expected, double y, double weight) {
      const Evidence<Real> plain = logistic_evidence(expected, y, weight);
      const Evidence<Real> share{.slope = opponent_g * plain.slope,
                                 .information = square(opponent_g) * plain.information};
      surprise += share.slope;
      information += share.information;
      return share;
    }
  };

  /// g
  static Real attenuation(Real variance) {
    return 1 / sqrt(1 + (splat<Real>(3 / square(std::numbers::pi)) * variance));
  }

  [[nodiscard]] Real after_idling(const Player& player, Real periods) const {
    return min(player.variance + (periods * player.drift), max(most_variance_, player.variance));
  }

  Player& open_period(const Side& side) {
    Player& player = players_[side.code];
    if (side.idle > 0) {
      const Real periods = period_.count(side);
      player = closed(player);
      player.length = min(periods, splat<Real>(1));
      player.variance = after_idling(player, periods - player.length);
      player.g = attenuation(player.variance);
    }
    return player;
  }

  [[nodiscard]] Player closed(const Player& player) const {
    const Real drift = new_drift(player);
    const Real prior = player.variance + (player.length * drift);
    const Real variance = prior / (1 + (prior * player.information));
    return {
        .mean = player.mean + (variance * player.surprise), .variance = variance, .drift = drift};
  }

  /// The paper's step 5. With x = log(sigma'^2 / sigma^2) and D = 1 + I (phi^2 + sigma'^2), solve
  ///
  ///     x = tau^2 sigma'^2 (S^2 / D^2 - I / D) / 2
  ///
  /// by Newton's method from 0. Steps are bounded, and the first nearly always suffices.
  [[nodiscard]] Real new_drift(const Player& player) const {
    constexpr int kMostSteps = 40;
    constexpr Element<Real> kLastMove = 1.0F / 512;  // The error left is about its cube.
    Real x{};
    Real drift = player.drift;
    Mask<Real> done{};
    for (int step = 0; step < kMostSteps && !all(done); ++step) {
      const Real growth = player.length * drift;
      const Real shrink = 1 / (1 + (player.information * (player.variance + growth)));  // 1 / D
      const Real seen = square(player.surprise * shrink);
      const Real expected = player.information * shrink;
      const Real pull = tau_squared_ * growth * (seen - expected) / 2;
      const Real pull_slope =
          pull - (tau_squared_ * growth * growth * expected * (seen - (expected / 2)));
      const Real move = clamp((pull - x) / max(1 - pull_slope, splat<Real>(0.25)), -0.5, 0.5);
      const Real moved = drift * series::horner(move, series::kExp<4>);
      x += all(abs(move) <= kLastMove) ? move : log(moved / drift);
      drift = done ? drift : min(moved, most_drift_);
      done = done || abs(move) <= kLastMove || drift == most_drift_;
    }
    return drift;
  }

  Real tau_squared_;
  Real most_variance_{}, most_drift_{};
  Real period_home_{};  ///< The home advantage as the latest period began.
  Duration<Real> period_;
  Coefficient<Real> home_;
  DrawRate<Real> draws_;
  std::vector<Player> players_;
};

}  // namespace
}  // namespace online

Kernel glicko2() { return online_kernel<online::Glicko2>(); }

}  // namespace formbook::FORMBOOK_ISA
