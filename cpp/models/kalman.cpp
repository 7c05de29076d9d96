// A Kalman filter over each competitor's strength, in log-odds.
//
//     strength = skill + form + streak + skill in the game's context
//     lead     = strength_a - strength_b + home + careers + covariates
//
// Skill, form and streak each revert to 0 at their own rate. A margin is a noisy reading of the
// lead, and a bare result a logistic one. Each competitor keeps the covariance of its own parts;
// that between competitors is dropped, which makes time and memory linear.
#include "models/kalman_beliefs.hpp"
#include "models/kalman_calibration.hpp"
#include "models/kalman_career.hpp"

namespace formbook::FORMBOOK_ISA {
namespace online {
namespace {

template <class Real>
class Kalman {
 public:
  static constexpr bool kTimed = true;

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
        win_bonus_(settings["win_bonus"]),
        margin_cap_(settings["margin_cap"]),
        half_life_{Duration<Real>(settings["skill_half_life"], kHalfLives[kSkill]),
                   Duration<Real>(settings["form_half_life"], kHalfLives[kForm]),
                   Duration<Real>(settings["streak_half_life"], kHalfLives[kStreak])},
        home_(settings["home_advantage"]),
        beliefs_(shape.competitors, shape.contexts),
        careers_(shape.competitors),
        acquaintances_(shape.competitors),
        traits_(shape.competitors),
        covariates_(shape.covariates) {}

  void learn(const Game& game) {
    note_scales(game);
    const Entrant a = enter(game.a, context_of(game));
    const Entrant b = enter(game.b, context_of(game));
    const CareerGap careers =
        career_gap(careers_[game.a.code], careers_[game.b.code], !game.games->time.empty());
    const Matchup<Real> matchup = match(game, a.rating(), b.rating(), careers);
    const auto surprise = calibration_.learn(matchup, game.result(), game.weight());
    const Real doubt = matchup.doubt + shared_doubt(game, careers);
    const Evidence<Real> evidence = (game.has_margin() ? read_margin(game, matchup, surprise.score)
                                                       : read_result(game, matchup))
                                        .despite(doubt);

    career_effects_.observe(careers, evidence);
    for_each_term(*this, game, [&](Coefficient<Real>& term, Real x) { term.observe(x, evidence); });
    leave(a, game.a, evidence, b.strength.mean, game.weight());
    leave(b, game.b, evidence.mirrored(), a.strength.mean, game.weight());
    spill(a, game.a, game.b, evidence.slope);
    spill(b, game.b, game.a, -evidence.slope);
    for (const Side& side : {game.a, game.b}) {
      learn_traits(traits_[side.code], game.home(), evidence, surprise.draw);
    }
  }

  [[nodiscard]] Outlook<Real> outlook(const Game& game) const {
    // A fixture that is not later than the last game has no time of its own to be tired at.
    const CareerGap careers = career_gap(careers_[game.a.code].at(game.a),
                                         careers_[game.b.code].at(game.b), game.is_later);
    Outlook<Real> outlook = calibration_.outlook(match(
        game, strength(game.a, context_of(game)), strength(game.b, context_of(game)), careers));
    outlook.margin *= splat<Real>(points_per_log_odds());
    return outlook;
  }

  [[nodiscard]] Rating<Real> rating(const Side& side) const {
    Rating<Real> rating = strength(side, -1);
    rating.skill += career_effects_(career_gap(careers_[side.code].at(side), Career{}, false));
    return rating;
  }

  void keep(Archive& archive) {
    beliefs_.keep(archive);
    Career::keep(archive, careers_);
    archive.by_competitor("home", traits_, &Traits::home);
    archive.by_competitor("drawishness", traits_, &Traits::drawishness);
    archive.by_competitor("pliancy", traits_, &Traits::pliancy);
    acquaintances_.keep(archive);
    home_.keep(archive, "home_advantage");
    career_effects_.keep(archive, "career");
    margin_size_.keep(archive, "margin_size");
    for (std::size_t i = 0; i < covariates_.size(); ++i) {
      covariates_[i].effect.keep(archive, "covariate_" + std::to_string(i));
      covariates_[i].size.keep(archive, "covariate_size_" + std::to_string(i));
    }
    calibration_.keep(archive);
  }

