// TrueSkill for one against one (Herbrich, Minka and Graepel). Before a game each variance grows by
// tau^2. The gap between the two performances is normal,
//
//     mean t = mu_a - mu_b + home,   variance c^2 = 2 beta^2 + sigma_a^2 + sigma_b^2
//
// and a result says that it was above, within or below the draw margin. With v and w from that cut,
//
//     mu_a += sigma_a^2 v / c,       sigma_a^2 *= 1 - sigma_a^2 w / c^2
//
// Skills are held in log-odds, so that they compare with those of the other models.
#include "models/online.hpp"
#include "models/trueskill_normal.hpp"

namespace formbook::FORMBOOK_ISA {
namespace online {
namespace {

template <class Real>
class TrueSkill {
 public:
  static constexpr bool kTimed = false;
  using Standing = Rating<Real>;

  TrueSkill(const Settings<Real>& settings, const Shape& shape)
      : point_(splat<Real>(kNoise / std::numbers::sqrt2) / settings["beta"]),
        drift_(square(settings["tau"] * point_)),
        draw_margin_(from_lanes<Real>([chance = settings["draw_probability"]](std::size_t i) {
          return kNoise * normal::half_width(lane(chance, i));
        })),
        home_(settings["home_advantage"] * point_),
        players_(shape.competitors,
                 {.skill = Real{}, .variance = square(settings["initial_deviation"] * point_)}) {}

  void learn(const Game& game) {
    Rating<Real>& a = players_[game.a.code];
    Rating<Real>& b = players_[game.b.code];
    const Gap<Real> gap = performance_gap(a, b, splat<Real>(game.home()));
    const auto [v, w] = truncate(gap, game.result());
    Evidence<Real> evidence{.slope = v * gap.per_c, .information = w * square(gap.per_c)};
    if (game.weight() != 1) {
      // The game's normal message is raised to the power of its weight.
      const Real weight = splat<Real>(game.weight());
      const Real doubt = a.variance + b.variance + (2 * drift_);
      const Real power = weight / (1 + ((weight - 1) * doubt * evidence.information));
      evidence.slope *= power;
      evidence.information *= power;
    }
    move(a, evidence);
    move(b, evidence.mirrored());
    if (game.home() != 0) {
      home_.learn(splat<Real>(game.home()), evidence);
    }
    draws_.learn(score_variance(splat<Real>(kNoise) * gap.lead), game.result(), game.weight());
  }

  void outlook(const Fixtures<Standing>& games, Outlook<Real>* out) const {
    using V = Pack<Real>;
    const auto log_odds = [&](const Rating<V>& a, const Rating<V>& b, V home) {
      const Gap<V> gap = performance_gap(a, b, home);
      const V lead = abs(gap.lead);
      const V outsider = (normal::tail(lead - gap.margin) + normal::tail(lead + gap.margin)) / 2;
      const V size = lead == 0 ? V{} : -logit(max(outsider, splat<V>(kTiny<V>)));
      return gap.lead < 0 ? -size : size;
    };
    outlook_from_ratings(games, draws_.nu(), out, log_odds);
  }

  [[nodiscard]] Rating<Real> rating(const Side& side) const { return players_[side.code]; }

  void prefetch(std::size_t code) const { players_.prefetch(code); }

  void keep(Archive& archive) {
    archive.by_competitor("mean", players_, &Rating<Real>::skill);
    archive.by_competitor("variance", players_, &Rating<Real>::variance);
    home_.keep(archive, "home_advantage");
    draws_.keep(archive);
  }

 private:
  /// sqrt(2) beta in log-odds: the normal curve of this width stays within 0.01 of the logistic.
  static constexpr double kNoise = 1.702;

  template <class V>
  struct Gap {
    V lead;    ///< t / c
    V margin;  ///< The draw margin over c.
    V per_c;
  };

  template <class V>
  [[nodiscard]] Gap<V> performance_gap(const Rating<V>& a, const Rating<V>& b, V home) const {
    const V lead = a.skill - b.skill + (home_.value() * home);
    const V per_c = 1 / sqrt(a.variance + b.variance + (2 * drift_) + splat<V>(square(kNoise)));
    return {.lead = lead * per_c, .margin = draw_margin_ * per_c, .per_c = per_c};
  }

  /// A result between a draw and a win counts as a share of each.
  static normal::Truncation<Real> truncate(const Gap<Real>& gap, double result) {
    const double decisive = abs((2 * result) - 1);
    normal::Truncation<Real> cut{};
    if (decisive > 0) {
      const Real winner = splat<Real>(std::copysign(1.0, result - 0.5));
      const auto won = normal::above(gap.margin - (winner * gap.lead));
      cut = {.mean = splat<Real>(decisive) * winner * won.mean,
             .variance_lost = splat<Real>(decisive) * won.variance_lost};
    }
    if (decisive < 1) {
      const auto drawn = normal::around(-gap.lead, gap.margin);
      cut.mean += splat<Real>(1 - decisive) * drawn.mean;
      cut.variance_lost += splat<Real>(1 - decisive) * drawn.variance_lost;
    }
    return cut;
  }

  void move(Rating<Real>& player, const Evidence<Real>& evidence) const {
    const Real variance = player.variance + drift_;
    player.skill += variance * evidence.slope;
    player.variance = variance * (1 - (variance * evidence.information));
  }

  Real point_;  ///< One point of rating, in log-odds.
  Real drift_;  ///< tau^2
  Real draw_margin_;
  Coefficient<Real> home_;
  DrawRate<Real> draws_;
  Roster<Rating<Real>> players_;
};

}  // namespace
}  // namespace online

Kernel trueskill() { return online_kernel<online::TrueSkill>(); }

}  // namespace formbook::FORMBOOK_ISA
