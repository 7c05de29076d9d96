// A preconditioner for chain-like schedules, and for weights of very unlike sizes: the Hessian's
// diagonal, and its entries along a spanning forest. Eliminating the leaves first solves that
// matrix exactly in linear time.
#pragma once

#include "core/groups.hpp"
#include "solve/hessian.hpp"

namespace formbook::FORMBOOK_ISA {

template <class Real>
class ForestPreconditioner {
 public:
  ForestPreconditioner(std::size_t unknowns, const Team& team)
      : multiplier_(unknowns, team), inverse_pivot_(unknowns, team) {}

  /// Factorises as L D L'.
  void factorise(const Hessian<Real>& hessian, const Team& team) {
    const Graph& graph = *hessian.graph;
    if (forest_.parent.empty()) {
      forest_ = Forest(graph, weaknesses(hessian.coupling, team));
    }
    const std::vector<Node>& parent = forest_.parent;
    multiplier_.clear(team);
    graph.for_rows(team, [&](const Row& row) {
      for (const Pair pair : row.pairs) {
        const Node other = graph.opponent[pair];
        if (parent[row.node] == other) {
          multiplier_[row.node] += hessian.coupling[pair];
        } else if (parent[other] == row.node) {
          multiplier_[other] += hessian.coupling[pair];
        }
      }
    });
    Column<Real>& pivot = inverse_pivot_;
    for (std::size_t i = 0; i < pivot.size(); ++i) {
      // Doubling a root's entry keeps the matrix regular when there is no ridge.
      pivot[i] = hessian.diagonal[i] * splat<Real>(i < graph.nodes && parent[i] == i ? 2 : 1);
    }
    for (const Node node : forest_.leaves_first) {
      pivot[node] = max(pivot[node], hessian.diagonal[node] * kEpsilon<Real>);
      const Real entry = multiplier_[node];
      multiplier_[node] = ratio(entry, pivot[node]);
      pivot[parent[node]] -= entry * multiplier_[node];
    }
    team.for_items(pivot.packs(), [&](std::size_t k) {
      inverse_pivot_.pack(k) = ratio(splat<Pack<Real>>(1), pivot.pack(k));
    });
  }

  void solve(const Column<Real>& right, Column<Real>& x, const Team& team) const {
    team.for_items(x.packs(), [&](std::size_t k) { x.pack(k) = right.pack(k); });
    for (const Node node : forest_.leaves_first) {
      x[forest_.parent[node]] -= multiplier_[node] * x[node];
    }
    team.for_items(x.packs(), [&](std::size_t k) { x.pack(k) *= inverse_pivot_.pack(k); });
    for (const Node node : forest_.leaves_first | std::views::reverse) {
      x[node] -= multiplier_[node] * x[forest_.parent[node]];
    }
  }

 private:
  /// How many times each coupling would have to double to be the strongest, in its worst lane.
  static std::vector<std::uint8_t> weaknesses(const Column<Real>& coupling, const Team& team) {
    std::vector<std::uint8_t> levels(coupling.size());
    team.for_items(levels.size(),
                   [&, strongest = largest_magnitude(team, coupling)](std::size_t pair) {
                     const Real share = ratio(abs(coupling[pair]), strongest);
                     double least = 1;
                     for (std::size_t i = 0; i < kWidth<Real>; ++i) {
                       least = min<double>(lane(share, i), least);
                     }
                     levels[pair] = static_cast<std::uint8_t>(-std::ilogb(max(least, 1e-70)));
                   });
    return levels;
  }

  Forest forest_;
  Column<Real> multiplier_;  ///< By node: L's entry for it and its parent.
  Column<Real> inverse_pivot_;
};

}  // namespace formbook::FORMBOOK_ISA
