// Games that a batch model is asked to forecast.
#pragma once

#include "core/packs.hpp"
#include "core/team.hpp"
#include "models/forecast.hpp"

namespace formbook::FORMBOOK_ISA {

/// The games from `first` up to `last`, and where their forecasts go.
template <class Real>
struct Tests {
  const Games* games;
  std::size_t first, last;
  Sink<Real>* sink;
  Team team;  ///< Its threads share the sink.

  static Tests all(const Games& games, Sink<Real>& sink, const Team& team) {
    return {.games = &games, .first = 0, .last = games.size(), .sink = &sink, .team = team};
  }

  /// look_up(game) gives a struct of two numbers, and chances(packs of each) their forecasts.
  ///
  /// A run of games goes through one step at a time, so that their cache misses and their long
  /// chains of arithmetic overlap.
  template <class LookUp, class Chances>
  void forecast(const LookUp& look_up, const Chances& chances) const {
    constexpr std::size_t kRun = 64;
    team.for_runs(last - first, kRun, [&](std::size_t from, std::size_t size) {
      // NOLINTBEGIN(*-member-init): filled before they are read
      std::array<Real, kRun> ones;
      std::array<Real, kRun> others;
      std::array<Forecast<Real>, kRun> forecasts;
      // NOLINTEND(*-member-init)
      for (std::size_t i = 0; i < size; ++i) {
        const auto [one, other] = look_up(first + from + i);
        ones[i] = one;
        others[i] = other;
      }
      for_packs<Real>(size, [&](Packed<Real> some) {
        const auto found = chances(some.gather([&](std::size_t i) { return ones[i]; }),
                                   some.gather([&](std::size_t i) { return others[i]; }));
        some.for_each([&](std::size_t i, const auto& own) {
          forecasts[i] = {.win = own(found.win),
                          .draw = own(found.draw),
                          .loss = own(found.loss),
                          .margin = own(found.margin)};
        });
      });
      for (std::size_t i = 0; i < size; ++i) {
        sink->add(first + from + i, forecasts[i]);
      }
    });
  }
};

}  // namespace formbook::FORMBOOK_ISA
