// Goals as Poisson counts (Maher, 1982), with Dixon and Coles's (1997) correction for low scores.
//
//     a's rate = exp(level + attack_a - defence_b + gamma [a is at home])
#include "models/batch.hpp"
#include "models/linear.hpp"
#include "models/poisson_problem.hpp"

namespace formbook::FORMBOOK_ISA {
namespace {

constexpr double kHighestRate = 300;  // exp(2 rate) must be a double.

template <class Real>
struct Pitch {
  Real level, home, rho, scale;
};

/// The logarithm of a's rate (side 0) or of b's (side 1). strength_of(2 code) is an attack, and
/// strength_of(2 code + 1) a defence.
template <class Real, class StrengthOf>
Real log_rate(const Pitch<Real>& pitch, const StrengthOf& strength_of, const Games& games,
              std::size_t g, std::size_t side) {
  const std::array codes{games.side_a(g), games.side_b(g)};
  const Real edge = strength_of(2 * codes[side]) - strength_of((2 * codes[1 - side]) + 1);
  const bool at_home = games.home_of(g) == (side == 0 ? 1 : -1);
  return pitch.level + pitch.scale * edge + pitch.home * splat<Real>(static_cast<double>(at_home));
}

template <class V>
V rate_of(V log_rate) {
  return clamp(exp(log_rate), 1e-12, kHighestRate);
}

/// The nearest rho that leaves every low score some chance.
template <class Real>
Real possible_rho(Real rho, Real rate_a, Real rate_b) {
  constexpr Element<Real> kNearlyAll = 0.875;
  return max(min(rho, kNearlyAll / (rate_a * rate_b)), -kNearlyAll / max(rate_a, rate_b));
}

/// Adds up the scorelines. The common factor exp(-rate_a - rate_b) is left to the last division.
template <class V>
Forecast<V> outcome_chances(V rate_a, V rate_b, V rho) {
  const V highest = max(rate_a, rate_b);
  const V enough = highest + 7 * sqrt(highest) + 7;
  Wide<V> exactly_a = widen(splat<V>(1));
  Wide<V> exactly_b = exactly_a;
  Wide<V> fewer_a{};
  Wide<V> fewer_b{};
  Wide<V> win = widen(possible_rho(rho, rate_a, rate_b) * (rate_a * rate_b));
  Wide<V> loss = win;
  Wide<V> draw = -2 * win;
  for (int goals = 1; any(splat<V>(goals) <= enough); ++goals) {
    win += exactly_a * fewer_b;
    loss += exactly_b * fewer_a;
    draw += exactly_a * exactly_b;
    fewer_a += exactly_a;
    fewer_b += exactly_b;
    // A lane that has enough terms takes no more, so its bits do not depend on its neighbours.
    const Mask<V> goes_on = splat<V>(goals + 1) <= enough;
    exactly_a *= widen(goes_on ? rate_a : V{}) * (1.0 / goals);
    exactly_b *= widen(goes_on ? rate_b : V{}) * (1.0 / goals);
  }
  const Wide<V> share = 1 / (win + loss + draw);
  return {.win = narrow(win * share),
          .draw = narrow(draw * share),
          .loss = narrow(loss * share),
          .margin = rate_a - rate_b};
}

template <class Real, class StrengthOf>
void forecast_goals(const Tests<Real>& tests, const Pitch<Real>& pitch,
                    const StrengthOf& strength_of) {
  tests.forecast(
      [&](std::size_t g) {
        return std::array{log_rate(pitch, strength_of, *tests.games, g, 0),
                          log_rate(pitch, strength_of, *tests.games, g, 1)};
      },
      [&](Pack<Real> a, Pack<Real> b) {
        return outcome_chances(rate_of(a), rate_of(b), packed(pitch.rho));
      });
}

template <class Real>
class Poisson {
 public:
  using Layout = Attacks;

  Poisson(const Attacks& attacks, const Team& team)
      : x(attacks.ratings() + 2, team), attacks_(&attacks), team_(team), newton_(attacks, team) {}

  Column<Real> x;  ///< As `GoalHessian` lays it out.

