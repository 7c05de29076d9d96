// Whole-History Rating (Coulom, 2008): Bradley-Terry with a rating for each competitor and time.
//
// A rating takes a random walk, r(t2) - r(t1) ~ N(0, drift (t2 - t1)), and the ridge holds only the
// first. The inverse of each career's own tridiagonal part of the Hessian gives the uncertainty.
#include "models/batch.hpp"
#include "models/linear.hpp"
#include "models/whole_history_problem.hpp"

namespace formbook::FORMBOOK_ISA {
namespace {

/// A competitor as of the last training game.
template <class Real>
struct Belief {
  Real mean, variance;
};

/// belief_of(code) describes a side. Uncertainty, which grows with time, pulls towards one half.
template <class Real, class BeliefOf>
void forecast_beliefs(const Tests<Real>& tests, const Link<Real>& link, Real drift, double now,
                      const BeliefOf& belief_of) {
  const Games& games = *tests.games;
  forecast_edges(tests, link.draw, [&](std::size_t g) {
    const Belief<Real> a = belief_of(games.side_a(g));
    const Belief<Real> b = belief_of(games.side_b(g));
    const double wait = games.time.empty() ? 0 : max(games.time[g] - now, 0.0);
    const Real variance = a.variance + b.variance + drift * splat<Real>(2 * wait);
    const Real log_odds =
        link.slope * (a.mean - b.mean) + link.home * splat<Real>(games.home_of(g));
    const Real caution =
        sqrt(1 + splat<Real>(std::numbers::pi / 8) * link.slope * link.slope * variance);
    return Edge<Real>{.log_odds = log_odds / caution, .margin = a.mean - b.mean};
  });
}

template <class Real>
class WholeHistory {
 public:
  using Layout = Careers;

  WholeHistory(const Careers& careers, const Team& team)
      : x(careers.moments.size() + 1, team),
        careers_(&careers),
        team_(team),
        newton_(careers, team) {}

  Column<Real> x;
  Real drift{};

  Outcome<Real> fit(const Settings<Real>& settings) {
    constexpr double kDriftInGame = 0.003;  // About what Elo with k = 20 assumes.
    drift = settings.value_or("drift", splat<Real>(kDriftInGame * careers_->pace));
    const Real ridge = settings["ridge"];
    prior_variance_ = 1 / ridge;
    CareerProblem<Real>& problem = newton_.problem();
    // Such lanes are left to be redone in double.
    const Mask<Real> too_stiff =
        problem.set_springs(drift, ridge) > splat<Real>(Scalar<Real> ? 1e300 : 1e5);
    if (all(too_stiff)) {
      return {};
    }
    const Objective<Real> objective{.ridge = ridge,
                                    .coefficient_ridge = weak_prior(ridge),
                                    .home_is_fixed = !is_nan(settings["home_advantage"])};
    x[moments()] = settings.value_or("home_advantage", x[moments()]);
    const std::size_t pairs = careers_->meetings.size() + moments();
    Outcome<Real> outcome = newton_.minimise(objective, x, tolerance(settings, pairs));
    problem.linearise(objective, x);
    careers_->moments.for_blocks(team_, [&](std::size_t ground, std::size_t end) {
      problem.hessian.chains.invert(ground, end);
    });
    outcome.converged = outcome.converged && !too_stiff;
    return outcome;
  }

  Link<Real> link(const Settings<Real>& settings, bool needs_draws) {
    const Real home = x[moments()];
    Link<Real> found{.slope = settings["scale"], .home = home, .home_advantage = home};
    if (needs_draws) {
      const bool fits_draws = any(is_nan(settings["draw"])) && careers_->drawn > 0;
      found.draw = settings.value_or("draw", fits_draws ? fit_draws(found) : Real{});
    }
    return found;
  }

  /// Given the opponents' ratings.
  [[nodiscard]] Real variance(Moment moment) const {
    return newton_.problem().hessian.chains.own[moment];
  }

  [[nodiscard]] Belief<Real> belief(std::size_t code) const {
    if (code >= careers_->careers.size() || careers_->careers[code].last_tick == 0) {
      return {.mean = Real{}, .variance = prior_variance_};
    }
    const Moment last = careers_->careers[code].latest;
    const double idle = careers_->now() - careers_->time_of(last);
    return {.mean = x[last], .variance = variance(last) + drift * splat<Real>(idle)};
  }

