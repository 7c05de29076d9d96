#include "core/graph.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>
#include <tuple>
#include <utility>

namespace formbook {
namespace {

constexpr std::size_t kGamesInSlice = 1U << 16U;

/// Turns counts into where each run starts.
void to_offsets(std::span<std::uint32_t> counts) {
  std::exclusive_scan(counts.begin(), counts.end(), counts.begin(), std::uint32_t{0});
}

/// The indices of the counts that are not zero, largest first. Very large counts tie.
std::vector<std::uint32_t> largest_first(std::span<const std::uint32_t> counts) {
  static constexpr std::uint32_t kLargest = 255;
  const auto shortfall = [](std::uint32_t count) { return kLargest - std::min(count, kLargest); };
  std::array<std::uint32_t, kLargest + 1> next{};
  for (const std::uint32_t count : counts) {
    ++next[shortfall(count)];
  }
  to_offsets(next);
  const std::uint32_t positive = next[kLargest];
  std::vector<std::uint32_t> order(counts.size());
  for (std::uint32_t i = 0; i < counts.size(); ++i) {
    order[next[shortfall(counts[i])]++] = i;
  }
  order.resize(positive);
  return order;
}

/// Runs tally(g, counts) for every game, on one table for each slice, and adds the tables.
template <class Tally>
std::vector<std::uint32_t> count(std::size_t games, std::size_t size, const Team& team,
                                 const Tally& tally) {
  std::vector<std::vector<std::uint32_t>> tables(
      slice_count(games, std::max(kGamesInSlice, 2 * size), team.size()));
  team.for_slices(games, tables.size(), [&](std::size_t part, std::size_t first, std::size_t last) {
    tables[part].resize(size);
    std::uint32_t* const table = tables[part].data();
    for (std::size_t g = first; g < last; ++g) {
      tally(g, table);
    }
  });
  for (std::size_t part = 1; part < tables.size(); ++part) {
    std::ranges::transform(tables[0], tables[part], tables[0].begin(), std::plus{});
  }
  return std::move(tables[0]);
}

/// Competitors are ranked by activity and dealt in turn into a power of two of blocks.
struct Blocks {
  std::uint32_t count;
  std::uint32_t shift;
  std::uint32_t ranks;

  Blocks(std::size_t fixtures, std::size_t nodes)
      : count(choose(fixtures, nodes)),
        shift(static_cast<std::uint32_t>(std::countr_zero(count))),
        ranks(static_cast<std::uint32_t>(nodes)) {}

  /// More blocks give more parallel tiles and smaller working sets, but shorter rows.
  static std::uint32_t choose(std::size_t fixtures, std::size_t nodes) {
    if (fixtures < 200'000) {
      return 1;
    }
    const std::size_t wanted = std::min(fixtures / 500'000, fixtures / nodes / 2);
    return static_cast<std::uint32_t>(std::bit_floor(std::clamp<std::size_t>(wanted, 4, 64)));
  }

  [[nodiscard]] std::uint32_t of(std::uint32_t rank) const { return rank & (count - 1); }
  [[nodiscard]] Node first_node(std::uint32_t block) const {
    return (block * (ranks >> shift)) + std::min(block, of(ranks));
  }
  [[nodiscard]] Node node(std::uint32_t rank) const {
    return first_node(of(rank)) + (rank >> shift);
  }
  [[nodiscard]] std::uint32_t largest() const { return (ranks >> shift) + 1; }

  /// Each tile's two blocks, round by round.
  [[nodiscard]] std::vector<std::array<std::uint32_t, 2>> tiles() const {
    std::vector<std::array<std::uint32_t, 2>> found;
    for (std::uint32_t round = 0; round < count; ++round) {
      for (std::uint32_t p = 0; p < count; ++p) {
        if (const std::uint32_t q = p ^ round; p <= q) {
          found.push_back({p, q});
        }
      }
    }
    return found;
  }

  /// A node's *seat* is its number within a tile. The higher block's seats follow the lower's.
  [[nodiscard]] std::uint32_t seat(std::uint32_t rank, std::uint32_t other_rank) const {
    return (rank >> shift) + (largest() * static_cast<std::uint32_t>(of(rank) > of(other_rank)));
  }
};

/// The way back from a tile's seats to nodes.
struct Seating {
  std::uint32_t in_block, seats;
  std::array<Node, 2> offset;

