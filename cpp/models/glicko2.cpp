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

/// As at the start of the period in which they last played, with the sums over that period.
template <class Real>
struct alignas(64) Player {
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

template <class Real>
class Glicko2 {
 public:
  static constexpr bool kTimed = true;
  using Standing = Rating<Real>;

  Glicko2(const Settings<Real>& settings, const Shape& shape)
      : tau_squared_(square(settings["tau"])),
        period_(settings["period"], 1),
        home_(settings["home_advantage"] * kPoint),
        players_(shape.competitors, newcomer(settings)) {
    const Player<Real> first = newcomer(settings);
    most_variance_ = max(first.variance, square(splat<Real>(kUnratedDeviation) * kPoint));
    most_drift_ = first.drift * splat<Real>(square(kMostVolatilityGrowth));
  }

  void learn(Run games) {
    while (!games.empty()) {
      const std::size_t ready = open_periods(games);
      for (const Game& game : games.first(ready)) {
        play(game);
      }
      games = games.subspan(ready);
    }
  }

  void stand(Run games, Standing* out) const {
    const auto side_of = [&](std::size_t i) -> const Side& {
      return i % 2 == 0 ? games[i / 2].a : games[i / 2].b;
    };
    for_packs<Real>(2 * games.size(), [&](Packed<Real> pack) {
      Player<V> players = gather(pack, side_of);
      players.length *= pack.gather([&](std::size_t i) { return has_played(side_of(i)); });
      const Rating<V> found = rated(players, idle_periods(pack, side_of));
      pack.for_each([&](std::size_t i, const auto& own) {
        out[i] = {.skill = own(found.skill), .variance = own(found.variance)};
      });
    });
  }

  void outlook(const Fixtures<Standing>& games, Outlook<Real>* out) const {
    const auto log_odds = [&](const Rating<V>& a, const Rating<V>& b, V home) {
      return attenuation(a.variance + b.variance) * (a.skill - b.skill + (home_.value() * home));
    };
    outlook_from_ratings(games, draws_.nu(), out, log_odds);
  }

  [[nodiscard]] Rating<Real> rating(const Side& side) const {
    Player<Real> player = players_[side.code];
    player.length *= has_played(side);
    return rated(player, period_.count(side));
  }

  void prefetch(std::size_t code) const { players_.prefetch(code); }

  void keep(Archive& archive) {
    archive.report("volatility", players_,
                   [&](const Player<Real>& player) { return sqrt(new_drift(player)); });
    archive.by_competitor("mean", players_, &Player<Real>::mean);
    archive.by_competitor("variance", players_, &Player<Real>::variance);
    archive.by_competitor("drift", players_, &Player<Real>::drift);
    archive.by_competitor("length", players_, &Player<Real>::length);
    archive.by_competitor("information", players_, &Player<Real>::information);
    archive.by_competitor("surprise", players_, &Player<Real>::surprise);
    archive.by_competitor("g", players_, &Player<Real>::g);
    archive.shared("period_home", period_home_);
    home_.keep(archive, "home_advantage");
    draws_.keep(archive);
  }

 private:
  using V = Pack<Real>;

  static constexpr auto kPoint = static_cast<Element<Real>>(kLogOddsPerEloPoint);
  static constexpr double kUnratedDeviation = 350;
  /// Left alone, the volatility feeds on itself and overflows in a very long career.
  static constexpr double kMostVolatilityGrowth = 5;

  static Player<Real> newcomer(const Settings<Real>& settings) {
    const Real variance = square(settings["initial_deviation"] * kPoint);
    return {.variance = variance,
            .drift = square(settings["volatility"]),
            .length = splat<Real>(1),
            .g = attenuation(variance)};
  }

  /// g
  template <class T>
  static T attenuation(T variance) {
    return 1 / sqrt(1 + (splat<T>(3 / square(std::numbers::pi)) * variance));
  }

  template <class SideOf>
  [[nodiscard]] Player<V> gather(Packed<Real> pack, const SideOf& side_of) const {
    const auto field = [&](Real Player<Real>::* member) {
      return pack.gather([&](std::size_t i) { return players_[side_of(i).code].*member; });
    };
    return {.mean = field(&Player<Real>::mean),
            .variance = field(&Player<Real>::variance),
            .drift = field(&Player<Real>::drift),
            .length = field(&Player<Real>::length),
            .information = field(&Player<Real>::information),
            .surprise = field(&Player<Real>::surprise)};
  }

  template <class SideOf>
  [[nodiscard]] V idle_periods(Packed<Real> pack, const SideOf& side_of) const {
    return pack.gather([&](std::size_t i) { return period_.count(side_of(i)); });
  }

  /// A newcomer has no period to close.
  static Real has_played(const Side& side) { return splat<Real>(min(side.games, 1.0)); }

