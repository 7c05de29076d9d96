// A Kalman filter over each competitor's strength, in log-odds.
//
//     strength = skill + form + streak + skill in the game's context
//     lead     = strength_a - strength_b + home + careers + covariates
//
// Skill, form and streak each revert to 0 at their own rate. A margin is a noisy reading of the
// lead, and a bare result a logistic one. Each competitor keeps the covariance of its own parts;
// that between competitors is dropped, which makes time and memory linear.
#include "models/kalman_ageing.hpp"
#include "models/kalman_calibration.hpp"
#include "models/kalman_margins.hpp"

namespace formbook::FORMBOOK_ISA {
namespace online {
namespace {

template <class Real>
class Kalman {
 public:
  static constexpr bool kTimed = true;

  /// Small and slow, so a fixed step serves in place of a variance.
  struct Traits {
    Real home;  ///< How much more than others it gains at home, and loses away.
    Real drawishness;
  };

  struct Standing {
    Rating<Real> strength;
    Real career;  ///< What that adds to the lead.
    Traits traits;
  };

  Kalman(const Settings<Real>& settings, const Shape& shape)
      : prior_{square(settings["skill_deviation"]), square(settings["form_deviation"]),
               square(settings["streak_deviation"])},
        context_prior_(square(settings["context_deviation"])),
        home_prior_(square(settings["home_deviation"])),
        game_drift_(square(settings["game_deviation"])),
        season_regression_(settings["season_regression"]),
        newcomer_(settings["newcomer"]),
        growth_(settings["growth"]),
        maturing_(settings["maturing"]),
        spillover_(settings["spillover"] / Acquaintances::kKept),
        pull_(settings["opponent_pull"]),
        half_life_{Duration<Real>(settings["skill_half_life"], kHalfLives[kSkill]),
                   Duration<Real>(settings["form_half_life"], kHalfLives[kForm]),
                   Duration<Real>(settings["streak_half_life"], kHalfLives[kStreak])},
        home_(settings["home_advantage"]),
        margins_(settings),
        beliefs_(shape.competitors, shape.contexts),
        careers_(shape.competitors),
        acquaintances_(shape.competitors),
        traits_(shape.competitors),
        covariates_(shape.covariates) {}

  void learn(Run games) {
    const Fading<Real> fading(half_life_, games);
    Prepared prepared;  // NOLINT(*-member-init)
    for (std::size_t i = 0; i < games.size(); ++i) {
      const Game& game = games[i];
      prepared.careers.add(advance(game.a, fading, 2 * i), advance(game.b, fading, (2 * i) + 1));
      prepared.acquaintances[i] = {meet(game.a, game.b), meet(game.b, game.a)};
    }
    prepared.careers.finish();
    margins_.read(games, prepared.margins);
    for (std::size_t i = 0; i < games.size(); ++i) {
      if (beliefs_.has_contexts()) {
        learn<kMostParts>(games[i], fading, prepared, i);
      } else {
        learn<kGeneralParts>(games[i], fading, prepared, i);
      }
    }
  }

  void stand(Run games, Standing* out) const {
    const auto side_of = [&](std::size_t i) -> const Side& {
      return i % 2 == 0 ? games[i / 2].a : games[i / 2].b;
    };
    const Fading<Real> fading(half_life_, games);
    CareerGaps gaps;
    for (std::size_t i = 0; i < 2 * games.size(); ++i) {
      gaps.add(career(side_of(i), fading, i), Career{});
    }
    gaps.finish();
    for (std::size_t i = 0; i < 2 * games.size(); ++i) {
      const Game& game = games[i / 2];
      // A fixture that is not later than the last game has no time of its own to be tired at.
      out[i] = {.strength = strength(side_of(i), fading.of_parts(i), context_of(game)),
                .career = career_effects_(gaps.of<Real>(i, game.is_later)),
                .traits = traits_[side_of(i).code]};
    }
  }

