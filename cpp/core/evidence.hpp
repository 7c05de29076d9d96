// Adds up what the games say: their weights by pair, and their outcomes by unknown.
#pragma once

#include "core/pair_sums.hpp"

namespace formbook::FORMBOOK_ISA {

/// What one game contributes.
template <class Real>
struct Evidence {
  Real weight{};
  Real lead{};  ///< The weight times a's outcome, on a scale where b's is its negative.
};

namespace detail {

template <class Real, class EvidenceOf>
void sum_fixtures(const Graph& graph, const Team& team, const EvidenceOf& evidence_of,
                  Column<Real>& weight, Column<Real>& observed) {
  const std::array signs{splat<Real>(1), splat<Real>(-1)};
  const auto as_row_sees = [evidence_of, sign = signs.data()](Source source) {
    Evidence<Real> evidence = evidence_of(source.fixture());
    evidence.lead *= sign[source.is_mirrored() ? 1 : 0];
    return evidence;
  };
  observed.clear(team);
  add_to_unknowns(
      graph, team,
      [as_row_sees, source = graph.source.data(), weights = weight.data()](Pair pair) {
        const Evidence<Real> evidence = as_row_sees(source[pair]);
        weights[pair] = evidence.weight;
        return evidence.lead;
      },
      observed);
  const Real at_home = graph.sum_tiles<Real>(team, [&, as_row_sees](const Tile& tile) {
    Real sum{};
    for (const Repeat repeat : tile.repeats) {
      const Evidence<Real> evidence = as_row_sees(repeat.source);
      const Pair pair = tile.first_pair + repeat.pair;
      weight[pair] += evidence.weight;
      observed[repeat.node] += evidence.lead;
      observed[graph.opponent[pair]] -= evidence.lead;
      sum += evidence.lead * splat<Real>(graph.home[pair]);
    }
    return sum;
  });
  if (graph.has_home) {
    observed[graph.nodes] += at_home;
  }
}

}  // namespace detail

/// Adds up evidence_of(game): the weight of each pair, and for each unknown the leads that it has
/// a part in.
template <class Real, class EvidenceOf>
void sum_evidence(const Games& games, const Graph& graph, const Team& team,
                  const EvidenceOf& evidence_of, Column<Real>& weight, Column<Real>& observed) {
  const Cells& cells = graph.cells;
  if (cells.size() == 0) {
    detail::sum_fixtures(graph, team, evidence_of, weight, observed);
    return;
  }
  // A cell may hold millions of games, which is too many to add in single precision.
  struct Cell {
    Wide<Real> weight, lead;
  };
  Buffer<Cell> tables(cells.slices * cells.size());
  team.for_slices(games.size(), cells.slices,
                  [&](std::size_t part, std::size_t first, std::size_t last) {
                    Cell* const table = tables.data() + (part * cells.size());
                    std::fill_n(table, cells.size(), Cell{});
                    const EvidenceOf own = evidence_of;
                    for (std::size_t g = first; g < last; ++g) {
                      const Evidence<Real> evidence = own(g);
                      Cell& cell = table[cells.of(games, g)];
                      cell.weight += widen(evidence.weight);
                      cell.lead += widen(evidence.lead);
                    }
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
  detail::sum_fixtures(graph, team, evidence_of_cell, weight, observed);
}

/// Adds up value_of(game) for each pair.
template <class Real, class ValueOf>
void sum_by_pair(const Games& games, const Graph& graph, const Team& team, const ValueOf& value_of,
                 Column<Real>& sums) {
  Column<Real> unused(graph.unknowns(), team);
  const auto evidence_of = [&](std::size_t g) { return Evidence<Real>{.weight = value_of(g)}; };
  sum_evidence(games, graph, team, evidence_of, sums, unused);
}

}  // namespace formbook::FORMBOOK_ISA
