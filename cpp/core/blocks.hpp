// How a graph's nodes are dealt into blocks, and numbered within a tile. See graph.hpp.
#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "core/graph.hpp"

namespace formbook {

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
  [[nodiscard]] std::uint32_t seat(std::uint32_t rank, std::uint32_t facing) const {
    return (rank >> shift) + (largest() & -((of(facing) - of(rank)) >> 31U));
  }

  /// A number below count * count for two ranks' blocks, in either order.
  [[nodiscard]] std::uint32_t both(std::uint32_t rank, std::uint32_t other_rank) const {
    const auto lower =
        std::min(static_cast<std::int32_t>(of(rank)), static_cast<std::int32_t>(of(other_rank)));
    return (of(rank ^ other_rank) << shift) + static_cast<std::uint32_t>(lower);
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

}  // namespace formbook
