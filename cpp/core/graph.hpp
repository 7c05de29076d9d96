// The schedule graph: who has met whom, laid out for fast passes.
//
// A *node* is a competitor who has games. A *pair* stands for all the games between two nodes at
// one kind of venue. It is stored once, in the row of its less active node, so a pass gathers from
// and scatters to the busy nodes, which stay in cache.
//
// A large graph is cut into *tiles*. Nodes are dealt into blocks, and a tile holds the pairs
// between two blocks. In each *round*, block p meets block p XOR round, so no two tiles share a
// node: they run in parallel without atomics, and with the same bits at any thread count.
#pragma once

#include <cstdint>
#include <ranges>
#include <vector>

#include "core/buffer.hpp"
#include "core/games.hpp"
#include "core/team.hpp"

namespace formbook {

using Node = std::uint32_t;
using Pair = std::uint32_t;

/// A pass may read the opponent of so many pairs ahead, to ask for its memory in good time.
inline constexpr Pair kLookAhead = 24;

struct Row {
  Node node;
  std::ranges::iota_view<Pair, Pair> pairs;
};

/// A fixture, and which way round a pair has it. A fixture is a game or, in a graph with cells, a
/// cell.
struct Source {
  std::uint32_t code;  ///< Twice the fixture, plus one if the pair's row is side b.

  [[nodiscard]] std::size_t fixture() const { return code >> 1U; }
  /// Turns side a's view into the row's.
  [[nodiscard]] int sign() const { return 1 - (2 * static_cast<int>(code & 1U)); }
};

/// A fixture that is not its pair's first.
struct Repeat {
  Source source;
  Pair pair;  ///< Counted from the tile's first.
};

/// A covariate for each pair, as seen by its row. Such pairs are single games.
struct Covariate {
  Buffer<double> values;  ///< In units of `scale`, so that one tolerance and one prior suit all.
  double scale = 1;       ///< The root mean square of those that were given.
};

struct Tile {
  struct RowEnd {
    Node node;
    Pair end;  ///< Counted from the tile's first.
  };
  Buffer<RowEnd> rows;
  Buffer<Repeat> repeats;
  Pair first_pair = 0;

  [[nodiscard]] Pair pairs() const { return rows.empty() ? 0 : rows[rows.size() - 1].end; }

  /// With a copy of `visit`, and in a function of its own, the loop keeps everything in registers.
  template <class Visit>
  [[gnu::noinline]] void for_rows(const Visit visit) const {
    const Pair offset = first_pair;
    Pair first = offset;
    for (const auto [node, end] : rows) {
      visit(Row{.node = node, .pairs = {first, offset + end}});
      first = offset + end;
    }
  }

  /// The same, and adds up what visit(row) returns.
  template <class Sum, class Visit>
  [[gnu::noinline]] Sum sum_rows(const Visit visit) const {
    const Pair offset = first_pair;
    Pair first = offset;
    Sum sum{};
    for (const auto [node, end] : rows) {
      sum += visit(Row{.node = node, .pairs = {first, offset + end}});
      first = offset + end;
    }
    return Sum(sum);  // Returned as it is, it would live in memory throughout.
  }
};

/// With few competitors and many games, games are first added up in a dense table with a cell for
/// each (a, b, home). That replaces sorting the games with one streaming pass.
struct Cells {
  std::size_t competitors = 0;
  std::size_t venues = 0;
  std::size_t slices = 0;              ///< Each slice of the games fills a table of its own.
  std::vector<std::uint32_t> used{};   ///< By fixture: its cell.
  std::vector<std::int32_t> a{}, b{};  ///< By fixture.
  std::vector<std::int8_t> home{};

  [[nodiscard]] Games fixtures() const {
    Games view;
    view.competitors = competitors;
    view.a = a;
    view.b = b;
    view.home = home;
    return view;
  }

  [[nodiscard]] std::size_t size() const { return competitors * competitors * venues; }

  /// Calls visit(game, its cell) for the games from `first` up to `last`.
  template <class Visit>
  void for_games(const Games& games, std::size_t first, std::size_t last, const Visit visit) const {
    const auto meeting = [a_of = games.a.data(), b_of = games.b.data(),
                          size = competitors](std::size_t g) {
      return (static_cast<std::size_t>(a_of[g]) * size) + static_cast<std::size_t>(b_of[g]);
    };
    if (venues == 1) {
      for (std::size_t g = first; g < last; ++g) {
        visit(g, meeting(g));
      }
      return;
    }
    const std::int8_t* const home_of = games.home.data();
    for (std::size_t g = first; g < last; ++g) {
      visit(g, (3 * meeting(g)) + static_cast<std::size_t>(home_of[g] + 1));
    }
  }
};

class Graph {
 public:
  Graph(const Games& games, const Team& team);

  std::size_t nodes = 0;
  std::vector<Node> node_of;                ///< By competitor; `nodes` for one without games.
  std::vector<std::uint32_t> games_played;  ///< By competitor.
  Buffer<Source> source;                    ///< By pair: its first fixture.
  Buffer<Node> opponent;                    ///< By pair.
  Buffer<std::int8_t> home;                 ///< By pair, for the row's node.
  bool has_home = false;
  std::vector<Covariate> covariates;
  std::vector<Tile> tiles;  ///< Round by round.
  Cells cells;              ///< Of size 0 unless they pay.

  [[nodiscard]] std::size_t pairs() const { return source.size(); }
  /// The unknowns are a rating for each node, a home term if there is one, and the covariates'.
  [[nodiscard]] std::size_t unknown_of_covariate(std::size_t c) const {
    return nodes + (has_home ? 1 : 0) + c;
  }
  [[nodiscard]] std::size_t unknowns() const { return unknown_of_covariate(covariates.size()); }

  /// Calls visit(row) for every row. It may write to the row's node, opponents and pairs.
  template <class Visit>
  void for_rows(const Team& team, const Visit& visit) const {
    for_tiles(team, [&](std::size_t tile) { tiles[tile].for_rows(visit); });
  }

  /// The same, and adds up what visit(row) returns.
  template <class Sum, class Visit>
  Sum sum_rows(const Team& team, const Visit& visit) const {
    return sum_tiles<Sum>(team, [&](const Tile& tile) { return tile.sum_rows<Sum>(visit); });
  }

  /// Adds up what visit(tile) returns. It may write to the tile's nodes and pairs.
  template <class Sum, class Visit>
  Sum sum_tiles(const Team& team, const Visit& visit) const {
    std::vector<Sum> parts(tiles.size());
    for_tiles(team, [&](std::size_t tile) { parts[tile] = visit(tiles[tile]); });
    return add_up(parts);
  }

 private:
  template <class Visit>
  void for_tiles(const Team& team, const Visit& visit) const {
    for (std::size_t round = 0, first = 0; round < blocks_; ++round) {
      const std::size_t count = round == 0 ? blocks_ : blocks_ / 2;
      team.for_each(count, [&](std::size_t tile) { visit(first + tile); });
      first += count;
    }
  }

  void lay_out(const Games& fixtures, const Team& team);
  void add_covariate(std::span<const double> by_game, const Games& games, const Team& team);

  std::size_t blocks_ = 1;
};

}  // namespace formbook
