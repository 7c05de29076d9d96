// Takes an online model through a history. The model is a class template on the number type with
//
//     static constexpr bool kTimed                  whether idle time matters to it
//     Model(const Settings<Real>&, const Shape&)
//     void learn(const Game&)                       games come in time order
//     Rating<Real> rating(const Side&) const
//     using Standing = Rating<Real>                 all that a forecast needs of one side
//     void outlook(const Fixtures<Standing>&, Outlook<Real>*) const
//     void prefetch(std::size_t code) const         this competitor's turn is near
//     void keep(Archive&)                           lists all that it has learned
//
// A model that gains from working in stages may take up to `kGamesInRun` games at once:
//
//     void learn(Run)
//     void stand(Run, Standing*) const              two for each; in place of `rating`
#pragma once

#include "core/settings.hpp"
#include "core/team.hpp"
#include "models/online_calendar.hpp"
#include "models/online_estimates.hpp"

namespace formbook::FORMBOOK_ISA::online {

/// Consecutive games. They may have several times, and a competitor may be in many.
using Run = std::span<const Game>;
inline constexpr std::size_t kGamesInRun = 32;

/// How much room a model needs. Spare room never changes a forecast.
struct Shape {
  std::size_t competitors, contexts, covariates;

  static Shape of(const Games& games) {
    return {.competitors = games.competitors,
            .contexts = games.contexts,
            .covariates = games.covariates.size()};
  }
};

/// A forecast, before the settings `scale` and `draw` have had their say.
template <class Real>
struct Outlook {
  Real log_odds;  ///< Of a's expected score.
  Real nu;        ///< The model's own estimate of `draw`.
  Real margin;
};

/// In log-odds.
template <class Real>
struct Rating {
  Real skill;
  Real variance;
};

/// A run of games to forecast, and how their sides stand.
template <class Standing>
struct Fixtures {
  const Games* games;
  std::size_t first, size;
  const Standing* sides;

  [[nodiscard]] const Standing& a(std::size_t i) const { return sides[2 * i]; }
  [[nodiscard]] const Standing& b(std::size_t i) const { return sides[(2 * i) + 1]; }
  [[nodiscard]] int home(std::size_t i) const { return games->home_of(first + i); }
};

/// A model on its way through a history. All that its loops call is inlined.
template <template <class> class Model, class Real>
class Pass {
 public:
  using Standing = Model<Real>::Standing;

  Pass(const Settings<Real>& settings, const Shape& shape)
      : model_(settings, shape), calendar_(shape.competitors), shape_(shape) {}

  /// Goes on from a state, which may be empty, with room for the competitors of these games.
  static Pass resumed(const Settings<Real>& settings, const State& state, const Games& games) {
    Shape shape = Shape::of(games);
    if (state.shared.empty()) {
      return {settings, shape};
    }
    shape.contexts = static_cast<std::size_t>(state.shared.at("contexts").at(0));
    Pass pass(settings, shape);
    pass.keep(Archive::reading(state));
    return pass;
  }

  /// Learns the games from `first` up to `last`.
  [[gnu::flatten, gnu::noinline]] void learn(const Games& games, std::size_t first,
                                             std::size_t last, const Team& team) {
    constexpr std::size_t kGamesBetweenPolls = 1 << 15;
    for (std::size_t count = 0; first < last; first += count) {
      count = std::min(last - first, kGamesInRun);
      if (first % kGamesBetweenPolls < count) [[unlikely]] {
        team.poll();
      }
      const auto enter = [&](std::size_t i) {
        prefetch_after(games, first + i);
        return kTimed ? calendar_.enter(games, first + i)
                      : calendar_.enter_untimed(games, first + i);
      };
      if constexpr (requires { model_.learn(Run()); }) {
        Room room;  // NOLINT(*-member-init)
        model_.learn(fill(room, count, enter));
      } else {
        for (std::size_t i = 0; i < count; ++i) {
          model_.learn(enter(i));
        }
      }
      if constexpr (!kTimed) {
        calendar_.move_clock(games, first + count - 1, count);
      }
    }
  }

  /// Those of at most `kGamesInRun` fixtures.
  [[gnu::flatten, gnu::noinline]] void outlook(const Games& fixtures, std::size_t first,
                                               std::span<Outlook<Real>> out) const {
    const auto foresee = [&, frequency = calendar_.frequency()](std::size_t i) {
      prefetch_after(fixtures, first + i);
      return calendar_.foresee(fixtures, first + i, fixtures.side_a(first + i),
                               fixtures.side_b(first + i), frequency);
    };
    std::array<Standing, 2 * kGamesInRun> sides;  // NOLINT(*-member-init)
    stand(out.size(), foresee, sides.data());
    conclude({.games = &fixtures, .first = first, .size = out.size(), .sides = sides.data()},
             out.data());
  }