  template <class T>
  [[nodiscard]] Rating<T> rated(const Player<T>& open, T periods) const {
    const Player<T> player = closed(open);
    return {.skill = player.mean, .variance = after_idling(player, periods)};
  }

  template <class T>
  [[nodiscard]] T after_idling(const Player<T>& player, T periods) const {
    return min(player.variance + (periods * player.drift),
               max(spread<T>(most_variance_), player.variance));
  }

  /// Opens a period for each side that is back after a gap. It stops short of the first such side
  /// that may have played in these games, and returns how many games are then ready.
  std::size_t open_periods(Run games) {
    std::array<const Side*, (2 * kGamesInRun) + 1> back;  // NOLINT(*-member-init)
    std::size_t count = 0;
    std::size_t ready = 0;
    for (const Game& game : games) {
      const double elapsed = game.time - games.front().time;
      const auto must_wait = [&](const Side& side) {
        return side.idle > 0 && side.idle <= elapsed;
      };
      if (elapsed > 0 && (must_wait(game.a) || must_wait(game.b))) {
        break;
      }
      for (const Side* side : {&game.a, &game.b}) {
        back[count] = side;
        count += static_cast<std::size_t>(side->idle > 0);
      }
      ++ready;
    }
    const auto side_of = [&](std::size_t i) -> const Side& { return *back[i]; };
    for_packs<Real>(count, [&](Packed<Real> pack) {
      const V periods = idle_periods(pack, side_of);
      const V length = min(periods, splat<V>(1));
      const Player<V> player = closed(gather(pack, side_of));
      const V variance = after_idling(player, periods - length);
      const V g = attenuation(variance);
      pack.for_each([&](std::size_t i, const auto& own) {
        players_[back[i]->code] = {.mean = own(player.mean),
                                   .variance = own(variance),
                                   .drift = own(player.drift),
                                   .length = own(length),
                                   .g = own(g)};
      });
    });
    return ready;
  }

  void play(const Game& game) {
    if (game.is_later) {
      period_home_ = home_.value();
    }
    Player<Real>& a = players_[game.a.code];
    Player<Real>& b = players_[game.b.code];
    const Real home = splat<Real>(game.home());
    const Real lead = a.mean - b.mean + (period_home_ * home);
    const Real expected_a = sigmoid(b.g * lead);
    const Real expected_b = sigmoid(-a.g * lead);
    const Evidence<Real> for_a = a.add(b.g, expected_a, game.result(), game.weight());
    const Evidence<Real> for_b = b.add(a.g, expected_b, 1 - game.result(), game.weight());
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

  template <class T>
  [[nodiscard]] Player<T> closed(const Player<T>& player) const {
    const T drift = new_drift(player);
    const T prior = player.variance + (player.length * drift);
    const T variance = prior / (1 + (prior * player.information));
    return {
        .mean = player.mean + (variance * player.surprise), .variance = variance, .drift = drift};
  }

  /// The paper's step 5. With x = log(sigma'^2 / sigma^2) and D = 1 + I (phi^2 + sigma'^2), solve
  ///
  ///     x = tau^2 sigma'^2 (S^2 / D^2 - I / D) / 2
  ///
  /// by Newton's method from 0. Steps are bounded, and the first nearly always suffices.
  template <class T>
  [[nodiscard]] T new_drift(const Player<T>& player) const {
    constexpr int kMostSteps = 40;
    constexpr Element<T> kLastMove = 1.0F / 512;  // The error left is about its cube.
    const T most = spread<T>(most_drift_);
    T x{};
    T drift = player.drift;
    Mask<T> done{};
    for (int step = 0; step < kMostSteps && !all(done); ++step) {
      const T growth = player.length * drift;
      const T shrink = 1 / (1 + (player.information * (player.variance + growth)));  // 1 / D
      const T seen = square(player.surprise * shrink);
      const T expected = player.information * shrink;
      const T pull = tau_squared_ * growth * (seen - expected) / 2;
      const T pull_slope =
          pull - (tau_squared_ * growth * growth * expected * (seen - (expected / 2)));
      const T move = clamp((pull - x) / max(1 - pull_slope, splat<T>(0.25)), -0.5, 0.5);
      const T moved = drift * series::horner(move, series::kExp<4>);
      x += all(abs(move) <= kLastMove) ? move : log(moved / drift);
      drift = done ? drift : min(moved, most);
      done = done || abs(move) <= kLastMove || drift == most;
    }
    return drift;
  }

  Real tau_squared_;
  Real most_variance_{}, most_drift_{};
  Real period_home_{};  ///< The home advantage as the latest period began.
  Duration<Real> period_;
  Coefficient<Real> home_;
  DrawRate<Real> draws_;
  Roster<Player<Real>> players_;
};

}  // namespace
}  // namespace online

Kernel glicko2() { return online_kernel<online::Glicko2>(); }

}  // namespace formbook::FORMBOOK_ISA