  void outlook(const Fixtures<Standing>& games, Outlook<Real>* out) const {
    std::array<Matchup<Real>, kGamesInRun> matchups;  // NOLINT(*-member-init)
    for (std::size_t i = 0; i < games.size; ++i) {
      matchups[i] = match(*games.games, games.first + i, games.a(i), games.b(i));
    }
    for_packs<Real>(games.size, [&](Packed<Real> pack) {
      const auto field = [&](Real Matchup<Real>::* member) {
        return pack.gather([&](std::size_t i) { return matchups[i].*member; });
      };
      const Outlook<V> seen =
          calibration_.outlook(Matchup<V>{.lead = field(&Matchup<Real>::lead),
                                          .doubt = field(&Matchup<Real>::doubt),
                                          .level = field(&Matchup<Real>::level),
                                          .drawishness = field(&Matchup<Real>::drawishness)});
      const V margin = seen.margin * splat<V>(margins_.points_per_log_odds());
      pack.for_each([&](std::size_t i, const auto& own) {
        out[i] = {.log_odds = own(seen.log_odds), .nu = own(seen.nu), .margin = own(margin)};
      });
    });
  }

  [[nodiscard]] Rating<Real> rating(const Side& side) const {
    const Fading<Real> fading(half_life_, side);
    CareerGaps gaps;
    gaps.add(career(side, fading, 0), Career{});
    gaps.finish();
    Rating<Real> rating = strength(side, fading.of_parts(0), -1);
    rating.skill += career_effects_(gaps.of<Real>(0, false));
    return rating;
  }

  void prefetch(std::size_t code) const {
    beliefs_.prefetch(code);
    careers_.prefetch(code);
    acquaintances_.prefetch(code);
    traits_.prefetch(code);
  }

  void keep(Archive& archive) {
    beliefs_.keep(archive);
    Career::keep(archive, careers_);
    archive.by_competitor("home", traits_, &Traits::home);
    archive.by_competitor("drawishness", traits_, &Traits::drawishness);
    acquaintances_.keep(archive);
    home_.keep(archive, "home_advantage");
    career_effects_.keep(archive, "career");
    margins_.keep(archive);
    for (std::size_t i = 0; i < covariates_.size(); ++i) {
      covariates_[i].effect.keep(archive, "covariate_" + std::to_string(i));
      covariates_[i].size.keep(archive, "covariate_size_" + std::to_string(i));
    }
    calibration_.keep(archive);
  }

 private:
  static constexpr std::array kHalfLives{500.0, 200.0, 2.0};  ///< In paces, unless they are set.
  static constexpr double kNoviceGames = 20;      ///< After these, growth and pull have halved.
  static constexpr double kVeteranGames = 200;    ///< After these, maturing is at half its rate.
  static constexpr double kLongestMaturing = 20;  ///< In paces. A longer absence adds no more.

  using V = Pack<Real>;
  using Shares = std::array<Real, kGeneralParts>;

  struct Covariate {
    Coefficient<Real> effect;  ///< Of a value of the usual size, so that units do not matter.
    RunningMean<double> size;
  };

  /// One side of the game that is being learned.
  template <std::size_t kMost>
  struct Entrant {
    Belief<Real, kMost> belief;
    Belief<Real, kMost>::Strength strength;

    [[nodiscard]] Rating<Real> rating() const { return {strength.mean, strength.variance}; }
  };

  /// What can be known of a run's games before any of them has been learned.
  struct Prepared {
    std::array<std::array<Acquaintances::Codes, 2>, kGamesInRun> acquaintances;
    std::array<typename Margins<Real>::Reading, kGamesInRun> margins;
    CareerGaps careers;
  };

  static int context_of(const Game& game) {
    return game.games->context.empty() ? -1 : game.games->context[game.row];
  }

  // For a whole run of games, whatever their results.

  [[nodiscard]] Career career(const Side& side, const Fading<Real>& fading, std::size_t i) const {
    return careers_[side.code].at(side, fading.of_career(i));
  }

  /// A career stands still within a time, since no forecast sees that time's other games.
  Career advance(const Side& side, const Fading<Real>& fading, std::size_t i) {
    return careers_[side.code] = careers_[side.code].at(side, fading.of_career(i), side.returns());
  }

  Acquaintances::Codes meet(const Side& side, const Side& opponent) {
    const Acquaintances::Codes others = acquaintances_.meet(side, opponent);
    for (const std::size_t other : others) {
      beliefs_.prefetch_skill(other);
    }
    return others;
  }

