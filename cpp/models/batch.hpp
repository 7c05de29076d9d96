// Makes a `Kernel` from a batch model, which is a class template on the number type with
//
//     Model(Training<Real>&)
//     Outcome<Real> fit(const Settings<Real>&, Column<Real>& x)      x: the start, then the answer
//     Link<Real> link(const Settings<Real>&, const Column<Real>& x)  without the draw rate
#pragma once

#include "models/kernel.hpp"
#include "models/training.hpp"

namespace formbook::FORMBOOK_ISA {
namespace batch {

/// A model at work on one schedule.
template <template <class> class Model, class Real>
struct Solver {
  Solver(const Schedule& schedule, const Team& team)
      : training(schedule, team), model(training), x(schedule.graph.unknowns(), team) {}

  Training<Real> training;
  Model<Real> model;
  Column<Real> x;

  Link<Real> link(const Settings<Real>& settings, bool needs_draws) {
    Link<Real> found = model.link(settings, x);
    if (needs_draws) {
      const bool fitted = any(is_nan(settings["draw"]));
      found.draw = settings.value_or("draw", fitted ? training.fit_draws(x, found) : Real{});
    }
    return found;
  }

  [[nodiscard]] Real rating(std::size_t competitor, Real prior) const {
    const Graph& graph = training.graph();
    const bool seen = competitor < graph.node_of.size() && graph.node_of[competitor] < graph.nodes;
    return seen ? x[graph.node_of[competitor]] : prior;
  }

  void start_from_lanes(const std::array<int, kWidth<Real>>& source) {
    for (std::size_t i = 0; i < x.size(); ++i) {
      x[i] = from_lanes<Real>([&, previous = x[i]](std::size_t to) {
        return source[to] == Block<Real>::kCold
                   ? 0
                   : lane(previous, static_cast<std::size_t>(source[to]));
      });
    }
  }

  void start_from_earlier(const Solver& earlier) {
    const Graph& graph = training.graph();
    for (std::size_t competitor = 0; competitor < graph.node_of.size(); ++competitor) {
      if (graph.node_of[competitor] < graph.nodes) {
        x[graph.node_of[competitor]] = earlier.rating(competitor, Real{});
      }
    }
    if (earlier.training.graph().has_home) {
      x[graph.nodes] = earlier.x[earlier.training.graph().nodes];
    }
  }

