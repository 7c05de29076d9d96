// What a model gives to the rest of the program. Sweeps and tuning know nothing more about it.
#pragma once

#include <memory>

#include "core/settings.hpp"
#include "core/team.hpp"
#include "models/forecast.hpp"
#include "solve/outcome.hpp"

namespace formbook::FORMBOOK_ISA {

/// One fit in each lane, and the forecasts that are wanted from those fits.
template <class Real>
struct Block {
  /// A lane of an earlier block, and its share in each lane's start.
  struct Start {
    std::size_t block, lane;
    Real share;
  };
  /// How many blocks back a start may reach.
  static constexpr std::size_t kMemory = Scalar<Real> ? 1 : 2;

  struct Round {
    Settings<Real> settings;
    Sink<Real>* sink;
  };
  std::vector<Round> rounds;  ///< They differ only in settings that need no refit.
  std::vector<Start>
      starts{};              ///< None for a cold start. Blocks are counted from the runner's first.
  bool needs_draws = false;  ///< If not, only expected scores and margins are read.
};

/// Runs one block after another on one fold, and keeps its working memory between them.
template <class Real>
using Runner = std::function<Outcome<Real>(const Block<Real>&)>;

/// A fold, prepared for a model. Many threads may make runners from it.
struct Backtest {
  std::function<Runner<double>(const Team&)> in_double;
  std::function<Runner<Lanes>(const Team&)> in_lanes;
  bool shares_a_fit = false;  ///< Whether threads can work together on one fit.
};

struct Kernel {
  /// `start` is empty, or the state that an online model goes on from.
  Fit (*fit)(const Games& games, const Settings<double>& settings, const State& start,
             const Team& team);
  /// Codes past the state's last are competitors that it has not seen. The threads share the sink.
  void (*predict)(const State& state, const Settings<double>& settings, const Games& fixtures,
                  Sink<double>& sink, const Team& team);
  /// The fold must outlive the backtest.
  Backtest (*backtest)(const Fold& fold, const Team& team);
  /// Optional. Further numbers about some games, given a fit, such as a history of its ratings.
  State::Arrays (*details)(const Games& games, const Settings<double>& settings, const State& state,
                           const Team& team) = nullptr;
};

}  // namespace formbook::FORMBOOK_ISA
