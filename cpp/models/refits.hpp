// The backtest of a model that fits all its games at once. Its solver is a class template on the
// number type, with
//
//     Layout                               made from (Games, Team), and shared by all threads
//     Solver(const Layout&, const Team&)
//     Column<Real> x                       the start of a fit, and then its answer
//     Outcome<Real> fit(const Settings<Real>&)
//     void forecast(const Settings<Real>&, bool needs_draws, const Tests<Real>&)
//     void start_from(const Solver& earlier)                   which had fewer games
#pragma once

#include "core/column.hpp"
#include "core/graph.hpp"
#include "models/kernel.hpp"
#include "models/tests.hpp"

namespace formbook::FORMBOOK_ISA {

/// Starts each node from its own rating in an earlier graph, and the coefficients from theirs.
template <class Real>
void carry_over(const Graph& before, const Column<Real>& earlier, const Graph& after,
                Column<Real>& x) {
  for (std::size_t code = 0; code < std::min(before.node_of.size(), after.node_of.size()); ++code) {
    if (before.node_of[code] < before.nodes && after.node_of[code] < after.nodes) {
      x[after.node_of[code]] = earlier[before.node_of[code]];
    }
  }
  if (before.has_home == after.has_home) {
    std::copy(earlier.data() + before.nodes, earlier.data() + earlier.size(),
              x.data() + after.nodes);
  }
}

namespace refits {

/// The answers of the last few blocks, to start later ones from.
template <class Real>
class Answers {
 public:
  /// x holds the last block's answer, and gets this block's start.
  void start(const Block<Real>& block, Column<Real>& x, const Team& team) {
    if (blocks_ > 0) {
      Column<Real>& kept = kept_[(blocks_ - 1) % kept_.size()];
      std::swap(kept, x);
      if (x.empty()) {
        x = Column<Real>(kept.size(), kUnset);
      }
      mix(block.starts, x, team);
    }
    ++blocks_;
  }

 private:
  void mix(const std::vector<typename Block<Real>::Start>& starts, Column<Real>& x,
           const Team& team) const {
    constexpr std::size_t kAtOnce = 8;  // Independent sums keep the multipliers busy.
    team.for_items((x.size() + kAtOnce - 1) / kAtOnce, [&](std::size_t batch) {
      std::array<std::size_t, kAtOnce> item{};
      for (std::size_t i = 0; i < kAtOnce; ++i) {
        item[i] = std::min((batch * kAtOnce) + i, x.size() - 1);
      }
      std::array<Real, kAtOnce> sum{};
      for (const auto& start : starts) {
        const Real* const answer = kept_[start.block % kept_.size()].data();
        for (std::size_t i = 0; i < kAtOnce; ++i) {
          sum[i] += start.share * lane(answer[item[i]], start.lane);
        }
      }
      for (std::size_t i = 0; i < kAtOnce; ++i) {
        x[item[i]] = sum[i];
      }
    });
  }

  std::array<Column<Real>, Block<Real>::kMemory> kept_;
  std::size_t blocks_ = 0;
};

/// Fits, and forecasts the test games from `first` up to `last`.
template <class Solver, class Real>
Outcome<Real> run(Solver& solver, const Block<Real>& block, const Games& test, std::size_t first,
                  std::size_t last, const Team& team) {
  // A score must be right to 1e-5, and errors in ratings average out over the test games.
  Settings<Real> shared = block.rounds.front().settings;
  shared.lane_tolerance = min(1.5e-6 * std::sqrt(static_cast<double>(test.size())), 7e-5);
  const Outcome<Real> outcome = solver.fit(shared);
  for (const auto& [settings, sink] : block.rounds) {
    solver.forecast(
        settings, block.needs_draws,
        {.games = &test, .first = first, .last = last, .sink = sink, .team = team.solo()});
  }
  return outcome;
}

/// A refit whenever more games are known, each starting from the one before.
template <class Solver, class Real>
Outcome<Real> walk(const Fold& fold, const Block<Real>& block, const Team& team) {
  struct Stage {
    Stage(const Games& games, const Team& threads)
        : layout(games, threads), solver(layout, threads) {}
    typename Solver::Layout layout;
    Solver solver;
  };
  Outcome<Real> outcome{.converged = Real{} == 0};
  std::unique_ptr<Stage> stage;
  for (std::size_t first = 0, last = 0; first < fold.test.size(); first = last) {
    while (last < fold.test.size() && fold.known[last] == fold.known[first]) {
      ++last;
    }
    if (fold.known[first] == 0) {
      for (const auto& round : block.rounds) {
        for (std::size_t g = first; g < last; ++g) {
          round.sink->add(g, split_score(Real{}, Real{}));
        }
      }
      continue;
    }
    auto next = std::make_unique<Stage>(fold.history.head(fold.known_at(first)), team);
    if (stage) {
      next->solver.start_from(stage->solver);
    }
    stage = std::move(next);
    const Outcome<Real> latest = run(stage->solver, block, fold.test, first, last, team);
    outcome.converged = outcome.converged && latest.converged;
    outcome.diverged = outcome.diverged || latest.diverged;
  }
  return outcome;
}

template <template <class> class Solver>
Backtest backtest(const Fold& fold, const Team& team) {
  using Layout = typename Solver<double>::Layout;
  const auto layout =
      fold.known.empty() ? std::make_shared<const Layout>(fold.history, team) : nullptr;
  const auto runners = [&]<class Real>(Real) {
    return [&fold, layout](const Team& threads) -> Runner<Real> {
      if (!layout) {
        return [&fold, threads](const Block<Real>& block) {
          return walk<Solver<Real>>(fold, block, threads);
        };
      }
      return [&fold, threads, solver = std::make_shared<Solver<Real>>(*layout, threads),
              answers = std::make_shared<Answers<Real>>()](const Block<Real>& block) {
        answers->start(block, solver->x, threads);
        return run(*solver, block, fold.test, 0, fold.test.size(), threads);
      };
    };
  };
  return {.in_double = runners(double{}), .in_lanes = runners(Lanes{}), .shares_a_fit = true};
}

}  // namespace refits
}  // namespace formbook::FORMBOOK_ISA