  Seating(const Blocks& blocks, std::array<std::uint32_t, 2> tile)
      : in_block(blocks.largest()),
        seats(tile[0] == tile[1] ? in_block : 2 * in_block),
        offset{blocks.first_node(tile[0]), blocks.first_node(tile[1]) - in_block} {}

  [[nodiscard]] Node node(std::uint32_t seat) const {
    return seat + (seat < in_block ? offset[0] : offset[1]);
  }
};

/// What a row holds of one fixture.
struct Entry {
  Source source;
  std::uint32_t target;  ///< Four times the other side, plus the row's home, plus one.

  [[nodiscard]] std::uint32_t column() const { return target >> 2U; }
  [[nodiscard]] std::uint32_t venue() const { return target & 3U; }
};

/// A fixture as seen from its less active side.
struct Meeting {
  std::uint32_t row;
  Entry entry;
};

/// Calls visit(meeting) for some fixtures, with ranks for sides. Who is the less active is a
/// toss-up, so nothing branches.
template <class Visit>
void for_meetings(const Games& fixtures, std::size_t first, std::size_t last,
                  const std::uint32_t* rank_of, const Visit visit) {
  const auto [side_a, side_b, homes] = std::tuple(fixtures.a, fixtures.b, fixtures.home);
  for (std::size_t g = first; g < last; ++g) {
    const std::uint32_t a = rank_of[side_a[g]];
    const std::uint32_t b = rank_of[side_b[g]];
    const std::uint32_t mirrored = (a - b) >> 31U;
    const int home = homes.empty() ? 0 : homes[g] * (1 - (2 * static_cast<int>(mirrored)));
    const std::uint32_t row = a ^ ((a ^ b) * mirrored);
    visit(Meeting{.row = row,
                  .entry = {.source = {(2 * static_cast<std::uint32_t>(g)) + mirrored},
                            .target = (4 * (a ^ b ^ row)) + static_cast<std::uint32_t>(home + 1)}});
  }
}

/// A stable counting sort of the fixtures by tile, with seats for sides. Returns where each tile
/// starts, and the end.
std::vector<std::uint32_t> sort_by_tile(const Games& fixtures,
                                        std::span<const std::uint32_t> rank_of, const Blocks blocks,
                                        const Team& team, std::span<Meeting> sorted) {
  const std::size_t size = fixtures.size();
  if (blocks.count == 1) {
    for_meetings(fixtures, 0, size, rank_of.data(), [to = sorted.data()](Meeting meeting) {
      to[meeting.entry.source.fixture()] = meeting;
    });
    return {0, static_cast<std::uint32_t>(size)};
  }
  const auto tiles = blocks.tiles();
  std::vector<std::uint32_t> table(std::size_t{blocks.count} * blocks.count);
  for (std::uint32_t tile = 0; const auto [p, q] : tiles) {
    table[(p * blocks.count) + q] = table[(q * blocks.count) + p] = tile++;
  }
  std::vector<std::vector<std::uint32_t>> next(slice_count(size, kGamesInSlice, 4 * team.size()));
  const auto with_counters = [&](const auto& visit) {
    team.for_slices(size, next.size(), [&](std::size_t part, std::size_t first, std::size_t last) {
      // Counters that lay side by side would share a cache line between threads.
      std::vector<std::uint32_t> counters = next[part];
      counters.resize(tiles.size() + 16);
      for_meetings(fixtures, first, last, rank_of.data(),
                   [=, tile_of = table.data(), counter = counters.data()](Meeting meeting) {
                     visit(meeting, counter[tile_of[(blocks.of(meeting.row) << blocks.shift) +
                                                    blocks.of(meeting.entry.column())]]);
                   });
      next[part] = counters;
    });
  };
  with_counters([](Meeting, std::uint32_t& seen) { ++seen; });
  std::vector<std::uint32_t> starts{0};
  for (std::size_t tile = 0; tile < tiles.size(); ++tile) {
    std::uint32_t at = starts.back();
    for (auto& slice : next) {
      at += std::exchange(slice[tile], at);
    }
    starts.push_back(at);
  }
  with_counters([=](Meeting meeting, std::uint32_t& at) {
    const auto [row, entry] = meeting;
    sorted[at++] = {.row = blocks.seat(row, entry.column()),
                    .entry = {.source = entry.source,
                              .target = (4 * blocks.seat(entry.column(), row)) + entry.venue()}};
  });
  return starts;
}

/// Sorts a tile's meetings into rows and merges repeats. Each pair's entry is left in a meeting at
/// the front.
void merge_into_rows(std::span<Meeting> meetings, const Seating seating, bool keep_apart,
                     Tile& tile) {
  std::vector<std::uint32_t> next(seating.seats);
  for (const Meeting& meeting : meetings) {
    ++next[meeting.row];
  }
  // Rows of one length are neighbours, so the processor predicts where each ends.
  const std::vector<std::uint32_t> row_order = largest_first(next);
  for (std::uint32_t at = 0; const std::uint32_t seat : row_order) {
    at += std::exchange(next[seat], at);
  }
  Buffer<Entry> sorted(meetings.size());
  for (const Meeting& meeting : meetings) {
    sorted[next[meeting.row]++] = meeting.entry;
  }

  std::vector<Pair> latest(3 *
                           std::size_t{seating.seats});  // By venue and opponent: a pair, plus one.
  Buffer<Repeat> repeats(meetings.size());
  tile.rows = Buffer<Tile::RowEnd>(row_order.size());
  Pair pairs = 0;
  for (std::uint32_t at = 0, row = 0; const std::uint32_t seat : row_order) {
    const Pair row_start = keep_apart ? std::numeric_limits<Pair>::max() : pairs;
    const Node node = seating.node(seat);
    for (const std::uint32_t end = next[seat]; at < end; ++at) {
      const Entry entry = sorted[at];
      Pair& after = latest[(entry.venue() * seating.seats) + entry.column()];
      // Repeats are unpredictable, so an entry is written as both, and kept as one.
      meetings[pairs].entry = entry;
      repeats[at - pairs] = {.source = entry.source, .node = node, .pair = after - 1};
      const Pair is_new = static_cast<Pair>(after <= row_start);
      pairs += is_new;
      after = std::max(after, pairs * is_new);
    }
    tile.rows[row++] = {.node = node, .end = pairs};
  }
  tile.repeats = Buffer<Repeat>(meetings.size() - pairs);
  std::copy_n(repeats.data(), tile.repeats.size(), tile.repeats.data());
}

}  // namespace

Graph::Graph(const Games& games, const Team& team) {
  const Cells dense{.competitors = games.competitors,
                    .venues = games.home.empty() ? 1U : 3U,
                    .slices = 0,
                    .used = {}};
  if (4 * dense.size() > games.size() || !games.covariates.empty()) {
    games_played =
        count(games.size(), games.competitors, team, [&](std::size_t g, std::uint32_t* played) {
          ++played[games.side_a(g)];
          ++played[games.side_b(g)];
        });
    lay_out(games, team);
    for (const auto by_game : games.covariates) {
      add_covariate(by_game, games, team);
    }
    return;
  }
  cells = dense;
  cells.slices =
      std::bit_floor(slice_count(games.size(), std::max(kGamesInSlice, 16 * cells.size()), 64));
  const auto in_cell =
      count(games.size(), cells.size(), team,
            [&](std::size_t g, std::uint32_t* seen) { ++seen[dense.of(games, g)]; });
  std::vector<std::int32_t> a;
  std::vector<std::int32_t> b;
  std::vector<std::int8_t> venue;
  games_played.resize(games.competitors);
  for (std::uint32_t cell = 0; cell < in_cell.size(); ++cell) {
    if (in_cell[cell] > 0) {
      const std::size_t meeting = cell / cells.venues;
      cells.used.push_back(cell);
      a.push_back(static_cast<std::int32_t>(meeting / games.competitors));
      b.push_back(static_cast<std::int32_t>(meeting % games.competitors));
      venue.push_back(
          static_cast<std::int8_t>(cells.venues == 1 ? 0 : static_cast<int>(cell % 3) - 1));
      games_played[meeting / games.competitors] += in_cell[cell];
      games_played[meeting % games.competitors] += in_cell[cell];
    }
  }
  Games fixtures;
  fixtures.competitors = games.competitors;
  fixtures.a = a;
  fixtures.b = b;
  fixtures.home = venue;
  lay_out(fixtures, team);
}

void Graph::lay_out(const Games& fixtures, const Team& team) {
  const std::vector<std::uint32_t> by_activity = largest_first(games_played);
  nodes = by_activity.size();
  const Blocks blocks(fixtures.size(), nodes);
  blocks_ = blocks.count;
  std::vector<std::uint32_t> rank_of(fixtures.competitors);
  node_of.assign(fixtures.competitors, static_cast<Node>(nodes));
  for (std::uint32_t rank = 0; rank < nodes; ++rank) {
    rank_of[by_activity[rank]] = rank;
    node_of[by_activity[rank]] = blocks.node(rank);
  }

  Buffer<Meeting> meetings(fixtures.size());
  const std::vector<std::uint32_t> starts = sort_by_tile(fixtures, rank_of, blocks, team, meetings);
  const auto blocks_of = blocks.tiles();
  tiles.resize(blocks_of.size());
  team.for_each(tiles.size(), [&](std::size_t t) {
    merge_into_rows({meetings.data() + starts[t], starts[t + 1] - starts[t]},
                    Seating(blocks, blocks_of[t]), !fixtures.covariates.empty(), tiles[t]);
  });

  Pair pair_count = 0;
  for (Tile& tile : tiles) {
    tile.first_pair = pair_count;
    pair_count += tile.pairs();
  }
  source = Buffer<Source>(pair_count);
  opponent = Buffer<Node>(pair_count);
  home = Buffer<std::int8_t>(pair_count);
  team.for_each(tiles.size(), [&](std::size_t t) {
    const Seating seating(blocks, blocks_of[t]);
    const Meeting* const merged = meetings.data() + starts[t];
    Source* const sources = source.data() + tiles[t].first_pair;
    Node* const opponents = opponent.data() + tiles[t].first_pair;
    std::int8_t* const homes = home.data() + tiles[t].first_pair;
    for (std::size_t pair = 0, pairs = tiles[t].pairs(); pair < pairs; ++pair) {
      const Entry entry = merged[pair].entry;
      sources[pair] = entry.source;
      opponents[pair] = seating.node(entry.column());
      homes[pair] = static_cast<std::int8_t>(static_cast<int>(entry.venue()) - 1);
    }
  });
  has_home = std::ranges::any_of(fixtures.home, [](std::int8_t side) { return side != 0; });
}

void Graph::add_covariate(std::span<const double> by_game, const Games& games, const Team& team) {
  const auto squares = team.sum<double>(games.size(), [&](std::size_t g, double& sum) {
    sum += games.weight_of(g) * by_game[g] * by_game[g];
  });
  const auto weight = team.sum<double>(
      games.size(), [&](std::size_t g, double& sum) { sum += games.weight_of(g); });
  Covariate& covariate = covariates.emplace_back(Buffer<double>(pairs()),
                                                 squares > 0 ? std::sqrt(squares / weight) : 1);
  team.for_items(pairs(), [&](std::size_t pair) {
    covariate.values[pair] =
        source[pair].sign() * by_game[source[pair].fixture()] / covariate.scale;
  });
}

}  // namespace formbook
