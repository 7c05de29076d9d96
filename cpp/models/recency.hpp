// A game's weight in a batch fit: its own weight, times factors for its age and its season.
#pragma once

#include "core/column.hpp"
#include "core/schedule.hpp"
#include "core/settings.hpp"
#include "models/resampling.hpp"

namespace formbook::FORMBOOK_ISA {

template <class Real>
class Recency {
 public:
  /// With the games' own weights alone.
  explicit Recency(const Games& games) : games_(&games) {}

  Recency(const Schedule& schedule, const Settings<Real>& settings, const Team& team)
      : games_(&schedule.games) {
    const Real half_life = settings.value_or("half_life", Real{});
    if (any(half_life > 0)) {
      const Pack<Real> rate = packed(ratio(splat<Real>(1), half_life));
      const Pack<Real> shape = packed(settings["decay"]);
      const Pack<Real> power = packed(settings["decay_power"]);
      by_time_ = Factor(schedule.times(), team,
                        [&](Pack<Real> age) { return log_decay(age * rate, shape, power); });
    }
    const Real season_weight = settings["season_weight"];
    if (!games_->season.empty() && any(season_weight != 1)) {
      const Pack<Real> log_step = log(packed(max(season_weight, splat<Real>(kTiny<Lanes>))));
      by_season_ = Factor(schedule.seasons(), team, [&](Pack<Real> age) { return age * log_step; });
    }
    if (!games_->cluster.empty()) {
      by_cluster_ = cluster_factors(*games_, settings);
    }
  }

  /// The part of the weight that the settings decide.
  [[nodiscard]] Real fading(std::size_t g) const {
    if (by_season_.tick_of == nullptr) {
      return by_time_.at(g);
    }
    return max(by_time_.at(g) * by_season_.at(g), splat<Real>(kFloor));
  }

  /// Its logarithm, with no floor.
  [[nodiscard]] Real log_fading(std::size_t g) const {
    return by_time_.log_at(g) + by_season_.log_at(g);
  }

  /// The part that they do not: the game's own weight, as a bootstrap may have redrawn it.
  [[nodiscard]] Real given(std::size_t g) const {
    const Real weight = splat<Real>(games_->weight_of(g));
    return by_cluster_.empty() ? weight
                               : weight * by_cluster_[static_cast<std::size_t>(games_->cluster[g])];
  }

  Real operator()(std::size_t g) const { return fading(g) * given(g); }

  /// Whether every weight is 1.
  [[nodiscard]] bool is_uniform() const {
    return by_time_.tick_of == nullptr && by_season_.tick_of == nullptr && by_cluster_.empty() &&
           games_->weight.empty();
  }

 private:
  /// Old games fade to this and no further. That keeps out subnormal numbers, which are slow, and
  /// leaves every competitor linked to the rest.
  static constexpr double kFloor = 1e-12;

  /// One value for each distinct time. It is 1 for every game when it has no clock.
  struct Factor {
    const std::uint32_t* tick_of = nullptr;
    Column<Real> logarithm;
    Column<Real> value;

    Factor() = default;
    template <class LogOfAge>
    Factor(const Clock& clock, const Team& team, const LogOfAge& log_of_age)
        : tick_of(clock.tick_of.data()),
          logarithm(clock.ticks.size(), team),
          value(clock.ticks.size(), team) {
      for (std::size_t tick = 0; tick < clock.ticks.size(); ++tick) {
        value[tick] = splat<Real>(clock.ticks.back() - clock.ticks[tick]);
      }
      team.for_items(value.packs(), [&](std::size_t k) {
        logarithm.pack(k) = log_of_age(value.pack(k));
        value.pack(k) = max(exp(logarithm.pack(k)), splat<Pack<Real>>(kFloor));
      });
    }

    [[nodiscard]] Real at(std::size_t g) const {
      return tick_of != nullptr ? value[tick_of[g]] : splat<Real>(1);
    }
    [[nodiscard]] Real log_at(std::size_t g) const {
      return tick_of != nullptr ? logarithm[tick_of[g]] : Real{};
    }
  };

  /// The shapes, in the order of the Python declaration. Each is one half at an age of 1.
  template <class V>
  static V log_decay(V age, V shape, V power) {
    const V ln2 = splat<V>(std::numbers::ln2);
    const V exponential = -ln2 * age;
    const V power_law = -power * log(1 + age * (exp(ln2 / power) - 1));
    const V normal = exponential * age;
    const V linear = log(max(1 - age / 2, splat<V>(kTiny<Lanes>)));
    return shape == 0 ? exponential : (shape == 1 ? power_law : (shape == 2 ? normal : linear));
  }

  const Games* games_;
  Factor by_time_;
  Factor by_season_;
  Column<Real> by_cluster_;
};

}  // namespace formbook::FORMBOOK_ISA