  // Before a game.

  /// Brings a belief from the side's last game to this moment. If no time has passed, it stays.
  void catch_up(const auto& belief, const Side& side, Shares kept) const {
    if (side.is_new()) [[unlikely]] {
      for (std::size_t part = 0; part < kGeneralParts; ++part) {
        belief.reset(part, prior_[part]);
      }
      belief.mean(kSkill) = newcomer_;
    }
    kept[kForm] *= left_after_seasons(season_regression_, side.seasons);
    belief.revert(kept, prior_);
    const double maturity = side.games / (side.games + kVeteranGames);
    belief.mean(kSkill) += maturing_ * splat<Real>(maturity * min(side.paces, kLongestMaturing));
  }

  [[nodiscard]] Rating<Real> strength(const Side& side, const Shares& kept, int context) const {
    auto copy = beliefs_.copy(side.code, context, context_prior_);
    catch_up(copy.belief(), side, kept);
    const auto sum = copy.belief().strength(kGeneralParts);
    return {.skill = sum.mean, .variance = sum.variance};
  }

  template <std::size_t kMost>
  Entrant<kMost> enter(const Side& side, const Shares& kept, int context) {
    const std::size_t part =
        kMost > kGeneralParts ? beliefs_.claim(side.code, context, context_prior_) : kNoPart;
    const auto belief = beliefs_.template of<kMost>(side.code);
    catch_up(belief, side, kept);
    return {.belief = belief, .strength = belief.strength(part)};
  }

  /// Calls body(coefficient, x) for the home advantage and each covariate.
  template <class Self, class Body>
  static void for_each_term(Self& self, const Games& games, std::size_t row, const Body& body) {
    body(self.home_, splat<Real>(games.home_of(row)));
    for (std::size_t i = 0; i < self.covariates_.size(); ++i) {
      auto& [effect, size] = self.covariates_[i];
      body(effect, splat<Real>(ratio(games.covariates[i][row], size.mean())));
    }
  }

  [[nodiscard]] Matchup<Real> match(const Games& games, std::size_t row, const Standing& a,
                                    const Standing& b) const {
    Real lead = a.strength.skill - b.strength.skill + (a.career - b.career) +
                (splat<Real>(games.home_of(row)) * (a.traits.home + b.traits.home));
    for_each_term(*this, games, row, [&](const auto& term, Real x) { lead += term.value() * x; });
    return {.lead = lead,
            .doubt = a.strength.variance + b.strength.variance,
            .level = (a.strength.skill + b.strength.skill) / 2,
            .drawishness = a.traits.drawishness + b.traits.drawishness};
  }

  [[nodiscard]] Real shared_doubt(const Game& game, const CareerGap<Real>& careers) const {
    Real doubt = career_effects_.variance(careers);
    for_each_term(*this, *game.games, game.row,
                  [&](const auto& term, Real x) { doubt += term.variance() * x * x; });
    return doubt;
  }

  // Learning from it.

  /// Game i of its run.
  template <std::size_t kMost>
  void learn(const Game& game, const Fading<Real>& fading, const Prepared& prepared,
             std::size_t i) {
    const auto a = enter<kMost>(game.a, fading.of_parts(2 * i), context_of(game));
    const auto b = enter<kMost>(game.b, fading.of_parts((2 * i) + 1), context_of(game));
    const auto careers = prepared.careers.template of<Real>(i, !game.games->time.empty());
    note_covariates(game);
    const Matchup<Real> matchup =
        match(*game.games, game.row, {a.rating(), career_effects_(careers), traits_[game.a.code]},
              {b.rating(), Real{}, traits_[game.b.code]});
    const auto forecast = calibration_.forecast(matchup);
    const Real doubt = matchup.doubt + shared_doubt(game, careers);
    const Evidence<Real> evidence =
        (game.has_margin()
             ? margins_.evidence(game, prepared.margins[i], matchup.lead, forecast.expected)
             : read_result(game, matchup))
            .despite(doubt);

    career_effects_.observe(careers, evidence);
    for_each_term(*this, *game.games, game.row,
                  [&](Coefficient<Real>& term, Real x) { term.observe(x, evidence); });
    leave(a, game.a, evidence, b.strength.mean, game.weight());
    leave(b, game.b, evidence.mirrored(), a.strength.mean, game.weight());
    spill(a, game.a, prepared.acquaintances[i][0], evidence.slope);
    spill(b, game.b, prepared.acquaintances[i][1], -evidence.slope);

    if (game.has_margin()) {
      calibration_.learn_margin(matchup, forecast, game.margin() / prepared.margins[i].points,
                                Margins<Real>::kNoise, game.weight());
    }
    const Real draw_surprise = calibration_.learn(matchup, forecast, game.result(), game.weight());
    learn_traits(traits_[game.a.code], game.home(), evidence, draw_surprise);
    learn_traits(traits_[game.b.code], game.home(), evidence, draw_surprise);
  }

