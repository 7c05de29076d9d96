// Makes a `Kernel` from an online model. The top of `online_pass.hpp` lists what that provides.
#pragma once

#include "core/packs.hpp"
#include "models/kernel.hpp"
#include "models/online_history.hpp"

namespace formbook::FORMBOOK_ISA {
namespace online {

template <class Real>
class Link {
 public:
  Link(const Settings<Real>& settings, Sink<Real>& sink, bool needs_draws)
      : scale_(spread<V>(settings["scale"])),
        draw_(spread<V>(needs_draws ? settings["draw"] : Real{})),
        sink_(&sink) {}

  /// For the games from `first` on.
  [[gnu::flatten]] void send(std::size_t first, std::span<const Outlook<Real>> outlooks) const {
    for_packs<Real>(outlooks.size(), [&](Packed<Real> games) {
      const V log_odds = games.gather([&](std::size_t i) { return outlooks[i].log_odds; });
      const V nu = games.gather([&](std::size_t i) { return outlooks[i].nu; });
      const Forecast<V> split = split_score(scale_ * log_odds, is_nan(draw_) ? nu : draw_);
      games.for_each([&](std::size_t i, const auto& own) {
        sink_->add(first + i, {.win = own(split.win),
                               .draw = own(split.draw),
                               .loss = own(split.loss),
                               .margin = outlooks[i].margin});
      });
    });
  }

 private:
  using V = Pack<Real>;

  V scale_, draw_;
  Sink<Real>* sink_;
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
  std::array<Outlook<Real>, kGamesInRun> room{};
  for (std::size_t first = 0, learned = 0; first < fold.test.size(); first += kGamesInRun) {
    const auto outlooks = std::span(room).first(std::min(kGamesInRun, fold.test.size() - first));
    for (std::size_t from = 0, to = 1; from < outlooks.size(); from = to++) {
      const std::size_t known = fold.known_at(first + from);
      while (to < outlooks.size() && fold.known_at(first + to) == known) {
        ++to;
      }
      pass.learn(fold.history, std::exchange(learned, known), known, team);
      pass.outlook(fold.test, first + from, outlooks.subspan(from, to - from));
    }
    for (const Outlook<Real>& outlook : outlooks) {
      finite = finite && is_finite(outlook.log_odds + outlook.nu + outlook.margin);
    }
    for (const Link<Real>& link : links) {
      link.send(first, outlooks);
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
  Fit fitted{.state = {.by_competitor = ratings_at(pass, pass.now()),
                       .shared = {{"contexts", {static_cast<double>(pass.shape().contexts)}}}},
             .passes = 1};
  pass.keep(Archive::writing(fitted.state));
  if (!all_finite(fitted.state.by_competitor) || !all_finite(fitted.state.shared)) {
    fitted.stop = Stop::kDiverged;
  }
  return fitted;
}

template <template <class> class Model>
void predict(const State& state, const Settings<double>& settings, const Games& fixtures,
             Sink<double>& sink, const Team& team) {
  const auto pass = Pass<Model, double>::resumed(settings, state, fixtures);
  const Link<double> link(settings, sink, true);
  const bool repeats = fixtures.size() > fixtures.competitors && pass.are_alike(fixtures);
  const auto standings = repeats ? pass.standings(fixtures) : decltype(pass.standings(fixtures))(0);
  team.for_runs(fixtures.size(), kGamesInRun, [&](std::size_t first, std::size_t size) {
    std::array<Outlook<double>, kGamesInRun> room{};
    const auto outlooks = std::span(room).first(size);
    if (standings.empty()) {
      pass.outlook(fixtures, first, outlooks);
    } else {
      pass.outlook(fixtures, first, outlooks, standings);
    }
    link.send(first, outlooks);
  });
}

/// Everyone's rating at the time that the extra setting `at` gives. If that is NaN, the ratings by
/// game; or by span, if the state has nothing but their "ends".
template <template <class> class Model>
State::Arrays details(const Games& games, const Settings<double>& settings, const State& state,
                      const Team& team) {
  if (const double at = settings["at"]; !is_nan(at)) {
    return ratings_at(Pass<Model, double>::resumed(settings, state, games), at);
  }
  const auto ends = state.shared.find("ends");
  return ends == state.shared.end() ? ratings_by_game<Model>(games, settings, team)
                                    : ratings_by_span<Model>(games, settings, ends->second, team);
}

/// For a model whose standings are ratings. log_odds(a, b, home) works on packs.
template <class Real, class LogOdds>
void outlook_from_ratings(const Fixtures<Rating<Real>>& games, Real nu, Outlook<Real>* out,
                          const LogOdds& log_odds) {
  using Ratings = Rating<Pack<Real>>;
  for_packs<Real>(games.size, [&](Packed<Real> pack) {
    const Ratings a{.skill = pack.gather([&](std::size_t i) { return games.a(i).skill; }),
                    .variance = pack.gather([&](std::size_t i) { return games.a(i).variance; })};
    const Ratings b{.skill = pack.gather([&](std::size_t i) { return games.b(i).skill; }),
                    .variance = pack.gather([&](std::size_t i) { return games.b(i).variance; })};
    const Pack<Real> found =
        log_odds(a, b, pack.gather([&](std::size_t i) { return splat<Real>(games.home(i)); }));
    pack.for_each([&](std::size_t i, const auto& own) {
      out[i] = {.log_odds = own(found), .nu = nu, .margin = Real{}};
    });
  });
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
