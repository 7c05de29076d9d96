#include "core/groups.hpp"

#include <array>
#include <numeric>

namespace formbook {
namespace {

/// Union-find. Each node links to a lower node of its set, or to itself.
class Sets {
 public:
  explicit Sets(std::size_t nodes) : link_(nodes), count_(nodes) {
    std::iota(link_.begin(), link_.end(), Node{0});
  }

  [[nodiscard]] bool are_one() const { return count_ <= 1; }
  [[nodiscard]] Node link(Node node) const { return link_[node]; }

  /// Returns whether they were apart.
  bool join(Node one, Node other) {
    if (link_[one] == link_[other]) {
      return false;  // Nearly always, once the large group has formed.
    }
    one = link_[one] = root(one);
    other = link_[other] = root(other);
    link_[std::max(one, other)] = std::min(one, other);
    count_ -= one == other ? 0 : 1;
    return one != other;
  }

 private:
  Node root(Node node) {
    while (link_[node] != node) {
      node = link_[node] = link_[link_[node]];
    }
    return node;
  }

  std::vector<Node> link_;
  std::size_t count_;
};

/// The two nodes of every pair, by a counting sort.
std::vector<std::array<Node, 2>> strongest_first(const Graph& graph,
                                                 std::span<const std::uint8_t> weakness) {
  std::array<std::size_t, 256> next{};
  for (const std::uint8_t level : weakness) {
    ++next[level];
  }
  std::exclusive_scan(next.begin(), next.end(), next.begin(), std::size_t{0});
  std::vector<std::array<Node, 2>> sorted(graph.pairs());
  for (const Tile& tile : graph.tiles) {
    tile.for_rows([&](const Row& row) {
      for (const Pair pair : row.pairs) {
        sorted[next[weakness[pair]]++] = {row.node, graph.opponent[pair]};
      }
    });
  }
  return sorted;
}

}  // namespace

Groups::Groups(const Graph& graph) : group_of(graph.nodes) {
  Sets sets(graph.nodes);
  // One pair for each node makes a few large sets, which the first few of the rest then join up.
  for (const Tile& tile : graph.tiles) {
    tile.for_rows([&](const Row& row) {
      if (sets.link(row.node) == row.node) {
        sets.join(row.node, graph.opponent[row.pairs.front()]);
      }
    });
  }
  for (const Tile& tile : graph.tiles) {
    if (sets.are_one()) {
      break;
    }
    tile.for_rows([&](const Row& row) {
      for (const Pair pair : row.pairs) {
        sets.join(row.node, graph.opponent[pair]);
      }
    });
  }
  for (Node node = 0; node < graph.nodes; ++node) {
    if (sets.link(node) == node) {
      group_of[node] = static_cast<std::uint32_t>(sizes.size());
      sizes.push_back(0);
    } else {
      group_of[node] = group_of[sets.link(node)];
    }
    ++sizes[group_of[node]];
  }
}

Forest::Forest(const Graph& graph, std::span<const std::uint8_t> weakness) : parent(graph.nodes) {
  // `parent` holds the XOR of a node's tree neighbours. For a leaf, that is its one neighbour.
  std::vector<std::uint32_t> degree(graph.nodes);
  Sets sets(graph.nodes);
  for (const auto [i, j] : strongest_first(graph, weakness)) {
    if (sets.join(i, j)) {
      parent[i] ^= j;
      parent[j] ^= i;
      ++degree[i];
      ++degree[j];
    }
  }
  for (Node start = 0; start < graph.nodes; ++start) {
    for (Node leaf = start; degree[leaf] == 1; leaf = parent[leaf]) {
      const Node above = parent[leaf];
      leaves_first.push_back(leaf);
      degree[leaf] = 0;
      parent[above] ^= leaf;
      if (--degree[above] == 0) {
        parent[above] = above;
      }
    }
  }
}

}  // namespace formbook
