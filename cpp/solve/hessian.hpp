// The matrix of a regression on the schedule graph.
#pragma once

#include "core/brief.hpp"
#include "core/pair_sums.hpp"

namespace formbook::FORMBOOK_ISA {

/// The unknowns are one rating for each node, and then a few coefficients.
///
/// A Newton step needs the gradient exactly, but the Hessian only roughly. So its couplings may be
/// kept `Brief`, which halves the memory that each product reads.
template <class Real>
class Hessian {
 public:
  Hessian(const Graph& schedule_graph, const Team& team)
      : graph(&schedule_graph), diagonal(graph->unknowns(), team) {
    for (std::size_t i = graph->nodes; i < diagonal.size(); ++i) {
      borders.emplace_back(diagonal.size(), team);
    }
  }

  const Graph* graph;
  Column<Real> coupling;               ///< By pair: the entry for its two nodes.
  Buffer<Brief<Real>> brief_coupling;  ///< At most one of these two is in use.
  Column<Real> diagonal;               ///< 0 for an unknown that is held fixed.
  /// By coefficient: its entries for the nodes and for earlier coefficients.
  std::vector<Column<Real>> borders;

  [[nodiscard]] std::size_t nodes() const { return graph->nodes; }
  [[nodiscard]] std::size_t unknowns() const { return diagonal.size(); }
  [[nodiscard]] bool is_brief() const { return !brief_coupling.empty(); }

  /// Makes room for the couplings, which must then be filled in.
  void keep_brief(bool brief) {
    if (brief && !is_brief()) {
      coupling = {};
      brief_coupling = Buffer<Brief<Real>>(graph->pairs());
      ports_ = Buffer<Port>(Scalar<Real> ? graph->nodes : 0);
    } else if (!brief && coupling.empty()) {
      brief_coupling = {};
      coupling = Column<Real>(graph->pairs(), kUnset);
    }
  }

  /// Turns `product` from diagonal * x into the whole matrix times x.
  void add_off_diagonal(const Team& team, const Column<Real>& x, Column<Real>& product) const {
    if (is_brief()) {
      add_brief_couplings(team, x, product);
    } else {
      add_neighbours(*graph, team, items_of(coupling), items_of(x), items_of(product));
    }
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

 private:
  /// Side by side, a node's two numbers cost one cache miss.
  struct Port {
    float value, sum;
  };

  void add_brief_couplings(const Team& team, const Column<Real>& x, Column<Real>& product) const {
    if constexpr (Scalar<Real>) {
      Port* const port = ports_.data();
      team.for_items(graph->nodes, [port, from = x.data()](std::size_t i) {
        port[i] = {.value = shorten(from[i]), .sum = 0};
      });
      add_neighbours(
          *graph, team, items_of(brief_coupling), [port](Node i) { return port[i].value; },
          [port](Node i) -> float& { return port[i].sum; });
      team.for_items(graph->nodes,
                     [port, to = product.data()](std::size_t i) { to[i] += port[i].sum; });
    } else {
      add_neighbours(
          *graph, team,
          [brief = brief_coupling.data()](Pair pair) { return lengthen(brief[pair]); }, items_of(x),
          items_of(product));
    }
  }

  mutable Buffer<Port> ports_;
};

}  // namespace formbook::FORMBOOK_ISA
