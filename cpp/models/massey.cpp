// Massey: weighted least squares of margins on rating differences, and a logistic link from the
// forecast margin to the expected score. Colley's method is the same with other margins.
#include "models/batch.hpp"
#include "models/linear.hpp"
#include "models/massey_totals.hpp"

namespace formbook::FORMBOOK_ISA {
namespace {

template <class Real>
class Massey {
 public:
  explicit Massey(Training<Real>& training) : Massey(training, training.games().margin, 0) {}

  /// A margin is the outcome less `even`. Only true margins, with an `even` of 0, can be capped.
  Massey(Training<Real>& training, std::span<const double> margins, double even)
      : training_(&training), linear_(training), outcomes_(margins), even_(even) {
    if (margins.empty()) {
      throw std::invalid_argument("Massey needs margins");
    }
    const double largest =
        total_packs<double, 0>(
            training.team, pack_count<double>(margins.size()),
            [&](std::size_t k, auto& seen) {
              seen.peak = max(seen.peak, abs(pack_of<double>(margins.size(), k, [&](std::size_t g) {
                                return margins[g];
                              })));
            })
            .peak;
    // A fit's tolerance is in points, unless they are tiny. A sweep's follows their size.
    unit_ = splat<Real>(Scalar<Real> ? min(largest, 1.0) : largest / 50);
  }

  Outcome<Real> fit(const Settings<Real>& settings, Column<Real>& x) {
    const Real cap = even_ == 0 ? settings.value_or("margin_cap", Real{}) : Real{};
    if (any(cap > 0)) {
      soften_margins(cap);
      training_->gather(settings, [margin = by_game_.data()](std::size_t g) { return margin[g]; });
    } else {
      training_->gather(settings, [outcome = outcomes_, even = even_](std::size_t g) {
        return splat<Real>(outcome[g] - even);
      });
    }
    Objective<Real> objective;
    softened_ = any(cap > 0);
    fitted_slope_.reset();
    return linear_.fit(settings, objective, unit_, x);
  }

  Link<Real> link(const Settings<Real>& settings, const Column<Real>& x) {
    if (!fitted_slope_ && any(is_nan(settings["slope"]))) {
      fitted_slope_ = fit_slope(settings, x);
    }
    const Real slope =
        settings["scale"] * settings.value_or("slope", fitted_slope_.value_or(Real{}));
    return linear_.link(settings, x, slope, slope);
  }

 private:
  /// A pack of value_of(game).
  template <class ValueOf>
  [[nodiscard]] Pack<Real> of_games(std::size_t k, const ValueOf& value_of) const {
    return pack_of<Real>(training_->games().size(), k, value_of);
  }
  [[nodiscard]] Pack<Real> of_column(std::size_t k, std::span<const double> column) const {
    return of_games(k, [=](std::size_t g) { return splat<Real>(column[g]); });
  }
  [[nodiscard]] Pack<Real> weights(std::size_t k) const {
    return weight_.empty() ? ones_below<Real>(outcomes_.size(), k) : weight_.pack(k);
  }

  /// Asks for the sides of a later pack's games, which in a large league are far from the cache.
  template <class Side>
  static void prefetch_sides(const Games& games, std::size_t k, const Side* side) {
    constexpr std::size_t kAhead = 64;
    const std::size_t first = (k * kItemsInPack<Real>)+kAhead;
    if (games.competitors > 100'000 && first + kItemsInPack<Real> <= games.size()) {
      for (std::size_t g = first; g < first + kItemsInPack<Real>; ++g) {
        __builtin_prefetch(&side[games.a[g]]);
        __builtin_prefetch(&side[games.b[g]]);
      }
    }
  }

  void make_room(Column<Real>& column) const {
    if (column.empty()) {
      column = Column<Real>(training_->games().size(), kUnset);
    }
  }

  /// cap tanh(margin / cap), where there is a cap.
  void soften_margins(Real cap) {
    make_room(by_game_);
    training_->team.for_items(by_game_.packs(), [&, c = packed(cap)](std::size_t k) {
      const Pack<Real> margin = of_column(k, outcomes_);
      by_game_.pack(k) = c > 0 ? c * tanh(ratio(margin, c)) : margin;
    });
  }