  void note_covariates(const Game& game) {
    for (std::size_t i = 0; i < covariates_.size(); ++i) {
      if (const double x = game.games->covariates[i][game.row]; x != 0) {
        covariates_[i].size.add(abs(x), game.weight());
      }
    }
  }

  static Evidence<Real> read_result(const Game& game, const Matchup<Real>& matchup) {
    const Real p = sigmoid(matchup.attenuation() * matchup.lead);
    Evidence<Real> evidence = logistic_evidence(p, game.result(), game.weight());
    // The curve is flat where an upset starts from, so one step of a great weight would overshoot.
    const Real excess = splat<Real>(max(game.weight() - 1, 0.0) / 4);
    evidence.information += excess * square(splat<Real>(game.result()) - p);
    return evidence;
  }

  void leave(const auto& entrant, const Side& side, Evidence<Real> evidence, Real opponent,
             double weight) const {
    const Real share = splat<Real>(min(weight, 1.0));
    const Real novelty = share * splat<Real>(kNoviceGames / (side.games + kNoviceGames));
    // That the two were paired at all suggests that a novice is close to the opponent.
    const Real pull = pull_ * novelty;
    const Evidence<Real> pairing{pull * (opponent - entrant.strength.mean), pull};
    evidence.slope += pairing.despite(2 * entrant.strength.variance).slope;
    entrant.belief.observe(entrant.strength, evidence);
    entrant.belief.mean(kSkill) += growth_ * novelty;
    entrant.belief.covariance(kForm, kForm) += game_drift_ * share;
  }

  /// Past opponents were judged against this side, so news about it is news about them. This stands
  /// in for the covariance between competitors.
  void spill(const auto& entrant, const Side& side, const Acquaintances::Codes& others,
             Real slope) {
    const Real pliancy = beliefs_.skill(side.code).pliancy =
        max(entrant.strength.covariance[kSkill], Real{});
    const Real news = spillover_ * slope;
    for (const std::size_t other : others) {
      auto& skill = beliefs_.skill(other);
      skill.mean += news * min(pliancy, skill.pliancy);
    }
  }

  void learn_traits(Traits& traits, int home, const Evidence<Real>& evidence,
                    Real draw_surprise) const {
    constexpr double kDrawStep = 0.04;
    constexpr double kKept = 1 - (1.0 / 512);
    const Real kept = splat<Real>(kKept);
    if (home != 0) {
      traits.home = (kept * traits.home) + (home_prior_ * splat<Real>(home) * evidence.slope);
    }
    traits.drawishness += splat<Real>(kDrawStep) * draw_surprise;
    traits.drawishness = clamp(traits.drawishness, -1, 1);
  }

  std::array<Real, kGeneralParts> prior_;  ///< Variances, like the next three.
  Real context_prior_, home_prior_, game_drift_;
  Real season_regression_, newcomer_, growth_, maturing_, spillover_, pull_;
  HalfLives<Real> half_life_;

  Coefficient<Real> home_;
  Regression<Real, Career::kFeatures> career_effects_;
  Calibration<Real> calibration_;
  Margins<Real> margins_;
  Beliefs<Real> beliefs_;
  Roster<Career> careers_;
  Acquaintances acquaintances_;
  Roster<Traits> traits_;
  std::vector<Covariate> covariates_;
};

}  // namespace
}  // namespace online

Kernel kalman() { return online_kernel<online::Kalman>(); }

}  // namespace formbook::FORMBOOK_ISA