 private:
  static constexpr std::array kHalfLives{500.0, 200.0, 2.0};  ///< In paces, unless they are set.
  /// Margins are scaled to have this mean size in log-odds, and then have this variance as noise.
  /// Both follow from the normal curve that is closest to the logistic.
  static constexpr double kMarginSize = 1.5;
  static constexpr double kMarginNoise = 2.6;
  static constexpr double kDefaultMarginCap = 3 * kMarginSize;
  static constexpr double kNoviceGames = 20;      ///< After these, growth and pull have halved.
  static constexpr double kVeteranGames = 200;    ///< After these, maturing is at half its rate.
  static constexpr double kLongestMaturing = 20;  ///< In paces. A longer absence adds no more.

  using CareerGap = std::array<Real, Career::kFeatures>;

  /// Small and slow, so a fixed step serves in place of a variance.
  struct Traits {
    Real home{};  ///< How much more than others it gains at home, and loses away.
    Real drawishness{};
    Real pliancy{};  ///< How far its skill moved for a unit of evidence, in its last game.
  };

  struct Covariate {
    Coefficient<Real> effect;  ///< Of a value of the usual size, so that units do not matter.
    RunningMean<double> size;
  };

  /// One side of the game that is being learned.
  struct Entrant {
    Belief<Real> belief;
    typename Belief<Real>::Strength strength;

    [[nodiscard]] Rating<Real> rating() const { return {strength.mean, strength.variance}; }
  };

  static int context_of(const Game& game) {
    return game.games->context.empty() ? -1 : game.games->context[game.row];
  }

  // Before a game.

  /// Brings a belief from the side's last game to this moment.
  void catch_up(const Belief<Real>& belief, const Side& side) const {
    if (side.is_new()) {
      for (std::size_t part = 0; part < kGeneralParts; ++part) {
        belief.reset(part, prior_[part]);
      }
      belief.mean(kSkill) = newcomer_;
    } else if (side.idle > 0 || side.seasons > 0) {
      std::array<Real, kGeneralParts> kept{};
      for (std::size_t part = 0; part < kGeneralParts; ++part) {
        const Real halvings = min(half_life_[part].count(side), splat<Real>(30));
        kept[part] = exp(splat<Real>(-std::numbers::ln2) * halvings);
      }
      kept[kForm] *= left_after_seasons(season_regression_, side.seasons);
      belief.revert(kept, prior_);
      const double maturity = side.games / (side.games + kVeteranGames);
      belief.mean(kSkill) += maturing_ * splat<Real>(maturity * min(side.paces, kLongestMaturing));
    }
  }

  [[nodiscard]] Rating<Real> strength(const Side& side, int context) const {
    typename Beliefs<Real>::Scratch scratch;  // NOLINT(*-member-init): the copy fills it
    const Belief<Real> belief = beliefs_.copy(side.code, scratch);
    catch_up(belief, side);
    const std::size_t part = beliefs_.find(side.code, context);
    const auto sum = belief.strength(part);
    const Real unplayed = context >= 0 && part == kNoPart ? context_prior_ : Real{};
    return {.skill = sum.mean, .variance = sum.variance + unplayed};
  }

  Entrant enter(const Side& side, int context) {
    // A career stands still within a time, since no forecast sees that time's other games.
    if (side.idle > 0) {
      careers_[side.code] = careers_[side.code].at(side);
    }
    const std::size_t part = beliefs_.claim(side.code, context, context_prior_);
    const Belief<Real> belief = beliefs_[side.code];
    catch_up(belief, side);
    return {.belief = belief, .strength = belief.strength(part)};
  }

  static CareerGap career_gap(const Career& a, const Career& b, bool with_fatigue) {
    CareerGap gap{};
    std::ranges::transform(a.minus(b), gap.begin(), splat<Real>);
    gap[Career::kFatigue] = with_fatigue ? gap[Career::kFatigue] : Real{};
    return gap;
  }

  /// Calls body(coefficient, x) for the home advantage and each covariate.
  template <class Self, class Body>
  static void for_each_term(Self& self, const Game& game, const Body& body) {
    body(self.home_, splat<Real>(game.home()));
    for (std::size_t i = 0; i < self.covariates_.size(); ++i) {
      auto& [effect, size] = self.covariates_[i];
      body(effect, splat<Real>(ratio(game.games->covariates[i][game.row], size.mean())));
    }
  }

