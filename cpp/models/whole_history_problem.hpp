// The objective of Whole-History Rating, in the form that `Newton` takes.
//
// The unknowns are a rating for each moment, and then the home term. A random walk is a spring
// between successive moments, and the ridge is a spring from the first to the ground.
//
// The preconditioner has two parts. One solves each career with its opponents held still. That is
// blind to a *tide*, which lifts everyone who plays at one time and so changes no game. The other
// solves for the tide, which is one more chain, with an item for each tick.
#pragma once

#include "models/whole_history_chains.hpp"
#include "solve/regression.hpp"

namespace formbook::FORMBOOK_ISA {

template <class Real>
class CareerHessian {
 public:
  CareerHessian(const Careers& careers, const Team& team)
      : chains(careers.moments, team),
        tides(careers.ticks, team),
        curvature(careers.meetings.size(), kUnset),
        careers_(&careers),
        team_(team),
        tide_(careers.ticks.size(), team) {}

  Chains<Real> chains;
  Chains<Real> tides;
  Column<Real> curvature;  ///< By meeting.
  Real home_prior{};
  Real home_curvature{};  ///< 0 if the home term is fixed.

  [[nodiscard]] std::size_t nodes() const { return careers_->moments.size(); }
  [[nodiscard]] std::size_t unknowns() const { return nodes() + 1; }

  Real multiply(const Column<Real>& x, Column<Real>& product) const {
    const Links& moments = careers_->moments;
    std::vector<Real> energies(moments.blocks());
    team_.for_each(energies.size(), [&](std::size_t block) {
      energies[block] = chains.stretch(moments.starts[block], moments.starts[block + 1], x.data(),
                                       1, product.data());
    });
    const Real home = x[nodes()];
    const auto sums = careers_->sum_eras<Totals<Real, 2>>(
        team_, std::array<const Real*, 2>{x.data(), product.data()},
        [&](std::size_t first, std::size_t last) {
          const std::array home_term{-home, Real{}, home};
          const Real* const term = &home_term[1];
          const Careers::Meeting* const meetings = careers_->meetings.data();
          const Real* const weight = curvature.data();
          const Real* const in = x.data();
          Real* const out = product.data();
          Real energy{};
          Real at_home{};
          for (std::size_t m = first; m < last; ++m) {
            const auto [a, b, side] = meetings[m];
            const Real gap = in[a] - in[b] + term[side];
            const Real flow = weight[m] * gap;
            out[a] += flow;
            out[b] -= flow;
            energy += flow * gap;
            at_home += flow * splat<Real>(side);
          }
          return Totals<Real, 2>{.sum = {energy, at_home}};
        });
    product[nodes()] = sums.sum[1] + home_prior * home;
    return add_up(energies) + sums.sum[0] + home_prior * home * home;
  }

  void precondition(const Column<Real>& residual, Column<Real>& z) const {
    sum_by_tick(residual);
    tides.solve(0, tide_.size(), tide_.data());
    careers_->moments.for_blocks(team_, [&](std::size_t ground, std::size_t end) {
      const std::uint32_t* const tick_of = careers_->tick_of.data();
      const Real* const tide = tide_.data();
      Real* const out = z.data();
      std::copy(residual.data() + ground, residual.data() + end, out + ground);
      chains.solve(ground, end, out);
      for (std::size_t i = ground; i < end; ++i) {
        out[i] += tide[tick_of[i]];
      }
    });
    z[nodes()] = ratio(residual[nodes()], home_curvature);
  }

 private:
  void sum_by_tick(const Column<Real>& by_moment) const {
    const std::vector<Careers::Era>& eras = careers_->eras;
    tide_.clear(team_);
    team_.for_each(eras.size() - 1, [&](std::size_t era) {
      const std::uint32_t* const tick_of = careers_->tick_of.data();
      const Real* const values = by_moment.data();
      Real* const sums = tide_.data();
      for (std::size_t block = 0; block < careers_->moments.blocks(); ++block) {
        const std::size_t end = eras[era + 1].first_moment[block];
        for (std::size_t i = eras[era].first_moment[block]; i < end;) {
          const std::uint32_t tick = tick_of[i];
          Real run{};
          for (; i < end && tick_of[i] == tick; ++i) {
            run += values[i];
          }
          sums[tick] += run;
        }
      }
    });
  }

  const Careers* careers_;
  Team team_;
  mutable Column<Real> tide_;  ///< By tick; working memory.
};

template <class Real>
class CareerProblem {
 public:
  CareerProblem(const Careers& careers, const Team& team)
      : hessian(careers, team),
        descent(hessian.unknowns(), team),
        careers_(&careers),
        team_(team) {}

