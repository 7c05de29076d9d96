// Passes that carry numbers from games to pairs, and from pairs to nodes.
#pragma once

#include "core/column.hpp"
#include "core/graph.hpp"

namespace formbook::FORMBOOK_ISA {

/// What one game contributes.
template <class Real>
struct Evidence {
  Real weight{};
  Real lead{};   ///< The weight times a's outcome, on a scale where b's is its negative.
  Real drawn{};  ///< The weight, if the game was a draw.
};

namespace detail {

template <class Real, class EvidenceOf>
Real sum_fixtures(const Graph& graph, const Team& team, const EvidenceOf& evidence_of,
                  Column<Real>& weight, Column<Real>& lead) {
  std::vector<Wide<Real>> drawn(graph.tiles.size());
  team.for_each(graph.tiles.size(), [&](std::size_t t) {
    const Tile& tile = graph.tiles[t];
    Real* const weights = weight.data() + tile.first_pair;
    Real* const leads = lead.data() + tile.first_pair;
    std::fill_n(weights, tile.pairs(), Real{});
    std::fill_n(leads, tile.pairs(), Real{});
    Wide<Real> tile_drawn{};
    for (const Placement placement : tile.placements) {
      const Evidence<Real> evidence = evidence_of(placement.fixture);
      weights[placement.pair] += evidence.weight;
      leads[placement.pair] +=
          evidence.lead * splat<Real>(1 - (2 * static_cast<int>(placement.mirrored)));
      tile_drawn += widen(evidence.drawn);
    }
    drawn[t] = tile_drawn;
  });
  return narrow(add_up(drawn));
}

}  // namespace detail

/// Adds up evidence_of(game) for each pair, as seen by its row. Returns the weight of all draws.
template <class Real, class EvidenceOf>
Real sum_by_pair(const Games& games, const Graph& graph, const Team& team,
                 const EvidenceOf& evidence_of, Column<Real>& weight, Column<Real>& lead) {
  const Cells& cells = graph.cells;
  if (cells.size() == 0) {
    return detail::sum_fixtures(graph, team, evidence_of, weight, lead);
  }
  // A cell may hold millions of games, which is too many to add in single precision.
  struct Cell {
    Wide<Real> weight, lead;
  };
  Buffer<Cell> tables(cells.slices * cells.size());
  std::vector<Wide<Real>> drawn(cells.slices);
  team.for_slices(games.size(), cells.slices,
                  [&](std::size_t part, std::size_t first, std::size_t last) {
                    Cell* const table = tables.data() + (part * cells.size());
                    std::fill_n(table, cells.size(), Cell{});
                    Wide<Real> slice_drawn{};
                    for (std::size_t g = first; g < last; ++g) {
                      const Evidence<Real> evidence = evidence_of(g);
                      Cell& cell = table[cells.of(games, g)];
                      cell.weight += widen(evidence.weight);
                      cell.lead += widen(evidence.lead);
                      slice_drawn += widen(evidence.drawn);
                    }
                    drawn[part] = slice_drawn;
                  });
  for (std::size_t part = 1; part < cells.slices; ++part) {
    for (const std::uint32_t cell : cells.used) {
      tables[cell].weight += tables[(part * cells.size()) + cell].weight;
      tables[cell].lead += tables[(part * cells.size()) + cell].lead;
    }
  }
  const auto evidence_of_cell = [&](std::size_t fixture) {
    const Cell& cell = tables[cells.used[fixture]];
    return Evidence<Real>{.weight = narrow(cell.weight), .lead = narrow(cell.lead)};
  };
  detail::sum_fixtures(graph, team, evidence_of_cell, weight, lead);
  return narrow(add_up(drawn));
}

/// sums[i] += the sum of weight[pair] * values[j] over the pairs (i, j). This is the hot loop.
template <class Real>
void add_neighbours(const Graph& graph, const Team& team, const Column<Real>& weight,
                    const Column<Real>& values, Column<Real>& sums) {
  graph.for_rows(team, [opponent = graph.opponent.data(), weights = weight.data(),
                        in = values.data(), out = sums.data()](const Row& row) {
    const Real own = in[row.node];
    Real sum = out[row.node];
    for (const Pair pair : row.pairs) {
      const Node other = opponent[pair];
      const Real pair_weight = weights[pair];
      sum += pair_weight * in[other];
      out[other] += pair_weight * own;
    }
    out[row.node] = sum;
  });
}

}  // namespace formbook::FORMBOOK_ISA
