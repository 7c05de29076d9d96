// Goals as Poisson counts (Maher, 1982), with Dixon and Coles's (1997) correction for low scores.
//
//     a's rate = exp(level + attack_a - defence_b + gamma [a is at home])
//
// The correction multiplies the chance of a score up to 1-1 by 1 + rho u, where u is -rate_a rate_b
// for 0-0, rate_a for 0-1, rate_b for 1-0 and -1 for 1-1. Its gradient in a log rate acts like
// extra goals, so the joint fit is a few Poisson regressions with those goals added.
#include "core/attacks.hpp"
#include "models/batch.hpp"
#include "models/linear.hpp"

namespace formbook::FORMBOOK_ISA {
namespace {

constexpr double kHighestRate = 300;  // exp(2 rate) must be a double.

template <class Real>
struct Pitch {
  Real level, home, rho, scale;
};

/// strength_of(2 code) is an attack, and strength_of(2 code + 1) a defence.
template <class Real, class StrengthOf>
std::array<Real, 2> rates_of(const Pitch<Real>& pitch, const StrengthOf& strength_of,
                             const Games& games, std::size_t g) {
  const auto rate = [&](std::size_t scorer, std::size_t opponent, bool at_home) {
    const Real edge = strength_of(2 * scorer) - strength_of((2 * opponent) + 1);
    return clamp(exp(pitch.level + pitch.scale * edge + (at_home ? pitch.home : Real{})), 1e-12,
                 kHighestRate);
  };
  return {rate(games.side_a(g), games.side_b(g), games.home_of(g) > 0),
          rate(games.side_b(g), games.side_a(g), games.home_of(g) < 0)};
}

/// The nearest rho that leaves every low score some chance.
template <class Real>
Real possible_rho(Real rho, Real rate_a, Real rate_b) {
  constexpr Element<Real> kNearlyAll = 0.875;
  return max(min(rho, kNearlyAll / (rate_a * rate_b)), -kNearlyAll / max(rate_a, rate_b));
}

/// Adds up the scorelines. The common factor exp(-rate_a - rate_b) is left to the last division.
template <class Real>
Forecast<Real> outcome_chances(Real rate_a, Real rate_b, Real rho) {
  const Real highest = max(rate_a, rate_b);
  const Real enough = highest + 7 * sqrt(highest) + 7;
  Wide<Real> exactly_a = widen(splat<Real>(1));
  Wide<Real> exactly_b = exactly_a;
  Wide<Real> fewer_a{};
  Wide<Real> fewer_b{};
  Wide<Real> win = widen(possible_rho(rho, rate_a, rate_b) * (rate_a * rate_b));
  Wide<Real> loss = win;
  Wide<Real> draw = -2 * win;
  for (int goals = 1; any(splat<Real>(goals) <= enough); ++goals) {
    win += exactly_a * fewer_b;
    loss += exactly_b * fewer_a;
    draw += exactly_a * exactly_b;
    fewer_a += exactly_a;
    fewer_b += exactly_b;
    exactly_a *= widen(rate_a) * (1.0 / goals);
    exactly_b *= widen(rate_b) * (1.0 / goals);
  }
  const Wide<Real> share = 1 / (win + loss + draw);
  return {.win = narrow(win * share),
          .draw = narrow(draw * share),
          .loss = narrow(loss * share),
          .margin = rate_a - rate_b};
}

template <class Real, class StrengthOf>
auto forecaster_of(const Pitch<Real>& pitch, const StrengthOf& strength_of) {
  return [=](const Games& games, std::size_t g) {
    const auto [rate_a, rate_b] = rates_of(pitch, strength_of, games, g);
    return outcome_chances(rate_a, rate_b, pitch.rho);
  };
}

template <class Real>
class Poisson {
 public:
  using Layout = Attacks;

