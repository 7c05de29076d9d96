// Games recast so that a competitor has a rating of its own at each time that it plays.
//
// A *moment* is a competitor at one time. Competitors are dealt into *blocks*, whose moments lie
// together and in time order. A pass along the careers runs block by block, and a pass over the
// games runs *era* by era. Neither shares a moment between threads, and both stay in cache.
#pragma once

#include <vector>

#include "core/buffer.hpp"
#include "core/games.hpp"
#include "core/team.hpp"

namespace formbook {

using Moment = std::uint32_t;

/// Chains of items, cut into blocks. A block's first item is its *ground*, where its chains begin.
struct Links {
  Buffer<std::uint32_t> previous;     ///< By item: an earlier one of its block.
  std::vector<std::uint32_t> starts;  ///< By block, and then the end.

  [[nodiscard]] std::size_t size() const { return starts.back(); }
  [[nodiscard]] std::size_t blocks() const { return starts.size() - 1; }

  /// Calls visit(ground, end) for each block.
  template <class Visit>
  void for_blocks(const Team& team, const Visit& visit) const {
    team.for_each(blocks(), [&](std::size_t block) { visit(starts[block], starts[block + 1]); });
  }
};

class Careers {
 public:
  /// A game or, where repeats abound, all the games of two moments at one kind of venue.
  struct Meeting {
    Moment a, b;
    std::int32_t home;
  };
  /// A run of whole ticks.
  struct Era {
    std::size_t first_meeting;
    std::vector<Moment> first_moment;  ///< By block.
  };
  struct Career {
    Moment latest = 0;
    std::uint32_t first_tick = 0;
    std::uint32_t last_tick = 0;  ///< 0 for someone without games.
  };
  struct Visit {
    Moment moment;
    std::uint32_t competitor;
  };

  Careers(const Games& games, const Team& team);

  std::vector<double> times;      ///< By tick. Tick 0 is the grounds', and has no games.
  Links ticks;                    ///< One chain of them all.
  Links moments;                  ///< A chain for each competitor.
  Buffer<std::uint32_t> tick_of;  ///< By moment.
  std::vector<Career> careers;    ///< By competitor.
  std::vector<Era> eras;          ///< And then the end.

  Buffer<Meeting> meetings;  ///< In time order.
  Buffer<double> weight;     ///< By meeting.
  Buffer<double> lead;       ///< By meeting: the weight times a's result, measured from one half.
  double drawn = 0;          ///< The weight of all draws.
  double pace = 0;           ///< Games in a unit of time, for someone who is active.

  [[nodiscard]] double now() const { return times.back(); }
  [[nodiscard]] double time_of(Moment moment) const { return times[tick_of[moment]]; }
  /// Every moment but the grounds, in the order in which the games reach them.
  [[nodiscard]] std::vector<Visit> visits() const;

  /// Adds up sum_of(first, last) over the meetings of each era. They visit its moments in no set
  /// order, so its part of each column that they use is first fetched in one sweep.
  template <class Sum, class Columns, class SumOf>
  Sum sum_eras(const Team& team, const Columns& by_moment, const SumOf& sum_of) const {
    std::vector<Sum> parts(eras.size() - 1);
    team.for_each(parts.size(), [&](std::size_t era) {
      for (const auto* column : by_moment) {
        constexpr auto kInLine = static_cast<Moment>(64 / sizeof(*column));
        for (std::size_t block = 0; block < moments.blocks(); ++block) {
          const Moment end = eras[era + 1].first_moment[block];
          for (Moment i = eras[era].first_moment[block]; i < end; i += kInLine) {
            __builtin_prefetch(column + i, 0, 2);
          }
        }
      }
      parts[era] = sum_of(eras[era].first_meeting, eras[era + 1].first_meeting);
    });
    return add_up(parts);
  }

 private:
  /// Blocks depend on the competitors alone, so later games only add to the end of each.
  [[nodiscard]] std::size_t block_of(std::size_t code) const {
    return code & (moments.blocks() - 1);
  }

  void make_room(const Games& games, std::span<const std::uint32_t> order,
                 std::span<const std::uint32_t> tick_of_game);
  void find_moments(const Games& games, std::span<const std::uint32_t> order,
                    std::span<const std::uint32_t> tick_of_game);
  void weigh(const Games& games, std::span<const std::uint32_t> order, const Team& team);
  void merge_repeats();
};

}  // namespace formbook
