// Whole-History Rating (Coulom, 2008): Bradley-Terry with a rating for each competitor and time.
//
// A rating takes a random walk, r(t2) - r(t1) ~ N(0, drift (t2 - t1)), which is a spring between
// successive moments. The ridge holds only the first. Each career's own tridiagonal part of the
// Hessian preconditions the solver, and its inverse gives the uncertainty.
#include "core/careers.hpp"
#include "models/batch.hpp"
#include "models/linear.hpp"

namespace formbook::FORMBOOK_ISA {
namespace {

/// A competitor as of the last training game.
template <class Real>
struct Belief {
  Real mean, variance;
};

/// belief_of(code) describes a side. Uncertainty, which grows with time, pulls towards one half.
template <class Real, class BeliefOf>
auto forecaster_of(const Link<Real>& link, Real drift, double now, const BeliefOf& belief_of) {
  return [=](const Games& games, std::size_t g) {
    const Belief<Real> a = belief_of(games.side_a(g));
    const Belief<Real> b = belief_of(games.side_b(g));
    const double wait = games.time.empty() ? 0 : max(games.time[g] - now, 0.0);
    const Real variance = a.variance + b.variance + drift * splat<Real>(2 * wait);
    const Real log_odds =
        link.slope * (a.mean - b.mean) + link.home * splat<Real>(games.home_of(g));
    const Real caution =
        sqrt(1 + splat<Real>(std::numbers::pi / 8) * link.slope * link.slope * variance);
    return split_score(log_odds / caution, link.draw, a.mean - b.mean);
  };
}

template <class Real>
class WholeHistory {
 public:
  using Layout = Careers;

  WholeHistory(const Careers& careers, const Team& team)
      : x(careers.schedule().graph.unknowns(), team),
        variance(x.size(), team),
        careers_(&careers),
        training_(careers.schedule(), team),
        linear_(training_),
        springs_(training_.graph().pairs(), team),
        is_first_(x.size(), team) {
    linear_.newton.use_forest(careers.chains);
    for (std::size_t moment = 0; moment < careers.moments.size(); ++moment) {
      is_first_[training_.graph().node_of[moment]] =
          splat<Real>(careers.moments[moment].previous == Careers::kNone ? 1 : 0);
    }
  }

  Column<Real> x;
  Column<Real> variance;  ///< By node, given the opponents' ratings.
  Real drift{};

  Outcome<Real> fit(const Settings<Real>& settings) {
    constexpr double kDriftInGame = 0.003;  // About what Elo with k = 20 assumes.
    constexpr double kLeastStep = 1e-9;     // A stiffer spring would swamp the games beside it.
    drift = settings.value_or("drift", splat<Real>(kDriftInGame * careers_->pace));
    prior_variance_ = 1 / settings["ridge"];
    const auto spring_of = [&, games = careers_->games.size()](std::size_t fixture) {
      return fixture < games
                 ? Real{}
                 : 1 / max(drift * splat<Real>(careers_->gap(fixture)), splat<Real>(kLeastStep));
    };
    sum_by_pair(training_.games(), training_.graph(), training_.team, spring_of, springs_);
    training_.gather_results(settings);
    if (!Scalar<Real> && all(too_stiff())) {
      return {};
    }
    Objective<Real> objective{.spring = &springs_, .ridge_share = &is_first_};
    Outcome<Real> outcome = linear_.fit(settings, objective, splat<Real>(1), x);
    objective.spring = nullptr;
    find_variances(linear_.newton.curvature(objective, x));
    outcome.converged = outcome.converged && !too_stiff();
    return outcome;
  }

  Link<Real> link(const Settings<Real>& settings, bool needs_draws) {
    Link<Real> found = linear_.link(settings, x, settings["scale"], splat<Real>(1));
    if (needs_draws) {
      training_.add_draws(settings, x, found);
    }
    return found;
  }

  [[nodiscard]] Belief<Real> belief(std::size_t code) const {
    if (code >= careers_->latest.size() || careers_->latest[code] == Careers::kNone) {
      return {.mean = Real{}, .variance = prior_variance_};
    }
    const std::int32_t last = careers_->latest[code];
    const double idle = careers_->now() - careers_->moments[static_cast<std::size_t>(last)].time;
    return {.mean = x[careers_->node(last)],
            .variance = variance[careers_->node(last)] + drift * splat<Real>(idle)};
  }