  Poisson(const Attacks& attacks, const Team& team)
      : x(attacks.schedule().graph.unknowns(), team),
        games_(&attacks.games),
        training_(attacks.schedule(), team),
        linear_(training_),
        extra_goals_(training_.games().size(), team) {
    for (std::size_t g = 0; g < games_->size(); ++g) {
      if (games_->score_a[g] <= 1 && games_->score_b[g] <= 1) {
        low_scores_.push_back(g);
      }
    }
    sensitivity_ = Column<Real>(low_scores_.size(), team);
  }

  Column<Real> x;

  Outcome<Real> fit(const Settings<Real>& settings) {
    constexpr int kMostRounds = 200;
    const Real precision = tolerance(settings, training_.graph());
    const auto gather = [&] {
      training_.gather(settings, [&, score = training_.games().margin](std::size_t fixture) {
        return splat<Real>(score[fixture]) + extra_goals_[fixture];
      });
    };
    training_.weigh(settings);
    extra_goals_.clear(training_.team);
    rho_ = Real{};
    gather();
    Objective<Real> objective;
    Outcome<Real> outcome = linear_.fit(settings, objective, splat<Real>(1), x);
    for (int round = 0; any(outcome.converged); ++round) {
      // Where the rounds swing to and fro, half steps settle them.
      const Mask<Real> settled = correct_low_scores(settings, round < 10 ? 1 : 0.5) <= precision;
      if (all(settled || !outcome.converged) || round == kMostRounds) {
        outcome.converged = outcome.converged && settled;
        break;
      }
      gather();
      const Outcome<Real> next = linear_.newton.minimise(objective, x, precision);
      outcome = {.converged = next.converged,
                 .diverged = next.diverged,
                 .error = next.error,
                 .steps = outcome.steps + next.steps,
                 .passes = outcome.passes + next.passes};
    }
    centre();
    return outcome;
  }

  [[nodiscard]] Pitch<Real> pitch(const Settings<Real>& settings, Real scale) const {
    const Link<Real> link = linear_.link(settings, x, scale, splat<Real>(1));
    return {.level = link.coefficients[0], .home = link.home, .rho = rho_, .scale = scale};
  }

  [[nodiscard]] auto strengths() const {
    return [this](std::size_t code) { return entry_of(training_.graph(), x, code); };
  }

  auto forecaster(const Settings<Real>& settings, bool /*needs_draws*/) {
    return forecaster_of(pitch(settings, settings["scale"]), strengths());
  }

  void start_from(const Poisson& earlier) {
    carry_over(earlier.training_.graph(), earlier.x, training_.graph(), x);
  }

 private:
  /// rho u, held at -1/2 so that one freak score cannot take over the fit.
  static Real correction(Real rho, Real u) { return max(rho * u, splat<Real>(-0.5)); }

  /// Refits rho and moves the extra goals towards its own. Returns how far the farthest has to go.
  Real correct_low_scores(const Settings<Real>& settings, double step) {
    const Pitch<Real> now = pitch(settings, splat<Real>(1));
    for (std::size_t i = 0; i < low_scores_.size(); ++i) {
      const std::size_t g = low_scores_[i];
      const auto [rate_a, rate_b] = rates_of(now, strengths(), *games_, g);
      sensitivity_[i] = (games_->score_a[g] == 0 ? -rate_a : splat<Real>(1)) *
                        (games_->score_b[g] == 0 ? rate_b : splat<Real>(-1));
    }
    rho_ = settings.value_or("rho", any(is_nan(settings["rho"])) ? fit_rho(settings) : Real{});
    Real farthest{};
    for (std::size_t i = 0; i < low_scores_.size(); ++i) {
      const Real term = correction(rho_, sensitivity_[i]);
      for (const std::size_t fixture : {2 * low_scores_[i], (2 * low_scores_[i]) + 1}) {
        if (training_.games().margin[fixture] == 0) {
          const Real gap = term / (1 + term) - extra_goals_[fixture];
          extra_goals_[fixture] += splat<Real>(step) * gap;
          farthest = max(farthest, abs(gap));
        }
      }
    }
    return farthest;
  }