  CareerHessian<Real> hessian;
  Column<Real> descent;  ///< Minus the gradient.

  /// Returns the stiffest.
  Real set_springs(Real drift, Real ridge) {
    const Careers& careers = *careers_;
    const auto spring_over = [drift](double time) {
      constexpr double kLeastStep = 1e-9;  // A stiffer spring would swamp the games beside it.
      return 1 / max(drift * splat<Real>(time), splat<Real>(kLeastStep));
    };
    careers.moments.for_blocks(team_, [&](Moment ground, Moment end) {
      for (Moment i = ground + 1; i < end; ++i) {
        const Moment before = careers.moments.previous[i];
        const Real walk = spring_over(careers.time_of(i) - careers.time_of(before));
        hessian.chains.spring[i] = before == ground ? ridge : walk;
      }
    });

    // A smooth tide stretches every career that is under way, and each first rating's ridge.
    std::vector<std::int32_t> arrivals(careers.times.size());
    std::vector<std::int32_t> departures(careers.times.size());
    for (const Careers::Career& career : careers.careers) {
      ++arrivals[career.first_tick];
      ++departures[career.last_tick];
    }
    Chains<Real>& tides = hessian.tides;
    std::int32_t under_way = 0;
    for (std::size_t tick = 1; tick < careers.times.size(); ++tick) {
      tides.spring[tick] =
          splat<Real>(under_way) * spring_over(careers.times[tick] - careers.times[tick - 1]);
      tides.own[tick] = splat<Real>(arrivals[tick]) * ridge;
      under_way += arrivals[tick] - departures[tick];
    }
    tides.factorise(0, careers.times.size());
    return largest_magnitude(team_, hessian.chains.spring);
  }

  /// Returns max |x|.
  Real linearise(const Objective<Real>& objective, const Column<Real>& x) {
    Chains<Real>& chains = hessian.chains;
    careers_->moments.for_blocks(team_, [&](std::size_t ground, std::size_t end) {
      chains.stretch(ground, end, x.data(), -1, descent.data());
      std::fill(chains.own.data() + ground, chains.own.data() + end, Real{});
    });
    const std::size_t home = hessian.nodes();
    const auto for_home = careers_->sum_eras<Totals<Real, 2>>(
        team_, std::array<const Real*, 3>{x.data(), descent.data(), chains.own.data()},
        [&](std::size_t first, std::size_t last) { return add_games(x, first, last); });
    careers_->moments.for_blocks(
        team_, [&](std::size_t ground, std::size_t end) { chains.factorise(ground, end); });
    hessian.home_prior = objective.coefficient_ridge;
    hessian.home_curvature =
        objective.home_is_fixed ? Real{} : hessian.home_prior + for_home.sum[1];
    descent[home] = for_home.sum[0] - hessian.home_prior * x[home];
    return largest_magnitude(team_, x);
  }

 private:
  /// Returns the home term's descent and curvature.
  Totals<Real, 2> add_games(const Column<Real>& x, std::size_t first, std::size_t last) {
    const Careers::Meeting* const meetings = careers_->meetings.data();
    const double* const weight = careers_->weight.data();
    const double* const lead = careers_->lead.data();
    const Real* const rating = x.data();
    Real* const downhill = descent.data();
    Real* const own = hessian.chains.own.data();
    Real* const curvatures = hessian.curvature.data();
    const Real home = x[hessian.nodes()];
    const Real one = splat<Real>(1);
    Real home_descent{};
    Real home_curvature{};
    for (std::size_t m = first; m < last; ++m) {
      const auto [a, b, side] = meetings[m];
      const Real gap = rating[a] - rating[b] + home * splat<Real>(side);
      const auto [mean, variance] = LogisticLoss::at(LogisticLoss::lift(gap), one, one);
      const Real surprise = splat<Real>(lead[m]) - splat<Real>(weight[m]) * mean;
      const Real curvature = splat<Real>(weight[m]) * variance;
      downhill[a] += surprise;
      downhill[b] -= surprise;
      own[a] += curvature;
      own[b] += curvature;
      curvatures[m] = curvature;
      home_descent += surprise * splat<Real>(side);
      home_curvature += curvature * splat<Real>(side * side);
    }
    return {.sum = {home_descent, home_curvature}};
  }

  const Careers* careers_;
  Team team_;
};

}  // namespace formbook::FORMBOOK_ISA