  Outcome<Real> fit(const Settings<Real>& settings) {
    const Objective<Real> objective{.ridge = settings["ridge"],
                                    .coefficient_ridge = weak_prior(settings["ridge"]),
                                    .home_is_fixed = !is_nan(settings["home_advantage"])};
    // Without a ridge the home term may trade off against ratings. The start must not choose how.
    const Mask<Real> warm = objective.ridge > 0 && largest_magnitude(team_, x) > 0;
    const Recency<Real> recency(attacks_->schedule, settings, team_);
    GoalProblem<Real>& problem = newton_.problem();
    problem.low_scores.rho = warm ? x[home() + 1] : Real{};
    const auto [weight, mean_score] = problem.gather(recency, settings["rho"]);
    const Real level = log(max(mean_score, splat<Real>(0.01)));
    // With few games each, ratings hang on the ridge, and single precision may not feel it beside
    // the goals. Such lanes are left to be redone in double.
    const Mask<Real> is_delicate =
        weight < splat<Real>(Scalar<Real> ? 0 : 2 * static_cast<double>(home())) &&
        mean_score > 5 * objective.ridge;
    if (all(is_delicate)) {
      find_means();
      return {};
    }
    for (std::size_t i = 0; i < home(); ++i) {
      x[i] = warm ? x[i] : level / splat<Real>(i % 2 == 0 ? 2 : -2);
    }
    x[home()] = settings.value_or("home_advantage", warm ? x[home()] : Real{});
    // An error in a rate moves a forecast further when scores are high.
    const Real sharpness = Scalar<Real> ? splat<Real>(1) : sqrt(max(mean_score, splat<Real>(1)));
    Outcome<Real> outcome = solve(objective, tolerance(settings, 2 * games().size()) / sharpness);
    x[home() + 1] = problem.low_scores.rho;
    outcome.converged = outcome.converged && !is_delicate;
    find_means();
    return outcome;
  }

  [[nodiscard]] Pitch<Real> pitch(Real scale) const {
    return {
        .level = means_[0] - means_[1], .home = x[home()], .rho = x[home() + 1], .scale = scale};
  }

  /// They are measured from their means, so that a stranger is average.
  [[nodiscard]] auto strengths() const {
    return [this, &graph = attacks_->graph()](std::size_t code) {
      const std::size_t node =
          code / 2 < graph.node_of.size() ? graph.node_of[code / 2] : graph.nodes;
      return node < graph.nodes ? x[(2 * node) + (code % 2)] - means_[code % 2] : Real{};
    };
  }

  void forecast(const Settings<Real>& settings, bool /*needs_draws*/, const Tests<Real>& tests) {
    forecast_goals(tests, pitch(settings["scale"]), strengths());
  }

  void start_from(const Poisson& earlier) {
    const Graph& graph = attacks_->graph();
    const auto strength_of = earlier.strengths();
    for (std::size_t code = 0; code < 2 * graph.node_of.size(); ++code) {
      if (const std::size_t node = graph.node_of[code / 2]; node < graph.nodes) {
        x[(2 * node) + (code % 2)] = strength_of(code) + earlier.means_[code % 2];
      }
    }
    std::copy_n(&earlier.x[earlier.home()], 2, &x[home()]);
  }

 private:
  [[nodiscard]] const Games& games() const { return attacks_->schedule.games; }
  [[nodiscard]] std::size_t home() const { return attacks_->ratings(); }

  /// `Newton` trusts its matrix, which leaves out rho. So it is run until a run moves nothing.
  Outcome<Real> solve(const Objective<Real>& objective, Real precision) {
    constexpr int kMostRuns = Scalar<Real> ? 200 : 10;
    const LowScores<Real>& low_scores = newton_.problem().low_scores;
    Outcome<Real> outcome = newton_.minimise(objective, x, precision);
    Column<Real> moved(low_scores.matter() ? x.size() : 0, team_);
    for (int run = 1; low_scores.matter() && any(outcome.converged); ++run) {
      team_.for_items(x.packs(), [&](std::size_t k) { moved.pack(k) = x.pack(k); });
      const Outcome<Real> next = newton_.minimise(objective, x, precision);
      team_.for_items(x.packs(), [&](std::size_t k) { moved.pack(k) -= x.pack(k); });
      const Mask<Real> settled =
          max(largest_magnitude(team_, moved), abs(low_scores.last_step)) <= precision;
      outcome = {.converged = next.converged,
                 .diverged = next.diverged,
                 .error = next.error,
                 .steps = outcome.steps + next.steps,
                 .passes = outcome.passes + next.passes};
      if (all(settled || !outcome.converged) || run == kMostRuns) {
        outcome.converged = outcome.converged && settled;
        break;
      }
    }
    return outcome;
  }

