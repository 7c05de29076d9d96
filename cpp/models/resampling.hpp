// The random parts of a bootstrap replicate. Each lane has its own streams.
//
// It is Rubin's Bayesian bootstrap: a cluster's weight is multiplied by an exponential draw. That
// varies as much as resampling does, but no game ever drops out, so every replicate has a fit.
#pragma once

#include "core/pair_sums.hpp"
#include "core/random_lanes.hpp"
#include "core/settings.hpp"

namespace formbook::FORMBOOK_ISA {

/// By cluster: the mean of one exponential draw for each of its copies.
template <class Real>
Column<Real> cluster_factors(const Games& games, const Settings<Real>& settings) {
  Column<Real> factors(games.copies.size(), kUnset);
  RandomLanes<Real> random(settings.streams(0));
  for (std::size_t cluster = 0; cluster < factors.size(); ++cluster) {
    factors[cluster] = random.mean_of_exponentials(games.copies[cluster]);
  }
  return factors;
}

/// Adds normal noise of the given variances to the nodes' sums, with a total of zero in each group.
///
/// Reweighting a competitor's only game moves nothing, so this noise stands for what the prior and
/// the missing games would have said.
template <class Real, class VarianceOf>
void add_noise(const Groups& groups, const Settings<Real>& settings, const VarianceOf& variance_of,
               Column<Real>& sums) {
  RandomLanes<Real> random(settings.streams(1));
  const auto add_to = [&](std::size_t node) {
    const Real noise = sqrt(variance_of(node)) * random.normal();
    sums[node] += noise;
    return noise;
  };
  cancel_in_groups(groups, add_to, variance_of, sums);
}

}  // namespace formbook::FORMBOOK_ISA