  auto forecaster(const Settings<Real>& settings, bool needs_draws) {
    return forecaster_of(link(settings, needs_draws), drift, careers_->now(),
                         [this](std::size_t code) { return belief(code); });
  }

  /// More games only add moments, and each new one starts where the one before it stood.
  void start_from(const WholeHistory& earlier) {
    carry_over(earlier.training_.graph(), earlier.x, training_.graph(), x);
    for (std::size_t moment = earlier.careers_->moments.size(); moment < careers_->moments.size();
         ++moment) {
      if (const std::int32_t previous = careers_->moments[moment].previous;
          previous != Careers::kNone) {
        x[training_.graph().node_of[moment]] = x[careers_->node(previous)];
      }
    }
  }

 private:
  /// The diagonal of each career's inverse Hessian. A pass each way gathers what the earlier and
  /// the later games say of a moment. Unlike elimination, it subtracts nothing, and so keeps its
  /// digits.
  void find_variances(const Column<Real>& own) {
    const std::vector<Careers::Moment>& moments = careers_->moments;
    const std::vector<Node>& node = training_.graph().node_of;
    const auto across_link = [&](Real information, std::size_t later) {
      const double gap =
          moments[later].time - moments[static_cast<std::size_t>(moments[later].previous)].time;
      return information / (1 + information * drift * splat<Real>(gap));
    };
    Column<Real>& so_far = variance;
    for (std::size_t i = 0; i < moments.size(); ++i) {
      const bool is_first = moments[i].previous == Careers::kNone;
      so_far[node[i]] =
          own[node[i]] +
          (is_first ? Real{} : across_link(so_far[careers_->node(moments[i].previous)], i));
    }
    std::vector<Real> from_later(careers_->latest.size());  // By competitor.
    for (std::size_t i = moments.size(); i-- > 0;) {
      Real& later = from_later[static_cast<std::size_t>(moments[i].competitor)];
      variance[node[i]] = 1 / (so_far[node[i]] + later);
      later = moments[i].previous == Careers::kNone ? Real{} : across_link(later + own[node[i]], i);
    }
  }

  /// For single precision. Those lanes are left to be redone in double.
  [[nodiscard]] Mask<Real> too_stiff() const {
    return largest_magnitude(training_.team, springs_) > splat<Real>(Scalar<Real> ? 1e300 : 1e5);
  }

  const Careers* careers_;
  Training<Real> training_;
  LinearModel<Real, LogisticLoss> linear_;
  Column<Real> springs_;
  Column<Real> is_first_;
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
             Sink<double>& sink) {
  const auto belief_of = [&skill = state.by_competitor.at("skill"),
                          &deviation = state.by_competitor.at("deviation"),
                          prior = 1 / std::sqrt(settings["ridge"])](std::size_t code) {
    const double spread = entry_of(deviation, code, prior);
    return Belief<double>{.mean = entry_of(skill, code), .variance = spread * spread};
  };
  const auto forecast = forecaster_of(link_from(state.shared, 0), state.shared.at("drift").at(0),
                                      state.shared.at("now").at(0), belief_of);
  for (std::size_t g = 0; g < fixtures.size(); ++g) {
    sink.add(g, forecast(fixtures, g));
  }
}

/// Every moment's "competitor", "time", "skill" and "deviation".
State::Arrays curves(const Games& games, const Settings<double>& settings, const State& /*state*/,
                     const Team& team) {
  const Careers careers(games, team);
  WholeHistory<double> model(careers, team);
  model.fit(settings);
  const auto by_moment = [&](const auto& value_of) {
    return tabulate(careers.moments.size(), value_of);
  };
  const std::vector<Node>& node = careers.schedule().graph.node_of;
  return {
      {"competitor", by_moment([&](std::size_t i) { return careers.moments[i].competitor; })},
      {"time", by_moment([&](std::size_t i) { return careers.moments[i].time; })},
      {"skill", by_moment([&](std::size_t i) { return model.x[node[i]]; })},
      {"deviation", by_moment([&](std::size_t i) { return std::sqrt(model.variance[node[i]]); })}};
}

}  // namespace

Kernel whole_history() {
  return {.fit = fit,
          .predict = predict,
          .backtest = refits::backtest<WholeHistory>,
          .details = curves};
}

}  // namespace formbook::FORMBOOK_ISA
