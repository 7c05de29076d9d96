#include "core/graph.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>
#include <tuple>
#include <utility>

#include "core/blocks.hpp"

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

/// Runs tally(first, last, counts) for slices of the games, each on its own table, and adds them.
template <class Tally>
std::vector<std::uint32_t> count(std::size_t games, std::size_t size, const Team& team,
                                 const Tally& tally) {
  std::vector<std::vector<std::uint32_t>> tables(
      slice_count(games, std::max(kGamesInSlice, 2 * size), team.size()));
  team.for_slices(games, tables.size(), [&](std::size_t part, std::size_t first, std::size_t last) {
    tables[part].resize(size);
    tally(first, last, tables[part].data());
  });
  for (std::size_t part = 1; part < tables.size(); ++part) {
    std::ranges::transform(tables[0], tables[part], tables[0].begin(), std::plus{});
  }
  return std::move(tables[0]);
}

/// What a row holds of one fixture.
struct Entry {
  Source source;
  std::uint32_t target;  ///< Four times the other side, plus the row's home, plus one.

  [[nodiscard]] std::uint32_t column() const { return target >> 2U; }
  [[nodiscard]] std::uint32_t venue() const { return target & 3U; }
};

/// A fixture as seen from its less active side. Sides are seats.
struct Meeting {
  std::uint32_t row;
  Entry entry;
};

/// Turns some fixtures into meetings, and calls put(meeting, both) for each.
///
/// It takes a batch at a time in separate loops, so that the look-ups wait for memory together and
/// the arithmetic is done in vectors. Who is the less active is a toss-up, so nothing branches.
template <class Put>
void for_meetings(const Games& fixtures, std::size_t first, std::size_t last,
                  const std::uint32_t* rank_of, const Blocks blocks, const Put put) {
  constexpr std::uint32_t kBatch = 256;
  using Batch = std::array<std::uint32_t, kBatch>;
  Batch a{};
  Batch b{};
  Batch row{};
  Batch source{};
  Batch target{};
  Batch both{};
  std::array<std::int32_t, kBatch> home{};
  for (; first < last; first += kBatch) {
    const std::size_t size = std::min<std::size_t>(kBatch, last - first);
    for (std::size_t i = 0; i < size; ++i) {
      a[i] = rank_of[fixtures.a[first + i]];
      b[i] = rank_of[fixtures.b[first + i]];
    }
    if (!fixtures.home.empty()) {
      std::copy_n(&fixtures.home[first], size, home.begin());
    }
    for (std::uint32_t i = 0; i < size; ++i) {
      const std::uint32_t mirrored = (a[i] - b[i]) >> 31U;
      const std::uint32_t swap = (a[i] ^ b[i]) & -mirrored;
      const std::uint32_t own = a[i] ^ swap;
      const std::uint32_t other = b[i] ^ swap;
      const std::uint32_t venue = (static_cast<std::uint32_t>(home[i]) ^ -mirrored) + mirrored + 1;
      row[i] = blocks.seat(own, other);
      source[i] = (2 * (static_cast<std::uint32_t>(first) + i)) + mirrored;
      target[i] = (4 * blocks.seat(other, own)) + venue;
      both[i] = blocks.both(own, other);
    }
    for (std::size_t i = 0; i < size; ++i) {
      put(Meeting{.row = row[i], .entry = {.source = {source[i]}, .target = target[i]}}, both[i]);
    }
  }
}

