// What a Poisson fit keeps for a pair. Each side scores at a rate of its own, so most come in twos.
#pragma once

#include "core/attacks.hpp"
#include "core/column.hpp"

namespace formbook::FORMBOOK_ISA {

struct TwoLanes {
  Lanes first, second;

  Lanes operator[](std::size_t i) const { return i == 0 ? first : second; }
  TwoLanes operator+(const TwoLanes& y) const { return {first + y.first, second + y.second}; }
  TwoLanes operator-(const TwoLanes& y) const { return {first - y.first, second - y.second}; }
  TwoLanes operator*(const TwoLanes& y) const { return {first * y.first, second * y.second}; }
  void operator+=(const TwoLanes& y) { *this = *this + y; }
  void operator-=(const TwoLanes& y) { *this = *this - y; }
};
using TwoDoubles [[gnu::vector_size(2 * sizeof(double))]] = double;

/// For a node: its attack and its defence. For a pair: what meets the opponent's attack and what
/// meets the opponent's defence.
template <class Real>
using Two = std::conditional_t<Scalar<Real>, TwoDoubles, TwoLanes>;

// NOLINTBEGIN(*-reinterpret-cast): a column may be read as twos of its items
template <class Real>
Two<Real>* twos(Column<Real>& column) {
  return reinterpret_cast<Two<Real>*>(column.data());
}
template <class Real>
const Two<Real>* twos(const Column<Real>& column) {
  return reinterpret_cast<const Two<Real>*>(column.data());
}
// NOLINTEND(*-reinterpret-cast)

template <class T>
T swapped(const T& two) {
  return T{two[1], two[0]};
}

/// By a pair's `home` plus one: `away` for each side, but for the one that is at home.
template <class Real>
std::array<Two<Real>, 3> by_venue(Real opponent_at_home, Real away, Real row_at_home) {
  return {Two<Real>{opponent_at_home, away}, Two<Real>{away, away}, Two<Real>{away, row_at_home}};
}

/// One pack of +1 for each attack, -1 for each defence, and 0 beyond them.
template <class Real>
Pack<Real> roles(std::size_t ratings, std::size_t pack) {
  const auto turns = from_lanes<Pack<Real>>(
      [&](std::size_t i) { return (Scalar<Real> ? i : pack) % 2 == 0 ? 1.0 : -1.0; });
  return turns * ones_below<Real>(ratings, pack);
}

/// One side's scoring in a pair.
struct Scoring {
  std::uint32_t attack, defence;
  std::uint32_t slot;  ///< In a column of twos by pair.
  std::int32_t at_home;

  /// `side` is 0 for the opponent's, and 1 for the row's.
  static Scoring of(const Graph& graph, Node node, Pair pair, std::uint32_t side) {
    const std::array nodes{graph.opponent[pair], node};
    return {.attack = 2 * nodes[side],
            .defence = (2 * nodes[1 - side]) + 1,
            .slot = (2 * pair) + side,
            .at_home = graph.home[pair] == (2 * static_cast<int>(side)) - 1 ? 1 : 0};
  }
};

/// A pair's games of one low score. The correction depends on the rates of those who got no goal.
template <class Real, std::size_t kGoalless>
struct LowGames {
  std::array<Scoring, kGoalless> goalless;
  Real weight;
  Real curvature;  ///< Of the correction, in the sum of those log rates.
};

/// By tile.
template <class Real, std::size_t kGoalless>
using LowLists = std::vector<std::vector<LowGames<Real, kGoalless>>>;

inline std::size_t index_of(const Tile& tile, const Graph& graph) {
  return static_cast<std::size_t>(&tile - graph.tiles.data());
}

}  // namespace formbook::FORMBOOK_ISA