  /// Stores each game's forecast from the other games. Returns the weighted sums of 1, of the
  /// squared margin, of that forecast times the result, measured from one half, and of its square.
  ///
  /// Ratings flatter the games that made them. Seen as a circuit, the other games join a and b
  /// through a resistance of about 1 / W_a + 1 / W_b, which gives each game's leverage.
  std::array<Real, 4> leave_each_game_out(const Link<Real>& link, const Column<Real>& x) {
    constexpr Element<Real> kMostLeverage = 20;  // Beyond this, the others say nothing of the pair.
    const Games& games = training_->games();
    struct Side {
      Real rating, weight;
    };
    Buffer<Side> sides(games.competitors);
    training_->team.for_items(sides.size(), [&](std::size_t code) {
      sides[code] = {
          .rating = entry_of(training_->graph(), x, code),
          .weight = entry_of(training_->graph(), linear_.newton.hessian().diagonal, code)};
    });
    return total_packs<Real, 4>(
               training_->team, by_game_.packs(),
               [&, side = sides.data()](std::size_t k, auto& seen) {
                 prefetch_sides(games, k, side);
                 const auto weight_a =
                     of_games(k, [&](std::size_t g) { return side[games.a[g]].weight; });
                 const auto weight_b =
                     of_games(k, [&](std::size_t g) { return side[games.b[g]].weight; });
                 auto fitted = of_games(k, [&](std::size_t g) {
                   return side[games.a[g]].rating - side[games.b[g]].rating;
                 });
                 if (!games.home.empty()) {
                   fitted += packed(link.home_advantage) *
                             of_games(k, [&](std::size_t g) { return splat<Real>(games.home[g]); });
                 }
                 for (std::size_t c = 0; c < link.coefficients.size(); ++c) {
                   fitted += packed(link.coefficients[c]) * of_column(k, games.covariates[c]);
                 }
                 Pack<Real> out = weights(k);
                 if (!games.weight.empty()) {  // A weight of 2 stands for two games, and only one
                                               // is left out.
                   out /= max(of_column(k, games.weight), splat<Pack<Real>>(1));
                 }
                 const Pack<Real> margin = softened_
                                               ? by_game_.pack(k)
                                               : of_column(k, outcomes_) - splat<Pack<Real>>(even_);
                 const Pack<Real> own = out * (weight_a + weight_b - 2 * out);
                 const Pack<Real> others = (weight_a - out) * (weight_b - out);
                 const auto informed = own < others * kMostLeverage && own > 0;
                 const Pack<Real> forecast =
                     informed ? fitted + own / others * (fitted - margin) : Pack<Real>{};
                 by_game_.pack(k) = forecast;
                 seen.sum[0] += weights(k);
                 seen.sum[1] += weights(k) * margin * margin;
                 seen.sum[2] +=
                     weights(k) * forecast * (of_column(k, games.result) - splat<Pack<Real>>(0.5));
                 seen.sum[3] += weights(k) * forecast * forecast;
               })
        .sum;
  }

  /// Logistic regression of results on those forecasts, with no intercept. A gamma prior, worth
  /// a few games, keeps the slope positive and near 1 / (a typical margin).
  Real fit_slope(const Settings<Real>& settings, const Column<Real>& x) {
    constexpr Element<Real> kPrior = 2;
    const Team& team = training_->team;
    make_room(by_game_);
    if (!training_->recency.is_uniform() || !weight_.empty()) {
      make_room(weight_);
      team.for_items(weight_.size(), [&](std::size_t g) { weight_[g] = training_->recency(g); });
    }
    const auto [weight, squares, agreement, spread] =
        leave_each_game_out(linear_.link(settings, x, Real{}, Real{}), x);
    const Real typical = squares > 0 ? sqrt(squares / weight) : splat<Real>(1);
    const auto halley_step = [&, observed = agreement](Real slope) {
      const auto expected = total_packs<Real, 3>(
          team, by_game_.packs(), [&, s = packed(slope)](std::size_t k, auto& seen) {
            const Pack<Real> forecast = by_game_.pack(k);
            const Pack<Real> p = sigmoid(clamp(s * forecast, -kSurest, kSurest));
            const Pack<Real> weighted = weights(k) * forecast;
            const Pack<Real> bend = weighted * forecast * p * (1 - p);
            seen.sum[0] += weighted * (p - splat<Pack<Real>>(0.5));
            seen.sum[1] += bend;
            seen.sum[2] += bend * (s * forecast) * (1 - 2 * p);
          });
      const Real prior_bend = kPrior / (slope * slope);
      const Real gradient = expected.sum[0] - observed + kPrior * (typical - 1 / slope);
      const Real bend = expected.sum[1] + prior_bend;
      const Real step = halley(gradient, bend, (expected.sum[2] - 2 * prior_bend) / slope);
      return max(slope + step, slope / 2);
    };
    // The answer if the forecasts were normally distributed.
    const Real linear = 4 * ratio(agreement, spread);
    const Real bent = splat<Real>(std::numbers::pi / 8) * linear * linear * spread / weight;
    const Real guess = linear / sqrt(max(1 - bent, splat<Real>(0.1)));
    const Real slope = find_root(guess * typical > splat<Real>(0.01) ? guess : 2 / typical, 0,
                                 halley_step, Order::kHalley);
    by_game_ = {};
    return slope;
  }

  Training<Real>* training_;
  LinearModel<Real, SquaredLoss> linear_;
  std::span<const double> outcomes_;
  double even_;
  Column<Real>
      by_game_;          ///< Softened margins, and later the forecasts that the slope is fitted to.
  Column<Real> weight_;  ///< By game, unless all are 1.
  Real unit_{};
  std::optional<Real> fitted_slope_;
  bool softened_ = false;
};

template <class Real>
struct Colley : Massey<Real> {
  explicit Colley(Training<Real>& training)
      : Massey<Real>(training, training.games().result, 0.5) {}
};

/// With the extra setting "totals", each competitor's "shares" of them.
State::Arrays details(const Games& games, const Settings<double>& settings, const State& state,
                      const Team& team) {
  if (!settings.has("totals")) {
    return BatchKernel<Massey>::details(games, settings, state, team);
  }
  if (games.margin.empty()) {
    throw std::invalid_argument("the totals are missing");
  }
  const Schedule schedule(games, team);
  return {{"shares", TotalsFit(schedule, settings, team).shares()}};
}

}  // namespace

Kernel colley() { return BatchKernel<Colley>::kernel(); }

Kernel massey() {
  Kernel kernel = BatchKernel<Massey>::kernel();
  kernel.details = details;
  return kernel;
}

}  // namespace formbook::FORMBOOK_ISA
