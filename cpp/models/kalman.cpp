// A Kalman filter over each competitor's skill, form, streak and skill in each context.
#include "models/kalman_beliefs.hpp"
#include "models/online.hpp"

namespace formbook::FORMBOOK_ISA {
namespace online {
namespace {

template <class Real>
class Kalman {
 public:
  Kalman(const Settings<Real>& settings, const Shape& shape)
      : prior_{square(settings["skill_deviation"]), square(settings["form_deviation"]),
               square(settings["streak_deviation"])},
        half_life_{Duration<Real>(settings["skill_half_life"], 200),
                   Duration<Real>(settings["form_half_life"], 25),
                   Duration<Real>(settings["streak_half_life"], 3)},
        context_prior_(square(settings["context_deviation"])),
        season_regression_(settings["season_regression"]),
        margin_cap_(settings["margin_cap"]),
        home_(Coefficient<Real>::from_setting(settings["home_advantage"])),
        beliefs_(shape.competitors, shape.contexts),
        covariates_(shape.covariates) {}

  void learn(const Game& game) {
    const std::size_t part_a = beliefs_.claim(game.a.code, context_of(game), context_prior_);
    const std::size_t part_b = beliefs_.claim(game.b.code, context_of(game), context_prior_);
    const Belief<Real> a = beliefs_[game.a.code];
    const Belief<Real> b = beliefs_[game.b.code];
    catch_up(a, game.a);
    catch_up(b, game.b);
    const auto strength_a = a.strength(part_a);
    const auto strength_b = b.strength(part_b);
    for (std::size_t i = 0; i < covariates_.size(); ++i) {
      if (const double x = game.games->covariates[i][game.row]; x != 0) {
        covariates_[i].size.add(abs(x), game.weight());
      }
    }
    const Real lead = strength_a.mean - strength_b.mean + shared_terms(game);
    const Real doubt = strength_a.variance + strength_b.variance;
    const Real weight = splat<Real>(game.weight());
    const Real y = splat<Real>(game.result());
    const Real g = attenuation(doubt);

    Real slope;
    Real information;
    if (game.has_margin()) {
      typical_margin_.add(abs(game.margin()), game.weight());
      const double per_point = ratio(1.5, typical_margin_.mean());
      const Real cap = is_nan(margin_cap_)
                           ? splat<Real>(4)
                           : max(margin_cap_ * splat<Real>(per_point), splat<Real>(1e-3));
      information = weight / (splat<Real>(2.6) + (weight * doubt));
      slope = information * cap * tanh((splat<Real>(game.margin() * per_point) - lead) / cap);
    } else {
      const Real p = sigmoid(g * lead);
      const Real curvature = weight * p * (1 - p);
      const Real damping = 1 / (1 + (curvature * doubt));
      slope = weight * (y - p) * damping;
      information = curvature * damping;
    }
    a.observe(strength_a, slope, information);
    b.observe(strength_b, -slope, information);
    for_each_term(*this, game, [&](Coefficient<Real>& term, Real x) {
      term.learn(x * slope, x * x * information);
    });

    const Real x = g * lead;
    const Real p = sigmoid(sharpness_.value() * x);
    sharpness_.learn(weight * x * (y - p), weight * x * x * p * (1 - p));
    draws_.learn(p * (1 - p), game.result(), game.weight());
  }

  [[nodiscard]] Outlook<Real> outlook(const Game& game) const {
    const Rating<Real> a = strength(game.a, context_of(game));
    const Rating<Real> b = strength(game.b, context_of(game));
    const Real lead = a.skill - b.skill + shared_terms(game);
    return {.log_odds = sharpness_.value() * attenuation(a.variance + b.variance) * lead,
            .nu = draws_.nu(),
            .margin = lead * splat<Real>(typical_margin_.mean() / 1.5)};
  }

  [[nodiscard]] Rating<Real> rating(const Side& side) const { return strength(side, -1); }

  void keep(Archive& archive) {
    beliefs_.keep(archive);
    home_.keep(archive, "home_advantage");
    sharpness_.keep(archive, "sharpness");
    typical_margin_.keep(archive, "typical_margin");
    draws_.keep(archive);
    for (std::size_t i = 0; i < covariates_.size(); ++i) {
      covariates_[i].effect.keep(archive, "covariate_" + std::to_string(i));
      covariates_[i].size.keep(archive, "covariate_size_" + std::to_string(i));
    }
  }

 private:
  struct Covariate {
    Coefficient<Real> effect;
    RunningMean<double> size;
  };

  static int context_of(const Game& game) {
    return game.games->context.empty() ? -1 : game.games->context[game.row];
  }

  static Real attenuation(Real variance) {
    return 1 / sqrt(1 + (splat<Real>(std::numbers::pi / 8) * variance));
  }

  template <class Self, class Body>
  static void for_each_term(Self& self, const Game& game, const Body& body) {
    if (game.home() != 0) {
      body(self.home_, splat<Real>(game.home()));
    }
    for (std::size_t i = 0; i < self.covariates_.size(); ++i) {
      auto& [effect, size] = self.covariates_[i];
      body(effect, splat<Real>(ratio(game.games->covariates[i][game.row], size.mean())));
    }
  }

  [[nodiscard]] Real shared_terms(const Game& game) const {
    Real sum{};
    for_each_term(*this, game,
                  [&](const Coefficient<Real>& term, Real x) { sum += term.value() * x; });
    return sum;
  }

  void catch_up(const Belief<Real>& belief, const Side& side) const {
    if (side.is_new()) {
      for (std::size_t i = 0; i < kGeneralParts; ++i) {
        belief.reset(i, prior_[i]);
      }
    } else if (side.idle > 0 || side.seasons > 0) {
      std::array<Real, kGeneralParts> kept{};
      for (std::size_t i = 0; i < kGeneralParts; ++i) {
        kept[i] =
            exp(splat<Real>(-std::numbers::ln2) * min(half_life_[i].count(side), splat<Real>(20)));
      }
      kept[kForm] *= left_after_seasons(season_regression_, side.seasons);
      belief.revert(kept, prior_);
    }
  }

  [[nodiscard]] Rating<Real> strength(const Side& side, int context) const {
    typename Beliefs<Real>::Scratch scratch;
    const Belief<Real> belief = beliefs_.copy(side.code, scratch);
    catch_up(belief, side);
    const std::size_t part = beliefs_.find(side.code, context);
    const auto sum = belief.strength(part);
    const Real unknown = context >= 0 && part == kNoPart ? context_prior_ : Real{};
    return {.skill = sum.mean, .variance = sum.variance + unknown};
  }

  std::array<Real, kGeneralParts> prior_;
  std::array<Duration<Real>, kGeneralParts> half_life_;
  Real context_prior_, season_regression_, margin_cap_;
  Coefficient<Real> home_;
  Coefficient<Real> sharpness_{1};
  DrawRate<Real> draws_;
  RunningMean<double> typical_margin_;
  Beliefs<Real> beliefs_;
  std::vector<Covariate> covariates_;
};

}  // namespace
}  // namespace online

Kernel kalman() { return online_kernel<online::Kalman>(); }

}  // namespace formbook::FORMBOOK_ISA