/// A stable counting sort of the fixtures by tile. Returns where each tile starts, and the end.
std::vector<std::uint32_t> sort_by_tile(const Games& fixtures, const std::uint32_t* rank_of,
                                        const Blocks blocks, const Team& team, Meeting* sorted) {
  const std::size_t size = fixtures.size();
  if (blocks.count == 1) {
    for_meetings(fixtures, 0, size, rank_of, blocks, [sorted](Meeting meeting, std::uint32_t) {
      sorted[meeting.entry.source.fixture()] = meeting;
    });
    return {0, static_cast<std::uint32_t>(size)};
  }
  // By slice of the fixtures, and by `both`: how many there are, and then where the next goes.
  std::vector<std::vector<std::uint32_t>> next(slice_count(size, kGamesInSlice, 64));
  team.for_slices(size, next.size(), [&](std::size_t part, std::size_t first, std::size_t last) {
    // Counters that lay side by side would share a cache line between threads.
    next[part].resize((std::size_t{blocks.count} * blocks.count) + 16);
    const auto [a, b, seen, own] = std::tuple(fixtures.a, fixtures.b, next[part].data(), blocks);
    for (std::size_t g = first; g < last; ++g) {
      ++seen[own.both(rank_of[a[g]], rank_of[b[g]])];
    }
  });
  std::vector<std::uint32_t> starts{0};
  for (const auto [p, q] : blocks.tiles()) {
    std::uint32_t at = starts.back();
    for (auto& slice : next) {
      at += std::exchange(slice[blocks.both(p, q)], at);
    }
    starts.push_back(at);
  }
  team.for_slices(size, next.size(), [&](std::size_t part, std::size_t first, std::size_t last) {
    for_meetings(fixtures, first, last, rank_of, blocks,
                 [sorted, at = next[part].data()](Meeting meeting, std::uint32_t both) {
                   sorted[at[both]++] = meeting;
                 });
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
    for (const std::uint32_t end = next[seat]; at < end; ++at) {
      const Entry entry = sorted[at];
      Pair& after = latest[(entry.venue() * seating.seats) + entry.column()];
      // Repeats are unpredictable, so an entry is written as both, and kept as one.
      meetings[pairs].entry = entry;
      repeats[at - pairs] = {.source = entry.source, .pair = after - 1};
      const Pair is_new = static_cast<Pair>(after <= row_start);
      pairs += is_new;
      after = std::max(after, pairs * is_new);
    }
    tile.rows[row++] = {.node = seating.node(seat), .end = pairs};
  }
  tile.repeats = Buffer<Repeat>(meetings.size() - pairs);
  std::copy_n(repeats.data(), tile.repeats.size(), tile.repeats.data());
}

}  // namespace

Graph::Graph(const Games& games, const Team& team) {
  const Cells dense{.competitors = games.competitors, .venues = games.home.empty() ? 1U : 3U};
  if (4 * dense.size() > games.size() || !games.covariates.empty()) {
    games_played = count(games.size(), games.competitors, team,
                         [&](std::size_t first, std::size_t last, std::uint32_t* played) {
                           for (std::size_t g = first; g < last; ++g) {
                             ++played[games.side_a(g)];
                             ++played[games.side_b(g)];
                           }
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
            [&](std::size_t first, std::size_t last, std::uint32_t* seen) {
              dense.for_games(games, first, last,
                              [seen](std::size_t, std::size_t cell) { ++seen[cell]; });
            });
  games_played.resize(games.competitors);
  for (std::uint32_t cell = 0; cell < in_cell.size(); ++cell) {
    if (in_cell[cell] > 0) {
      const std::size_t meeting = cell / cells.venues;
      cells.used.push_back(cell);
      cells.a.push_back(static_cast<std::int32_t>(meeting / games.competitors));
      cells.b.push_back(static_cast<std::int32_t>(meeting % games.competitors));
      cells.home.push_back(
          static_cast<std::int8_t>(cells.venues == 1 ? 0 : static_cast<int>(cell % 3) - 1));
      games_played[meeting / games.competitors] += in_cell[cell];
      games_played[meeting % games.competitors] += in_cell[cell];
    }
  }
  lay_out(cells.fixtures(), team);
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
  const std::vector<std::uint32_t> starts =
      sort_by_tile(fixtures, rank_of.data(), blocks, team, meetings.data());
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
  opponent = Buffer<Node>(pair_count + kLookAhead);
  std::fill_n(opponent.data() + pair_count, kLookAhead, Node{0});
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
