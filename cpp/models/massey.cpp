// Massey: weighted least squares of margins on rating differences, and a logistic link from the
// forecast margin to the expected score.
#include "models/batch.hpp"
#include "models/linear.hpp"

namespace formbook::FORMBOOK_ISA {
namespace {

template <class Real>
class Massey {
 public:
  explicit Massey(Training<Real>& training)
      : training_(&training), linear_(training), margin_(training.games().size(), training.team) {
    if (training.games().margin.empty()) {
      throw std::invalid_argument("Massey needs margins");
    }
  }

  Outcome<Real> fit(const Settings<Real>& settings, Column<Real>& x) {
    const Recency<Real> recency(*training_->schedule, settings, training_->team);
    const Real largest = soften_margins(settings.value_or("margin_cap", Real{}));
    training_->gather(recency, [&](std::size_t g) { return margin_[g]; });
    // Margins of up to 100 get the tolerance as it stands, and others in proportion.
    const Outcome<Real> outcome = linear_.fit(settings, {}, largest / 100, x);
    slope_ =
        settings.value_or("slope", any(is_nan(settings["slope"])) ? fit_slope(recency, x) : Real{});
    return outcome;
  }

  [[nodiscard]] Link<Real> link(const Settings<Real>& settings, const Column<Real>& x) const {
    const Real slope = slope_ * settings["scale"];
    const Real home = settings.value_or("home_advantage", linear_.home_advantage(x));
    return {.slope = slope, .home = slope * home, .home_advantage = home};
  }

 private:
  /// Sums over the games, weighted.
  struct Moments {
    Wide<Real> weight{};
    Wide<Real> margin_squared{};
    Wide<Real> forecast_times_result{};  ///< With the result measured from one half.

    Moments& operator+=(const Moments& other) {
      weight += other.weight;
      margin_squared += other.margin_squared;
      forecast_times_result += other.forecast_times_result;
      return *this;
    }
  };

  /// cap tanh(margin / cap), where there is a cap. Returns the largest.
  Real soften_margins(Real cap) {
    training_->team.for_items(margin_.size(),
                              [&, given = training_->games().margin](std::size_t g) {
                                margin_[g] = splat<Real>(given[g]);
                              });
    if (any(cap > 0)) {
      training_->team.for_items(margin_.packs(), [&, c = packed(cap)](std::size_t k) {
        margin_.pack(k) = c > 0 ? c * tanh(ratio(margin_.pack(k), c)) : margin_.pack(k);
      });
    }
    return largest_magnitude(training_->team, margin_);
  }

  /// Replaces each margin by its forecast from the other games, and stores the game's weight.
  ///
  /// Ratings flatter the games that made them. Seen as a circuit, the other games join a and b
  /// through a resistance of about 1 / W_a + 1 / W_b, which gives each game's leverage.
  Moments leave_each_game_out(const Recency<Real>& recency, const Column<Real>& x) {
    constexpr double kMostLeverage =
        20;  // Beyond this, the other games say nothing about the pair.
    const Games& games = training_->games();
    const Graph& graph = training_->graph();
    const Real home = linear_.home_advantage(x);
    struct Side {
      Real rating, weight;
    };
    Buffer<Side> sides(games.competitors);
    for (std::size_t code = 0; code < games.competitors; ++code) {
      if (const Node node = graph.node_of[code]; node < graph.nodes) {
        sides[code] = {.rating = x[node], .weight = linear_.hessian().diagonal[node]};
      }
    }
    return training_->team.template sum<Moments>(games.size(), [&](std::size_t g, Moments& sums) {
      const Side& a = sides[games.side_a(g)];
      const Side& b = sides[games.side_b(g)];
      const Real fitted = a.rating - b.rating + home * splat<Real>(games.home_of(g));
      // A weight of 2 stands for two games, and only one of them is left out.
      const Real out = recency.fading(g) * splat<Real>(std::min(games.weight_of(g), 1.0));
      const Real own = out * (a.weight + b.weight - 2 * out);
      const Real others = (a.weight - out) * (b.weight - out);
      const Mask<Real> informed = own < others * splat<Real>(kMostLeverage) && own > 0;
      const Real forecast = informed ? fitted + own / others * (fitted - margin_[g]) : Real{};
      const Real weight = recency(g);
      sums.weight += widen(weight);
      sums.margin_squared += widen(weight * margin_[g] * margin_[g]);
      sums.forecast_times_result += widen(weight * forecast * splat<Real>(games.result[g] - 0.5));
      margin_[g] = forecast;
      weight_[g] = weight;
    });
  }

  /// Logistic regression of results on those forecasts, with no intercept. A gamma prior, worth
  /// a few games, keeps the slope positive and near 1 / (a typical margin).
  Real fit_slope(const Recency<Real>& recency, const Column<Real>& x) {
    constexpr Element<Real> kPrior = 2;
    const Team& team = training_->team;
    if (weight_.empty()) {
      weight_ = Column<Real>(margin_.size(), team);
    }
    const Moments moments = leave_each_game_out(recency, x);
    const Real mean_square = narrow(moments.margin_squared / moments.weight);
    const Real typical = mean_square > 0 ? sqrt(mean_square) : splat<Real>(1);
    const auto newton_step = [&](Real slope) {
      const auto expected = total_packs<Real, 2>(
          team, margin_.packs(), [&, s = packed(slope)](std::size_t k, auto& seen) {
            const Pack<Real> p = sigmoid(clamp(s * margin_.pack(k), -kSurest, kSurest));
            const Pack<Real> weighted = weight_.pack(k) * margin_.pack(k);
            seen.sum[0] += weighted * (p - splat<Pack<Real>>(0.5));
            seen.sum[1] += weighted * margin_.pack(k) * p * (1 - p);
          });
      const Real gradient =
          expected.sum[0] - narrow(moments.forecast_times_result) + kPrior * (typical - 1 / slope);
      return max(slope - gradient / (expected.sum[1] + kPrior / (slope * slope)), slope / 2);
    };
    return find_root(2 / typical, 0, newton_step);
  }

  Training<Real>* training_;
  LinearModel<Real, SquaredLoss> linear_;
  Column<Real> margin_;  ///< By game.
  Column<Real> weight_;  ///< By game, when the slope is fitted.
  Real slope_{};
};

}  // namespace

Kernel massey() { return batch_kernel<Massey>(); }

}  // namespace formbook::FORMBOOK_ISA