  /// Fits, and forecasts the test games from `first` up to `last`.
  Outcome<Real> run(const Block<Real>& block, const Games& test, std::size_t first,
                    std::size_t last) {
    const Outcome<Real> outcome = model.fit(block.rounds.front().settings, x);
    for (const auto& [settings, sink] : block.rounds) {
      const Link<Real> to_forecast = link(settings, block.needs_draws);
      for (std::size_t g = first; g < last; ++g) {
        const Real lead =
            rating(test.side_a(g), to_forecast.prior) - rating(test.side_b(g), to_forecast.prior);
        sink->add(g, to_forecast(lead, test.home_of(g)));
      }
    }
    return outcome;
  }
};

/// One fit serves all the test games.
template <template <class> class Model, class Real>
Runner<Real> fit_once(const Fold& fold, const Schedule& schedule, const Team& team) {
  return [&fold, solver = std::make_shared<Solver<Model, Real>>(schedule, team)](
             const Block<Real>& block) {
    solver->start_from_lanes(block.warm_from);
    return solver->run(block, fold.test, 0, fold.test.size());
  };
}

/// A refit whenever more games are known, each starting from the one before.
template <template <class> class Model, class Real>
Outcome<Real> walk(const Fold& fold, const Block<Real>& block, const Team& team) {
  struct Stage {
    Stage(const Games& games, const Team& threads)
        : schedule(games, threads), solver(schedule, threads) {}
    Schedule schedule;
    Solver<Model, Real> solver;
  };
  Outcome<Real> outcome{.converged = Real{} == 0};
  std::unique_ptr<Stage> stage;
  for (std::size_t first = 0, last = 0; first < fold.test.size(); first = last) {
    while (last < fold.test.size() && fold.known[last] == fold.known[first]) {
      ++last;
    }
    if (fold.known[first] == 0) {
      for (const auto& round : block.rounds) {
        const Link<Real> ignorant{.draw = round.settings.value_or("draw", Real{})};
        for (std::size_t g = first; g < last; ++g) {
          round.sink->add(g, ignorant(Real{}, 0));
        }
      }
      continue;
    }
    auto next = std::make_unique<Stage>(fold.history.head(fold.known_at(first)), team);
    if (stage) {
      next->solver.start_from_earlier(stage->solver);
    }
    stage = std::move(next);
    const Outcome<Real> latest = stage->solver.run(block, fold.test, first, last);
    outcome.converged = outcome.converged && latest.converged;
    outcome.diverged = outcome.diverged || latest.diverged;
  }
  return outcome;
}

template <template <class> class Model>
Backtest backtest(const Fold& fold, const Team& team) {
  const auto schedule =
      fold.known.empty() ? std::make_shared<const Schedule>(fold.history, team) : nullptr;
  const auto runners = [&]<class Real>(Real) {
    return [&fold, schedule](const Team& threads) -> Runner<Real> {
      if (schedule) {
        return fit_once<Model, Real>(fold, *schedule, threads);
      }
      return
          [&fold, threads](const Block<Real>& block) { return walk<Model>(fold, block, threads); };
    };
  };
  return {.in_double = runners(double{}), .in_lanes = runners(Lanes{})};
}

template <template <class> class Model>
Fit fit(const Games& games, const Settings<double>& settings, const State& /*start*/,
        const Team& team) {
  const Schedule schedule(games, team);
  Solver<Model, double> solver(schedule, team);
  const Outcome<double> outcome = solver.model.fit(settings, solver.x);
  const Link<double> link = solver.link(settings, true);
  Fit fitted{.state = {},
             .stop = outcome.stop(0),
             .error = outcome.error,
             .steps = outcome.steps,
             .passes = outcome.passes};

  const Graph& graph = schedule.graph;
  const Groups& groups = schedule.groups();
  auto& skill = fitted.state.by_competitor["skill"];
  auto& group = fitted.state.by_competitor["group"];
  skill.resize(games.competitors);
  group.resize(games.competitors);
  for (std::size_t competitor = 0; competitor < games.competitors; ++competitor) {
    if (const Node node = graph.node_of[competitor]; node < graph.nodes) {
      skill[competitor] = solver.x[node];
      group[competitor] = groups.group_of[node];
    }
  }
  fitted.state.by_competitor["games"].assign(graph.games_played.begin(), graph.games_played.end());
  fitted.state.shared = {{"slope", {link.slope}},
                         {"home", {link.home}},
                         {"home_advantage", {link.home_advantage}},
                         {"prior", {link.prior}},
                         {"draw", {link.draw}}};
  return fitted;
}

inline void predict(const State& state, const Settings<double>& /*settings*/, const Games& fixtures,
                    Sink<double>& sink) {
  const auto shared = [&](const char* name) { return state.shared.at(name).at(0); };
  const Link<double> link{.slope = shared("slope"),
                          .home = shared("home"),
                          .home_advantage = shared("home_advantage"),
                          .prior = shared("prior"),
                          .draw = shared("draw")};
  const std::vector<double>& skill = state.by_competitor.at("skill");
  const auto rating = [&](std::size_t code) {
    return code < skill.size() ? skill[code] : link.prior;
  };
  for (std::size_t g = 0; g < fixtures.size(); ++g) {
    sink.add(g, link(rating(fixtures.side_a(g)) - rating(fixtures.side_b(g)), fixtures.home_of(g)));
  }
}

}  // namespace batch

template <template <class> class Model>
Kernel batch_kernel() {
  return {.fit = batch::fit<Model>, .predict = batch::predict, .backtest = batch::backtest<Model>};
}

}  // namespace formbook::FORMBOOK_ISA
