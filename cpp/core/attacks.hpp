// A schedule in which each competitor has two ratings, and what its games' scores were.
#pragma once

#include <stdexcept>

#include "core/schedule.hpp"

namespace formbook {

/// The scores up to 1-1. A game with one goal names its scorer by the order of the two nodes.
enum class LowScore : std::uint8_t { kNilNil, kToEarlier, kToLater, kOneAll, kNone };

/// Rating 2n is the attack of node n, and 2n + 1 is its defence.
class Attacks {
 public:
  Attacks(const Games& games, const Team& team)
      : schedule(games, team), low_scores(games.size()), groups_(schedule.groups()) {
    if (games.score_a.empty() || games.score_b.empty()) {
      throw std::invalid_argument("attack and defence need scores");
    }
    const std::vector<Node>& node = schedule.graph.node_of;
    has_low_scores = 0 < team.sum<std::size_t>(games.size(), [&](std::size_t g, std::size_t& lows) {
      const auto a = static_cast<unsigned>(games.score_a[g]);
      const auto b = static_cast<unsigned>(games.score_b[g]);
      const auto a_is_later = static_cast<unsigned>(node[games.side_a(g)] > node[games.side_b(g)]);
      const auto is_high = static_cast<unsigned>((a | b) > 1);
      const unsigned kind = (a << a_is_later) | (b << (1 - a_is_later));
      low_scores[g] = static_cast<LowScore>((kind * (1 - is_high)) + (4 * is_high));
      lows += 1 - is_high;
    });
    const std::vector<std::uint32_t>& group_of = schedule.groups().group_of;
    groups_.group_of.resize(ratings());
    for (std::size_t rating = 0; rating < ratings(); ++rating) {
      groups_.group_of[rating] = group_of[rating / 2];
    }
  }

  Schedule schedule;
  Buffer<LowScore> low_scores;  ///< By game.
  bool has_low_scores = false;

  [[nodiscard]] const Graph& graph() const { return schedule.graph; }
  [[nodiscard]] std::size_t ratings() const { return 2 * graph().nodes; }
  /// With an entry in `group_of` for each rating.
  [[nodiscard]] const Groups& groups() const { return groups_; }

 private:
  Groups groups_;
};

}  // namespace formbook
