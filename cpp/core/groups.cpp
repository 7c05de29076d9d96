#include "core/groups.hpp"

#include <numeric>

namespace formbook {
namespace {

/// Union-find over the pairs. Calls on_join(i, j) for each pair that links two sets, and returns
/// each node's link to a lower node of its set, or to itself.
template <class OnJoin>
std::vector<Node> join_pairs(const Graph& graph, const OnJoin& on_join) {
  std::vector<Node> link(graph.nodes);
  std::iota(link.begin(), link.end(), Node{0});
  const auto root = [&](Node node) {
    while (link[node] != node) {
      node = link[node] = link[link[node]];
    }
    return node;
  };
  std::size_t sets = graph.nodes;
  for (const Tile& tile : graph.tiles) {
    if (sets == 1) {
      break;
    }
    tile.for_rows([&](const Row& row) {
      Node own = root(row.node);
      for (const Pair pair : row.pairs) {
        if (link[graph.opponent[pair]] == own) {
          continue;  // Nearly always, once the large group has formed.
        }
        if (const Node other = root(graph.opponent[pair]); other != own) {
          link[std::max(own, other)] = std::min(own, other);
          own = std::min(own, other);
          on_join(row.node, graph.opponent[pair]);
          --sets;
        }
      }
    });
  }
  return link;
}

}  // namespace

Groups::Groups(const Graph& graph) : group_of(graph.nodes) {
  const std::vector<Node> link = join_pairs(graph, [](Node, Node) {});
  for (Node node = 0; node < graph.nodes; ++node) {
    if (link[node] == node) {
      group_of[node] = static_cast<std::uint32_t>(sizes.size());
      sizes.push_back(0);
    } else {
      group_of[node] = group_of[link[node]];
    }
    ++sizes[group_of[node]];
  }
}

Forest::Forest(const Graph& graph) : parent(graph.nodes) {
  // `parent` holds the XOR of a node's tree neighbours. For a leaf, that is its one neighbour.
  std::vector<std::uint32_t> degree(graph.nodes);
  join_pairs(graph, [&](Node i, Node j) {
    parent[i] ^= j;
    parent[j] ^= i;
    ++degree[i];
    ++degree[j];
  });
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
