// Makes a `Kernel` from an online model, which is a class template on the number type with
//
//     static constexpr bool kTimed                  whether idle time matters to it
//     Model(const Settings<Real>&, const Shape&)
//     void learn(const Game&)                       games come in time order
//     Outlook<Real> outlook(const Game&) const
//     Rating<Real> rating(const Side&) const
//     void keep(Archive&)                           lists all that it has learned
#pragma once

#include "models/kernel.hpp"
#include "models/online_calendar.hpp"
#include "models/online_estimates.hpp"

namespace formbook::FORMBOOK_ISA {
namespace online {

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
  Real margin{};
};

/// In log-odds.
template <class Real>
struct Rating {
  Real skill;
  Real variance{};
};

template <class Real>
class Link {
 public:
  Link(const Settings<Real>& settings, Sink<Real>& sink, bool needs_draws)
      : scale_(settings["scale"]), draw_(needs_draws ? settings["draw"] : Real{}), sink_(&sink) {}

  void send(std::size_t game, const Outlook<Real>& outlook) const {
    const Real nu = is_nan(draw_) ? outlook.nu : draw_;
    sink_->add(game, split_score(scale_ * outlook.log_odds, nu, outlook.margin));
  }

 private:
  Real scale_, draw_;
  Sink<Real>* sink_;
};

/// A model on its way through a history.
template <template <class> class Model, class Real>
class Pass {
 public:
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

  /// Learns the games from `first` up to `last`. All that it calls is inlined.
  [[gnu::flatten]] void learn(const Games& games, std::size_t first, std::size_t last,
                              const Team& team) {
    constexpr std::size_t kGamesBetweenPolls = 1 << 15;
    for (std::size_t row = first; row < last; ++row) {
      if (row % kGamesBetweenPolls == 0) [[unlikely]] {
        team.poll();
      }
      model_.learn(calendar_.enter<Model<Real>::kTimed>(games, row));
    }
  }

  [[nodiscard]] Outlook<Real> outlook(const Games& fixtures, std::size_t row) const {
    return model_.outlook(calendar_.foresee(fixtures, row));
  }

  /// Appends a competitor's skill and deviation, as of now or a later time.
  void rate(std::size_t code, double time, State::Arrays& table) const {
    const Rating<Real> rating = model_.rating(calendar_.side_at(code, time));
    table["skill"].push_back(rating.skill);
    table["deviation"].push_back(sqrt(rating.variance));
  }

  [[nodiscard]] State::Arrays ratings(double time) const {
    State::Arrays table;
    for (std::size_t code = 0; code < shape_.competitors; ++code) {
      rate(code, time, table);
    }
    return table;
  }

  [[nodiscard]] double now() const { return calendar_.now(); }

  State state() {
    State state{.by_competitor = ratings(now()),
                .shared = {{"contexts", {static_cast<double>(shape_.contexts)}}}};
    keep(Archive::writing(state));
    return state;
  }

 private:
  void keep(Archive archive) {
    calendar_.keep(archive);
    model_.keep(archive);
  }

  Model<Real> model_;
  Calendar calendar_;
  Shape shape_;
};

/// One pass over the history, which pauses for each test game where its knowledge ends.
template <template <class> class Model, class Real>
Outcome<Real> walk(const Fold& fold, const Block<Real>& block, const Team& team) {
  Shape shape = Shape::of(fold.history);
  shape.competitors = std::max(shape.competitors, fold.test.competitors);
  Pass<Model, Real> pass(block.rounds.front().settings, shape);
  std::vector<Link<Real>> links;
  links.reserve(block.rounds.size());
  for (const auto& [settings, sink] : block.rounds) {
    links.emplace_back(settings, *sink, block.needs_draws);
  }
  Mask<Real> finite = Real{} == 0;
  for (std::size_t g = 0, learned = 0; g < fold.test.size(); ++g) {
    pass.learn(fold.history, learned, fold.known_at(g), team);
    learned = fold.known_at(g);
    const Outlook<Real> outlook = pass.outlook(fold.test, g);
    finite = finite && is_finite(outlook.log_odds + outlook.nu + outlook.margin);
    for (const Link<Real>& link : links) {
      link.send(g, outlook);
    }
  }
  return {.converged = finite, .diverged = !finite};
}

template <template <class> class Model>
Backtest backtest(const Fold& fold, const Team& /*team*/) {
  const auto runners = [&]<class Real>(Real) {
    return [&fold](const Team& team) -> Runner<Real> {
      return [&fold, team](const Block<Real>& block) { return walk<Model>(fold, block, team); };
    };
  };
  return {.in_double = runners(double{}), .in_lanes = runners(Lanes{})};
}

inline bool all_finite(const State::Arrays& arrays) {
  return std::ranges::all_of(arrays, [](const auto& named) {
    return std::ranges::all_of(named.second, is_finite<double>);
  });
}

template <template <class> class Model>
Fit fit(const Games& games, const Settings<double>& settings, const State& start,
        const Team& team) {
  auto pass = Pass<Model, double>::resumed(settings, start, games);
  pass.learn(games, 0, games.size(), team);
  Fit fitted{.state = pass.state(), .passes = 1};
  if (!all_finite(fitted.state.by_competitor) || !all_finite(fitted.state.shared)) {
    fitted.stop = Stop::kDiverged;
  }
  return fitted;
}

template <template <class> class Model>
void predict(const State& state, const Settings<double>& settings, const Games& fixtures,
             Sink<double>& sink) {
  const auto pass = Pass<Model, double>::resumed(settings, state, fixtures);
  const Link<double> link(settings, sink, true);
  for (std::size_t g = 0; g < fixtures.size(); ++g) {
    link.send(g, pass.outlook(fixtures, g));
  }
}

/// Two ratings for each game, a's and then b's, as they stood once its time was over.
template <template <class> class Model>
State::Arrays history(const Games& games, const Settings<double>& settings, const Team& team) {
  Pass<Model, double> pass(settings, Shape::of(games));
  State::Arrays table;
  for (std::size_t first = 0, last = 1; first < games.size(); first = last++) {
    while (last < games.size() && !games.time.empty() && games.time[last] == games.time[first]) {
      ++last;
    }
    pass.learn(games, first, last, team);
    for (std::size_t g = first; g < last; ++g) {
      pass.rate(games.side_a(g), pass.now(), table);
      pass.rate(games.side_b(g), pass.now(), table);
    }
  }
  return table;
}

/// Everyone's rating at the time that the extra setting `at` gives; or the history, if it is NaN.
template <template <class> class Model>
State::Arrays details(const Games& games, const Settings<double>& settings, const State& state,
                      const Team& team) {
  const double at = settings["at"];
  return is_nan(at) ? history<Model>(games, settings, team)
                    : Pass<Model, double>::resumed(settings, state, games).ratings(at);
}

/// Elo's scale, on which 400 points are odds of ten to one.
inline constexpr double kLogOddsPerEloPoint = std::numbers::ln10 / 400;

/// The share of a rating that is left after some new seasons, if each takes `regression` of it.
template <class Real>
Real left_after_seasons(Real regression, double seasons) {
  Real left = splat<Real>(1);
  for (auto season = static_cast<int>(seasons); season > 0; --season) {
    left *= 1 - regression;
  }
  return left;
}

}  // namespace online

template <template <class> class Model>
Kernel online_kernel() {
  return {.fit = online::fit<Model>,
          .predict = online::predict<Model>,
          .backtest = online::backtest<Model>,
          .details = online::details<Model>};
}

}  // namespace formbook::FORMBOOK_ISA