  [[nodiscard]] Matchup<Real> match(const Game& game, const Rating<Real>& a, const Rating<Real>& b,
                                    const CareerGap& careers) const {
    const Traits& of_a = traits_[game.a.code];
    const Traits& of_b = traits_[game.b.code];
    Real lead = a.skill - b.skill + career_effects_(careers) +
                (splat<Real>(game.home()) * (of_a.home + of_b.home));
    for_each_term(*this, game, [&](const auto& term, Real x) { lead += term.value() * x; });
    return {.lead = lead,
            .doubt = a.variance + b.variance,
            .level = (a.skill + b.skill) / 2,
            .drawishness = of_a.drawishness + of_b.drawishness};
  }

  [[nodiscard]] Real shared_doubt(const Game& game, const CareerGap& careers) const {
    Real doubt = career_effects_.variance(careers);
    for_each_term(*this, game, [&](const auto& term, Real x) { doubt += term.variance() * x * x; });
    return doubt;
  }

  // After it.

  void note_scales(const Game& game) {
    if (game.has_margin()) {
      margin_size_.add(abs(game.margin()), game.weight());
    }
    for (std::size_t i = 0; i < covariates_.size(); ++i) {
      if (const double x = game.games->covariates[i][game.row]; x != 0) {
        covariates_[i].size.add(abs(x), game.weight());
      }
    }
  }

  [[nodiscard]] double points_per_log_odds() const { return margin_size_.mean() / kMarginSize; }

  Evidence<Real> read_margin(const Game& game, const Matchup<Real>& matchup, Real score_surprise) {
    const double points = points_per_log_odds() > 0 ? points_per_log_odds() : 1;
    const double margin = game.margin() / points;
    calibration_.learn_margin(matchup, margin, kMarginNoise, game.weight());
    const Real cap =
        is_nan(margin_cap_) ? splat<Real>(kDefaultMarginCap) : margin_cap_ / splat<Real>(points);
    const Real reading = (cap * tanh(splat<Real>(margin) / cap)) + (win_bonus_ * score_surprise);
    const Real information = splat<Real>(game.weight() / kMarginNoise);
    return {.slope = information * (reading - matchup.lead), .information = information};
  }

  static Evidence<Real> read_result(const Game& game, const Matchup<Real>& matchup) {
    const Real p = sigmoid(matchup.attenuation() * matchup.lead);
    Evidence<Real> evidence = logistic_evidence(p, game.result(), game.weight());
    // The curve is flat where an upset starts from, so one step of a great weight would overshoot.
    const Real excess = splat<Real>(max(game.weight() - 1, 0.0) / 4);
    evidence.information += excess * square(splat<Real>(game.result()) - p);
    return evidence;
  }

  void leave(const Entrant& entrant, const Side& side, Evidence<Real> evidence, Real opponent,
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
  void spill(const Entrant& entrant, const Side& side, const Side& opponent, Real slope) {
    const Real pliancy = traits_[side.code].pliancy =
        max(entrant.strength.covariance[kSkill], Real{});
    acquaintances_.for_each(side, [&](std::size_t other) {
      if (other != opponent.code) {
        beliefs_.mean_skill(other) += spillover_ * slope * min(pliancy, traits_[other].pliancy);
      }
    });
    acquaintances_.meet(side, opponent);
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
  Real season_regression_, newcomer_, growth_, maturing_, spillover_, pull_, win_bonus_,
      margin_cap_;
  std::array<Duration<Real>, kGeneralParts> half_life_;

  Coefficient<Real> home_;
  Regression<Real, Career::kFeatures> career_effects_;
  Calibration<Real> calibration_;
  RunningMean<double> margin_size_;
  Beliefs<Real> beliefs_;
  std::vector<Career> careers_;
  Acquaintances acquaintances_;
  std::vector<Traits> traits_;
  std::vector<Covariate> covariates_;
};

}  // namespace
}  // namespace online

Kernel kalman() { return online_kernel<online::Kalman>(); }

}  // namespace formbook::FORMBOOK_ISA
