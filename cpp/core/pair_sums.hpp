// Passes that carry numbers between pairs and nodes.
#pragma once

#include "core/column.hpp"
#include "core/groups.hpp"

namespace formbook::FORMBOOK_ISA {

/// r_i - r_j + gamma home + beta . covariates, for a pair in the row of node i.
template <class Real>
Real difference(const Graph& graph, const Column<Real>& x, Node node, Pair pair) {
  Real sum = x[node] - x[graph.opponent[pair]];
  if (graph.has_home) {
    sum += x[graph.nodes] * splat<Real>(graph.home[pair]);
  }
  for (std::size_t c = 0; c < graph.covariates.size(); ++c) {
    sum += x[graph.unknown_of_covariate(c)] * splat<Real>(graph.covariates[c].values[pair]);
  }
  return sum;
}

/// The sum over the pairs of value_of(pair) times a covariate.
template <class Real, class ValueOf>
Real along_covariate(const Graph& graph, std::size_t c, const Team& team, const ValueOf& value_of) {
  return team.sum<Real>(
      graph.pairs(), [&, values = graph.covariates[c].values.data()](std::size_t pair, Real& sum) {
        sum += value_of(static_cast<Pair>(pair)) * splat<Real>(values[pair]);
      });
}

/// The transpose of `difference`: adds value_of(pair) to each unknown, times its part in the pair.
template <class Real, class ValueOf>
void add_to_unknowns(const Graph& graph, const Team& team, const ValueOf& value_of,
                     Column<Real>& sums) {
  const Real at_home =
      graph.sum_rows<Real>(team, [&, opponent = graph.opponent.data(), home = graph.home.data(),
                                  out = sums.data()](const Row& row) {
        Real own{};
        Real own_at_home{};
        for (const Pair pair : row.pairs) {
          const Real value = value_of(pair);
          own += value;
          own_at_home += value * splat<Real>(home[pair]);
          out[opponent[pair]] -= value;
        }
        out[row.node] += own;
        return own_at_home;
      });
  if (graph.has_home) {
    sums[graph.nodes] += at_home;
  }
  for (std::size_t c = 0; c < graph.covariates.size(); ++c) {
    sums[graph.unknown_of_covariate(c)] += along_covariate<Real>(graph, c, team, value_of);
  }
}

/// Takes each group's total of excess_of(node) off its nodes' values, in proportion to
/// share_of(node).
template <class Real, class ExcessOf, class ShareOf>
void cancel_in_groups(const Groups& groups, const ExcessOf& excess_of, const ShareOf& share_of,
                      Column<Real>& values) {
  struct Sums {
    Wide<Real> excess, share;
  };
  std::vector<Sums> sums(groups.sizes.size());
  for (std::size_t node = 0; node < groups.group_of.size();) {
    // Nearly all nodes are in one group, so its sums stay in registers for long runs.
    const std::uint32_t group = groups.group_of[node];
    Sums run = sums[group];
    for (; node < groups.group_of.size() && groups.group_of[node] == group; ++node) {
      run.excess += widen(excess_of(node));
      run.share += widen(share_of(node));
    }
    sums[group] = run;
  }
  std::vector<Real> rate(sums.size());
  std::ranges::transform(sums, rate.begin(), [](const Sums& sum) {
    return ratio(narrow(sum.excess), narrow(sum.share));
  });
  for (std::size_t node = 0; node < groups.group_of.size(); ++node) {
    values[node] -= rate[groups.group_of[node]] * share_of(node);
  }
}

/// sum_at(i) += weight_of(pair) * value_at(j), both ways for each pair (i, j). This is the hot
/// loop.
template <class WeightOf, class ValueAt, class SumAt>
void add_neighbours(const Graph& graph, const Team& team, const WeightOf& weight_of,
                    const ValueAt& value_at, const SumAt& sum_at) {
  graph.for_rows(team, [=, opponent = graph.opponent.data()](const Row& row) {
    const auto own = value_at(row.node);
    auto sum = sum_at(row.node);
    for (const Pair pair : row.pairs) {
      const Node other = opponent[pair];
      const auto weight = weight_of(pair);
      sum += weight * value_at(other);
      sum_at(other) += weight * own;
    }
    sum_at(row.node) = sum;
  });
}

/// Items by index, as a function that a loop can keep in a register.
template <class Items>
auto items_of(Items& items) {
  return [first = items.data()](std::size_t i) -> auto& { return first[i]; };
}

}  // namespace formbook::FORMBOOK_ISA