  void find_means() {
    std::array<Wide<Real>, 2> sums{};
    for (std::size_t i = 0; i < home(); i += 2) {
      sums = {sums[0] + widen(x[i]), sums[1] + widen(x[i + 1])};
    }
    const auto nodes = static_cast<double>(attacks_->graph().nodes);
    means_ = {narrow(sums[0] / nodes), narrow(sums[1] / nodes)};
  }

  const Attacks* attacks_;
  Team team_;
  Newton<Real, PoissonLoss, GoalProblem<Real>, Attacks> newton_;
  std::array<Real, 2> means_{};  ///< Of the attacks and of the defences.
};

Fit fit(const Games& games, const Settings<double>& settings, const State& /*start*/,
        const Team& team) {
  const Attacks attacks(games, team);
  Poisson<double> model(attacks, team);
  Fit fitted = fit_of(model.fit(settings), attacks.schedule);
  const auto strength_of = model.strengths();
  State::Arrays& learned = fitted.state.by_competitor;
  learned["attack"] =
      tabulate(games.competitors, [&](std::size_t code) { return strength_of(2 * code); });
  learned["defence"] =
      tabulate(games.competitors, [&](std::size_t code) { return strength_of((2 * code) + 1); });
  learned["skill"] = tabulate(games.competitors, [&](std::size_t code) {
    return learned["attack"][code] + learned["defence"][code];
  });
  const Pitch<double> pitch = model.pitch(1);
  fitted.state.shared = {
      {"level", {pitch.level}}, {"home_advantage", {pitch.home}}, {"rho", {pitch.rho}}};
  return fitted;
}

Pitch<double> pitch_of(const State& state, const Settings<double>& settings) {
  const auto number = [&](const char* name) { return state.shared.at(name).at(0); };
  return {.level = number("level"),
          .home = number("home_advantage"),
          .rho = number("rho"),
          .scale = settings["scale"]};
}

auto strengths_of(const State& state) {
  return [&attack = state.by_competitor.at("attack"), &defence = state.by_competitor.at("defence")](
             std::size_t code) { return entry_of(code % 2 == 0 ? attack : defence, code / 2); };
}

void predict(const State& state, const Settings<double>& settings, const Games& fixtures,
             Sink<double>& sink, const Team& team) {
  forecast_goals(Tests<double>::all(fixtures, sink, team), pitch_of(state, settings),
                 strengths_of(state));
}

/// Each game's "rate_a", "rate_b" and "rho".
State::Arrays scoring(const Games& fixtures, const Settings<double>& settings, const State& state) {
  const Pitch<double> pitch = pitch_of(state, settings);
  const auto strength_of = strengths_of(state);
  State::Arrays found{{"rate_a", {}}, {"rate_b", {}}, {"rho", {}}};
  for (std::size_t g = 0; g < fixtures.size(); ++g) {
    const double rate_a = rate_of(log_rate(pitch, strength_of, fixtures, g, 0));
    const double rate_b = rate_of(log_rate(pitch, strength_of, fixtures, g, 1));
    found["rate_a"].push_back(rate_a);
    found["rate_b"].push_back(rate_b);
    found["rho"].push_back(possible_rho(pitch.rho, rate_a, rate_b));
  }
  return found;
}

/// The "fading" of each game's weight or, with the setting "scoring", that.
State::Arrays details(const Games& games, const Settings<double>& settings, const State& state,
                      const Team& team) {
  if (settings.has("scoring")) {
    return scoring(games, settings, state);
  }
  const Schedule schedule(games, team);
  const Recency<double> recency(schedule, settings, team);
  return {{"fading", tabulate(games.size(), [&](std::size_t g) { return recency.fading(g); })}};
}

}  // namespace

Kernel poisson() {
  return {
      .fit = fit, .predict = predict, .backtest = refits::backtest<Poisson>, .details = details};
}

}  // namespace formbook::FORMBOOK_ISA
