// Adds up what the games say: their weights by pair, and their outcomes by unknown.
#pragma once

#include <tuple>

#include "core/pair_sums.hpp"

namespace formbook::FORMBOOK_ISA {

/// What one game contributes.
template <class Real>
struct Evidence {
  Real weight{};
  Real lead{};  ///< The weight times a's outcome, on a scale where b's is its negative.
};

namespace detail {

template <class Real, class ValueOf>
void sum_weights(const Graph& graph, const Team& team, const ValueOf& value_of,
                 Column<Real>& sums) {
  team.for_each(graph.tiles.size(), [&](std::size_t t) {
    const Tile& tile = graph.tiles[t];
    const ValueOf own = value_of;
    const Source* const source = graph.source.data() + tile.first_pair;
    Real* const sum = sums.data() + tile.first_pair;
    for (std::size_t pair = 0, pairs = tile.pairs(); pair < pairs; ++pair) {
      sum[pair] = own(source[pair].fixture());
    }
    for (const Repeat repeat : tile.repeats) {
      sum[repeat.pair] += own(repeat.source.fixture());
    }
  });
}

/// In the fixtures' own order, since a large graph's would miss the cache for every one.
template <class Real, class LeadOf>
void sum_leads(const Games& fixtures, const Graph& graph, const Team& team, const LeadOf& lead_of,
               Column<Real>& observed) {
  const std::size_t competitors = fixtures.competitors;
  const std::size_t slices = std::bit_floor(
      slice_count(fixtures.size(), std::max<std::size_t>(100'000, 5 * competitors), 64));
  Buffer<Real> tables(slices * competitors);
  std::vector<Real> at_home(slices);
  team.for_slices(fixtures.size(), slices,
                  [&](std::size_t part, std::size_t first, std::size_t last) {
                    Real* const table = tables.data() + (part * competitors);
                    std::fill_n(table, competitors, Real{});
                    const LeadOf own = lead_of;
                    const auto [a, b, home] = std::tuple(fixtures.a, fixtures.b, fixtures.home);
                    Wide<Real> sum{};
                    for (std::size_t g = first; g < last; ++g) {
                      const Real lead = own(g);
                      table[a[g]] += lead;
                      table[b[g]] -= lead;
                      if (!home.empty()) {
                        sum += widen(lead * splat<Real>(home[g]));
                      }
                    }
                    at_home[part] = narrow(sum);
                  });
  team.for_items(competitors, [&](std::size_t code) {
    if (const Node node = graph.node_of[code]; node < graph.nodes) {
      Real sum{};
      for (std::size_t part = 0; part < slices; ++part) {
        sum += tables[(part * competitors) + code];
      }
      observed[node] = sum;
    }
  });
  if (graph.has_home) {
    observed[graph.nodes] = add_up(at_home);
  }
  for (std::size_t c = 0; c < graph.covariates.size(); ++c) {
    observed[graph.unknown_of_covariate(c)] = team.sum<Real>(
        fixtures.size(), [&, scale = graph.covariates[c].scale](std::size_t g, Real& sum) {
          sum += lead_of(g) * splat<Real>(fixtures.covariates[c][g] / scale);
        });
  }
}

template <class Real, class EvidenceOf>
void sum_fixtures(const Games& fixtures, const Graph& graph, const Team& team,
                  const EvidenceOf& evidence_of, Column<Real>& weight, Column<Real>& observed) {
  sum_weights(graph, team, [=](std::size_t g) { return evidence_of(g).weight; }, weight);
  if (!observed.empty()) {
    sum_leads(fixtures, graph, team, [=](std::size_t g) { return evidence_of(g).lead; }, observed);
  }
}

}  // namespace detail

/// Adds up evidence_of(game): the weight of each pair, and for each unknown the leads that it has
/// a part in, unless `observed` is empty.
template <class Real, class EvidenceOf>
void sum_evidence(const Games& games, const Graph& graph, const Team& team,
                  const EvidenceOf& evidence_of, Column<Real>& weight, Column<Real>& observed) {
  const Cells& cells = graph.cells;
  if (cells.size() == 0) {
    detail::sum_fixtures(games, graph, team, evidence_of, weight, observed);
    return;
  }
  // A cell may hold millions of games, which is too many to add in single precision.
  struct Cell {
    Wide<Real> weight, lead;
  };
  Buffer<Cell> tables(cells.slices * cells.size());
  team.for_slices(
      games.size(), cells.slices, [&](std::size_t part, std::size_t first, std::size_t last) {
        Cell* const table = tables.data() + (part * cells.size());
        std::fill_n(table, cells.size(), Cell{});
        cells.for_games(games, first, last, [table, evidence_of](std::size_t g, std::size_t cell) {
          const Evidence<Real> evidence = evidence_of(g);
          table[cell].weight += widen(evidence.weight);
          table[cell].lead += widen(evidence.lead);
        });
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
  detail::sum_fixtures(cells.fixtures(), graph, team, evidence_of_cell, weight, observed);
}

/// Adds up value_of(game) for each pair.
template <class Real, class ValueOf>
void sum_by_pair(const Games& games, const Graph& graph, const Team& team, const ValueOf& value_of,
                 Column<Real>& sums) {
  Column<Real> unused;
  const auto evidence_of = [&](std::size_t g) { return Evidence<Real>{.weight = value_of(g)}; };
  sum_evidence(games, graph, team, evidence_of, sums, unused);
}

}  // namespace formbook::FORMBOOK_ISA
