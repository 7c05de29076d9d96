// The random parts of a bootstrap replicate. Each lane has its own streams.
//
// It is Rubin's Bayesian bootstrap: a cluster's weight is multiplied by an exponential draw. That
// varies as much as resampling does, but no game ever drops out, so every replicate has a fit.
#pragma once

#include "core/pair_sums.hpp"
#include "core/settings.hpp"

namespace formbook::FORMBOOK_ISA {

/// By cluster: the mean of one exponential draw for each of its copies.
template <class Real>
Column<Real> cluster_factors(const Games& games, const Settings<Real>& settings, const Team& team) {
  Column<Real> factors(games.copies.size(), team);
  auto streams = settings.streams(0);
  for (std::size_t cluster = 0; cluster < factors.size(); ++cluster) {
    const double copies = games.copies[cluster];
    factors[cluster] =
        copies == 1
            ? -log(from_lanes<Real>(
                  [&](std::size_t i) { return 1e-30 + streams[i].uniform() * (1 - 1e-7); }))
            : from_lanes<Real>([&](std::size_t i) { return streams[i].gamma(copies) / copies; });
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
  auto streams = settings.streams(1);
  const auto add_to = [&](std::size_t node) {
    const Real noise = sqrt(variance_of(node)) *
                       from_lanes<Real>([&](std::size_t i) { return streams[i].normal(); });
    sums[node] += noise;
    return noise;
  };
  cancel_in_groups(groups, add_to, variance_of, sums);
}

}  // namespace formbook::FORMBOOK_ISA