  /// The same, with standings that are looked up by code.
  void outlook(const Games& fixtures, std::size_t first, std::span<Outlook<Real>> out,
               const Roster<Standing>& standings) const {
    std::array<Standing, 2 * kGamesInRun> sides;  // NOLINT(*-member-init)
    for (std::size_t i = 0; i < out.size(); ++i) {
      const std::size_t later = std::min(first + i + kGamesInRun, fixtures.size() - 1);
      standings.prefetch(fixtures.side_a(later));
      standings.prefetch(fixtures.side_b(later));
      sides[2 * i] = standings[fixtures.side_a(first + i)];
      sides[(2 * i) + 1] = standings[fixtures.side_b(first + i)];
    }
    conclude({.games = &fixtures, .first = first, .size = out.size(), .sides = sides.data()},
             out.data());
  }

  /// Whether a competitor stands the same in all of these fixtures.
  [[nodiscard]] bool are_alike(const Games& fixtures) const {
    return calendar_.are_at_one_moment(fixtures) &&
           std::ranges::adjacent_find(fixtures.context, std::not_equal_to()) ==
               fixtures.context.end();
  }

  /// How everyone would stand in the first fixture.
  [[gnu::flatten]] [[nodiscard]] Roster<Standing> standings(const Games& fixtures) const {
    const std::size_t pairs = (shape_.competitors + 1) / 2;
    Roster<Standing> all(2 * pairs);
    for (std::size_t first = 0; first < pairs; first += kGamesInRun) {
      const auto pair = [&, frequency = calendar_.frequency()](std::size_t i) {
        const std::size_t a = 2 * (first + i);
        return calendar_.foresee(fixtures, 0, a, std::min(a + 1, shape_.competitors - 1),
                                 frequency);
      };
      stand(std::min(kGamesInRun, pairs - first), pair, &all[2 * first]);
    }
    return all;
  }

  /// As of now or a later time.
  [[gnu::flatten]] [[nodiscard]] Rating<Real> rating(std::size_t code, double time) const {
    return model_.rating(calendar_.side_at(code, time));
  }

  void prefetch(std::size_t code) const {
    calendar_.prefetch(code);
    model_.prefetch(code);
  }

  /// Fetches the records for a game a little after this one.
  void prefetch_after(const Games& games, std::size_t row) const {
    if (row + kAhead < games.size()) {
      prefetch(games.side_a(row + kAhead));
      prefetch(games.side_b(row + kAhead));
    }
  }

  [[nodiscard]] double now() const { return calendar_.now(); }
  [[nodiscard]] const Shape& shape() const { return shape_; }

  void keep(Archive archive) {
    calendar_.keep(archive);
    model_.keep(archive);
  }

 private:
  static constexpr bool kTimed = Model<Real>::kTimed;
  static constexpr std::size_t kAhead = 12;
  using Room = std::array<Game, kGamesInRun>;

  template <class GameAt>
  static Run fill(Room& room, std::size_t count, const GameAt& game_at) {
    for (std::size_t i = 0; i < count; ++i) {
      room[i] = game_at(i);
    }
    return {room.data(), count};
  }

  /// Two for each of the games that game_at(i) gives.
  template <class GameAt>
  void stand(std::size_t count, const GameAt& game_at, Standing* out) const {
    if constexpr (requires { model_.stand(Run(), out); }) {
      Room room;  // NOLINT(*-member-init)
      model_.stand(fill(room, count, game_at), out);
    } else {
      for (std::size_t i = 0; i < count; ++i) {
        const Game game = game_at(i);
        out[2 * i] = model_.rating(game.a);
        out[(2 * i) + 1] = model_.rating(game.b);
      }
    }
  }

  /// Never inlined, so that a forecast has the same bits however its standings were found.
  [[gnu::flatten, gnu::noinline]] void conclude(const Fixtures<Standing>& fixtures,
                                                Outlook<Real>* out) const {
    model_.outlook(fixtures, out);
  }

  Model<Real> model_;
  Calendar calendar_;
  Shape shape_;
};

}  // namespace formbook::FORMBOOK_ISA::online