  /// Its prior, unless the ridge is 0, has a standard deviation of one half.
  Real fit_rho(const Settings<Real>& settings) const {
    const Real prior = settings["ridge"] > 0 ? splat<Real>(4) : Real{};
    const auto newton_step = [&](Real rho) {
      Real slope = -prior * rho;
      Real curvature = prior;
      for (std::size_t i = 0; i < low_scores_.size(); ++i) {
        const Real weight = training_.recency(2 * low_scores_[i]);
        const Real score = sensitivity_[i] / (1 + correction(rho, sensitivity_[i]));
        slope += weight * score;
        curvature += weight * score * score;
      }
      return clamp(rho + ratio(slope, curvature), -0.5, 0.5);
    };
    return find_root(rho_, 0.01, newton_step);
  }

  /// Moves the mean attack and the mean defence into the level, so that a stranger is average.
  void centre() {
    const Graph& graph = training_.graph();
    for (const std::size_t role : {0U, 1U}) {
      Real sum{};
      for (std::size_t code = role; code < graph.node_of.size(); code += 2) {
        sum += entry_of(graph, x, code);
      }
      const Real mean = sum / splat<Real>(static_cast<double>(graph.nodes) / 2);
      for (std::size_t code = role; code < graph.node_of.size(); code += 2) {
        if (graph.node_of[code] < graph.nodes) {
          x[graph.node_of[code]] -= mean;
        }
      }
      x[graph.unknown_of_covariate(0)] += role == 0 ? mean : -mean;
    }
  }

  const Games* games_;
  Training<Real> training_;
  LinearModel<Real, PoissonLoss> linear_;
  std::vector<std::size_t> low_scores_;  ///< The games that ended up to 1-1.
  Column<Real> sensitivity_;             ///< The u of each.
  Column<Real> extra_goals_;             ///< By fixture.
  Real rho_{};
};

Fit fit(const Games& games, const Settings<double>& settings, const State& /*start*/,
        const Team& team) {
  const Attacks attacks(games, team);
  Poisson<double> model(attacks, team);
  Fit fitted = fit_of(model.fit(settings), Schedule(games, team));
  const auto strength_of = model.strengths();
  State::Arrays& learned = fitted.state.by_competitor;
  learned["attack"] =
      tabulate(games.competitors, [&](std::size_t code) { return strength_of(2 * code); });
  learned["defence"] =
      tabulate(games.competitors, [&](std::size_t code) { return strength_of((2 * code) + 1); });
  learned["skill"] = tabulate(games.competitors, [&](std::size_t code) {
    return learned["attack"][code] + learned["defence"][code];
  });
  const Pitch<double> pitch = model.pitch(settings, 1);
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
             Sink<double>& sink) {
  const auto forecast = forecaster_of(pitch_of(state, settings), strengths_of(state));
  for (std::size_t g = 0; g < fixtures.size(); ++g) {
    sink.add(g, forecast(fixtures, g));
  }
}

/// Each fixture's "rate_a", "rate_b" and "rho".
State::Arrays scoring(const Games& fixtures, const Settings<double>& settings, const State& state,
                      const Team& /*team*/) {
  const Pitch<double> pitch = pitch_of(state, settings);
  const auto strength_of = strengths_of(state);
  State::Arrays found{{"rate_a", {}}, {"rate_b", {}}, {"rho", {}}};
  for (std::size_t g = 0; g < fixtures.size(); ++g) {
    const auto [rate_a, rate_b] = rates_of(pitch, strength_of, fixtures, g);
    found["rate_a"].push_back(rate_a);
    found["rate_b"].push_back(rate_b);
    found["rho"].push_back(possible_rho(pitch.rho, rate_a, rate_b));
  }
  return found;
}

}  // namespace

Kernel poisson() {
  return {
      .fit = fit, .predict = predict, .backtest = refits::backtest<Poisson>, .details = scoring};
}

}  // namespace formbook::FORMBOOK_ISA