  void forecast(const Settings<Real>& settings, bool needs_draws, const Tests<Real>& tests) {
    forecast_beliefs(tests, link(settings, needs_draws), drift, careers_->now(),
                     [this](std::size_t code) { return belief(code); });
  }

  /// More games only add moments, and each new one starts where the one before it stood.
  void start_from(const WholeHistory& earlier) {
    const Links& before = earlier.careers_->moments;
    const Links& after = careers_->moments;
    for (std::size_t block = 0; block < after.blocks(); ++block) {
      const std::size_t kept = before.starts[block + 1] - before.starts[block];
      std::copy_n(&earlier.x[before.starts[block]], kept, &x[after.starts[block]]);
      for (std::size_t i = after.starts[block] + kept; i < after.starts[block + 1]; ++i) {
        x[i] = x[after.previous[i]];
      }
    }
    x[moments()] = earlier.x[earlier.moments()];
  }

 private:
  [[nodiscard]] std::size_t moments() const { return careers_->moments.size(); }

  Real fit_draws(const Link<Real>& link) {
    Column<Real>& log_odds = newton_.problem().hessian.curvature;  // The fit is done with it.
    team_.for_items(log_odds.size(), [&](std::size_t m) {
      const auto [a, b, side] = careers_->meetings[m];
      log_odds[m] = link.slope * (x[a] - x[b]) + link.home * splat<Real>(side);
    });
    const auto weight_of = [&weight = careers_->weight](std::size_t k) {
      return pack_of<Real>(weight.size(), k, [&](std::size_t m) { return splat<Real>(weight[m]); });
    };
    return matching_nu(splat<Real>(careers_->drawn), weight_of, log_odds, team_);
  }

  const Careers* careers_;
  Team team_;
  Newton<Real, LogisticLoss, CareerProblem<Real>, Careers> newton_;
  Real prior_variance_{};
};

Fit fit(const Games& games, const Settings<double>& settings, const State& /*start*/,
        const Team& team) {
  const Careers careers(games, team);
  WholeHistory<double> model(careers, team);
  Fit fitted = fit_of(model.fit(settings), Schedule(games, team));
  fitted.state.by_competitor["skill"] =
      tabulate(games.competitors, [&](std::size_t code) { return model.belief(code).mean; });
  fitted.state.by_competitor["deviation"] = tabulate(
      games.competitors, [&](std::size_t code) { return std::sqrt(model.belief(code).variance); });
  fitted.state.shared = to_arrays(model.link(settings, true));
  fitted.state.shared["drift"] = {model.drift};
  fitted.state.shared["now"] = {careers.now()};
  return fitted;
}

void predict(const State& state, const Settings<double>& settings, const Games& fixtures,
             Sink<double>& sink, const Team& team) {
  const auto belief_of = [&skill = state.by_competitor.at("skill"),
                          &deviation = state.by_competitor.at("deviation"),
                          prior = 1 / std::sqrt(settings["ridge"])](std::size_t code) {
    const double spread = entry_of(deviation, code, prior);
    return Belief<double>{.mean = entry_of(skill, code), .variance = spread * spread};
  };
  forecast_beliefs(Tests<double>::all(fixtures, sink, team), link_from(state.shared, 0),
                   state.shared.at("drift").at(0), state.shared.at("now").at(0), belief_of);
}

/// Every moment's "competitor", "time", "skill" and "deviation", in time order.
State::Arrays curves(const Games& games, const Settings<double>& settings, const State& /*state*/,
                     const Team& team) {
  const Careers careers(games, team);
  WholeHistory<double> model(careers, team);
  model.fit(settings);
  const std::vector<Careers::Visit> visits = careers.visits();
  const auto by_visit = [&](const auto& value_of) {
    return tabulate(visits.size(), [&](std::size_t i) { return value_of(visits[i].moment); });
  };
  State::Arrays found;
  found["competitor"] =
      tabulate(visits.size(), [&](std::size_t i) { return visits[i].competitor; });
  found["time"] = by_visit([&](Moment moment) { return careers.time_of(moment); });
  found["skill"] = by_visit([&](Moment moment) { return model.x[moment]; });
  found["deviation"] = by_visit([&](Moment moment) { return std::sqrt(model.variance(moment)); });
  return found;
}

}  // namespace

Kernel whole_history() {
  return {.fit = fit,
          .predict = predict,
          .backtest = refits::backtest<WholeHistory>,
          .details = curves};
}

}  // namespace formbook::FORMBOOK_ISA
