// Makes a `Kernel` from a model with one rating for each competitor, which is a class template on
// the number type with
//
//     Model(Training<Real>&)
//     Outcome<Real> fit(const Settings<Real>&, Column<Real>& x)      x: the start, then the answer
//     Link<Real> link(const Settings<Real>&, const Column<Real>& x)  without the draw rate
#pragma once

#include "models/refits.hpp"
#include "models/training.hpp"

namespace formbook::FORMBOOK_ISA {

/// A fit's report, with "games" and "group" for each competitor.
inline Fit fit_of(const Outcome<double>& outcome, const Schedule& schedule) {
  const Graph& graph = schedule.graph;
  const Groups& groups = schedule.groups();
  Fit fit{.state = {},
          .stop = outcome.stop(0),
          .error = outcome.error,
          .steps = outcome.steps,
          .passes = outcome.passes};
  fit.state.by_competitor["games"].assign(graph.games_played.begin(), graph.games_played.end());
  std::vector<double>& group = fit.state.by_competitor["group"];
  group.resize(graph.node_of.size());
  if (groups.sizes.size() > 1) {
    std::ranges::transform(graph.node_of, group.begin(), [&](Node node) {
      return node < graph.nodes ? groups.group_of[node] : 0;
    });
  }
  return fit;
}

/// value_of(0) ... value_of(count - 1), as an array of a `State`.
template <class ValueOf>
std::vector<double> tabulate(std::size_t count, const ValueOf& value_of) {
  std::vector<double> values(count);
  for (std::size_t i = 0; i < count; ++i) {
    values[i] = static_cast<double>(value_of(i));
  }
  return values;
}

/// A competitor's entry in a column by node, or `prior` for one who has no games.
template <class Real>
Real entry_of(const Graph& graph, const Column<Real>& by_node, std::size_t code,
              Real prior = Real{}) {
  const bool seen = code < graph.node_of.size() && graph.node_of[code] < graph.nodes;
  return seen ? by_node[graph.node_of[code]] : prior;
}

/// The same for an array of a `State`.
inline double entry_of(const std::vector<double>& by_competitor, std::size_t code,
                       double prior = 0) {
  return code < by_competitor.size() ? by_competitor[code] : prior;
}

template <template <class> class Model>
struct BatchKernel {
  template <class Real>
  struct Solver {
    using Layout = Schedule;

    Solver(const Schedule& schedule, const Team& team)
        : training(schedule, team), model(training), x(schedule.graph.unknowns(), team) {}

    Training<Real> training;
    Model<Real> model;
    Column<Real> x;

    Outcome<Real> fit(const Settings<Real>& settings) {
      training.weigh(settings);
      return model.fit(settings, x);
    }

    Link<Real> link(const Settings<Real>& settings, bool needs_draws) {
      Link<Real> found = model.link(settings, x);
      if (needs_draws) {
        training.add_draws(settings, x, found);
      }
      return found;
    }

    void forecast(const Settings<Real>& settings, bool needs_draws, const Tests<Real>& tests) {
      const Link<Real> to = link(settings, needs_draws);
      const auto rating = [&](std::size_t code) {
        return entry_of(training.graph(), x, code, to.prior);
      };
      const Games& games = *tests.games;
      forecast_edges(tests, to.draw, [&](std::size_t g) {
        return to(rating(games.side_a(g)) - rating(games.side_b(g)), games, g);
      });
    }

    void start_from(const Solver& earlier) {
      carry_over(earlier.training.graph(), earlier.x, training.graph(), x);
    }
  };

  static Fit fit(const Games& games, const Settings<double>& settings, const State& /*start*/,
                 const Team& team) {
    const Schedule schedule(games, team);
    Solver<double> solver(schedule, team);
    Fit fitted = fit_of(solver.fit(settings), schedule);
    fitted.state.by_competitor["skill"] = tabulate(games.competitors, [&](std::size_t code) {
      return entry_of(schedule.graph, solver.x, code);
    });
    fitted.state.shared = to_arrays(solver.link(settings, true));
    return fitted;
  }

  static void predict(const State& state, const Settings<double>& /*settings*/,
                      const Games& fixtures, Sink<double>& sink, const Team& team) {
    const Link<double> link = link_from(state.shared, fixtures.covariates.size());
    const std::vector<double>& skill = state.by_competitor.at("skill");
    forecast_edges(Tests<double>::all(fixtures, sink, team), link.draw, [&](std::size_t g) {
      const double lead = entry_of(skill, fixtures.side_a(g), link.prior) -
                          entry_of(skill, fixtures.side_b(g), link.prior);
      return link(lead, fixtures, g);
    });
  }

  /// By game: the "fading" of its weight, and any "spring" between its sides.
  static State::Arrays details(const Games& games, const Settings<double>& settings,
                               const State& /*state*/, const Team& team) {
    const Schedule schedule(games, team);
    const Recency<double> recency(schedule, settings, team);
    State::Arrays found{
        {"fading", tabulate(games.size(), [&](std::size_t g) { return recency.fading(g); })}};
    if constexpr (requires { typename Model<double>::Springs; }) {
      found["spring"] =
          tabulate(games.size(), typename Model<double>::Springs(schedule, recency, settings));
    }
    return found;
  }

  static Kernel kernel() {
    return {
        .fit = fit, .predict = predict, .backtest = refits::backtest<Solver>, .details = details};
  }
};

}  // namespace formbook::FORMBOOK_ISA
