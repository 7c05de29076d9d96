// How a graph hangs together: its connected groups, and a spanning forest.
#pragma once

#include <vector>

#include "core/graph.hpp"

namespace formbook {

/// Nodes that are linked by a chain of games form a group.
struct Groups {
  explicit Groups(const Graph& graph);

  std::vector<std::uint32_t> group_of;  ///< By node.
  std::vector<std::uint32_t> sizes;     ///< By group.
};

/// One tree for each group, along the strongest pairs that will do (Kruskal).
struct Forest {
  Forest() = default;
  /// `weakness` is by pair.
  Forest(const Graph& graph, std::span<const std::uint8_t> weakness);

  std::vector<Node> parent;        ///< A root is its own parent.
  std::vector<Node> leaves_first;  ///< All but the roots, each before its parent.
};

}  // namespace formbook
