// The matrix of a regression on the schedule graph.
#pragma once

#include "core/pair_sums.hpp"

namespace formbook::FORMBOOK_ISA {

/// The unknowns are one rating for each node, and then a few coefficients.
template <class Real>
struct Hessian {
  Hessian(const Graph& schedule_graph, Column<Real>& pair_scratch, const Team& team)
      : graph(&schedule_graph), coupling(&pair_scratch), diagonal(graph->unknowns(), team) {
    for (std::size_t i = graph->nodes; i < diagonal.size(); ++i) {
      borders.emplace_back(diagonal.size(), team);
    }
  }

  const Graph* graph;
  Column<Real>* coupling;  ///< By pair: the entry for its two nodes.
  Column<Real> diagonal;   ///< 0 for an unknown that is held fixed.
  /// By coefficient: its entries for the nodes and for earlier coefficients.
  std::vector<Column<Real>> borders;

  [[nodiscard]] std::size_t nodes() const { return graph->nodes; }
  [[nodiscard]] std::size_t unknowns() const { return diagonal.size(); }

  /// Turns `product` from diagonal * x into the whole matrix times x.
  void add_off_diagonal(const Team& team, const Column<Real>& x, Column<Real>& product) const {
    add_neighbours(*graph, team, *coupling, x, product);
    for (std::size_t c = 0; c < borders.size(); ++c) {
      const Column<Real>& border = borders[c];
      const Pack<Real> coefficient = packed(x[graph->nodes + c]);
      const Real along_border = sum_packs<Real>(team, x.packs(), [&](std::size_t k) {
        product.pack(k) += border.pack(k) * coefficient;
        return border.pack(k) * x.pack(k);
      });
      product[graph->nodes + c] += along_border;
    }
  }
};

}  // namespace formbook::FORMBOOK_ISA
