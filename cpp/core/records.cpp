#include "core/records.hpp"

#include <cmath>
#include <limits>

namespace formbook {
namespace {

template <class T>
Buffer<T> filled(std::size_t size, const T& value) {
  Buffer<T> buffer(size);
  std::ranges::fill(buffer, value);
  return buffer;
}

std::size_t competitors_in(const Fold& fold) {
  return std::max(fold.history.competitors, fold.test.competitors);
}

struct Standing {
  double won = 0;
  double form = 0;  ///< Less an even score, so that a loss mirrors a win to the last bit.
  double margin_form = 0;
  std::uint32_t games = 0;
  std::uint32_t next_entry = 0;

  void add(std::size_t entry, double score, double margin) {
    constexpr double kKept = 0.8705505632961241;  // A game counts half as much five games later.
    won += score;
    form = (kKept * form) + ((1 - kKept) * (score - 0.5));
    margin_form = (kKept * margin_form) + ((1 - kKept) * margin);
    ++games;
    next_entry = static_cast<std::uint32_t>(entry + 1);
  }
};

double share(double part, double whole) { return whole > 0 ? part / whole : 0.5; }

/// Totals by competitor and by pair over a span of games, which only ever moves forward.
class Season {
 public:
  Season(const Fold& fold, const Ledger& pairs)
      : games_(&fold.history),
        pair_of_game_(pairs.numbers()),
        row_of_pair_(filled(pairs.distinct_keys(), kNone)),
        row_of_code_(filled(competitors_in(fold), kNone)),
        pairs_(pairs.distinct_keys()),
        scored_(pairs.distinct_keys()),
        records_(competitors_in(fold)),
        strengths_(competitors_in(fold)) {}

  void reckon(std::size_t first, std::size_t last) {
    if (first != first_) {
      restart(first);
    }
    for (; last_ < last; ++last_) {
      add(last_);
    }
    sum_opponents();
    sum_their_opponents();
  }

  /// Schedule and RPI, as of the last reckoning.
  [[nodiscard]] std::pair<double, double> indices(std::size_t code) const {
    const std::uint32_t row = row_of_code_[code];
    return row == kNone ? std::pair(0.5, 0.5) : strengths_[row].indices(records_[row]);
  }

 private:
  static constexpr std::uint32_t kNone = std::numeric_limits<std::uint32_t>::max();

  struct Pair {
    std::uint32_t one, other, met;
  };
  struct Record {
    double won, played;
  };
  struct Strength {
    double opponents;  ///< Their mean share.
    double theirs;     ///< The sum of the same over those opponents.

    [[nodiscard]] std::pair<double, double> indices(const Record& own) const {
      const double schedule = ((2 * opponents) + (theirs / own.played)) / 3;
      return {schedule, ((own.won / own.played) + (3 * schedule)) / 4};
    }
  };

  void restart(std::size_t first) {
    for (std::size_t game = first_; game < last_; ++game) {
      row_of_pair_[pair_of_game_[game]] = kNone;
      row_of_code_[games_->side_a(game)] = row_of_code_[games_->side_b(game)] = kNone;
    }
    first_ = last_ = first;
    pair_count_ = competitor_count_ = 0;
  }

  std::uint32_t enter(std::size_t code, double score) {
    std::uint32_t& row = row_of_code_[code];
    if (row == kNone) {
      records_[row = competitor_count_++] = {};
    }
    records_[row].won += score;
    records_[row].played += 1;
    return row;
  }

  void add(std::size_t game) {
    const double result = games_->result[game];
    const std::uint32_t a = enter(games_->side_a(game), result);
    const std::uint32_t b = enter(games_->side_b(game), 1 - result);
    std::uint32_t& row = row_of_pair_[pair_of_game_[game]];
    if (row == kNone) {
      pairs_[row = pair_count_++] = {.one = a, .other = b, .met = 0};
      scored_[row] = 0;
    }
    ++pairs_[row].met;
    scored_[row] += pairs_[row].one == a ? result : 1 - result;
  }

  void sum_opponents() {
    std::fill_n(strengths_.data(), competitor_count_, Strength{});
    for (std::size_t row = 0; row < pair_count_; ++row) {
      const auto [one, other, games] = pairs_[row];
      const double met = games;
      const auto without = [&](const Record& record, double won) {
        return met * share(record.won - won, record.played - met);
      };
      strengths_[one].opponents += without(records_[other], met - scored_[row]);
      strengths_[other].opponents += without(records_[one], scored_[row]);
    }
    for (std::size_t row = 0; row < competitor_count_; ++row) {
      strengths_[row].opponents /= records_[row].played;
    }
  }

  void sum_their_opponents() {
    for (std::size_t row = 0; row < pair_count_; ++row) {
      const auto [one, other, met] = pairs_[row];
      strengths_[one].theirs += met * strengths_[other].opponents;
      strengths_[other].theirs += met * strengths_[one].opponents;
    }
  }

  const Games* games_;
  std::span<const std::uint32_t> pair_of_game_;
  // Rows are given out in order of appearance, so a reckoning reads only the heads of the arrays.
  Buffer<std::uint32_t> row_of_pair_, row_of_code_;
  Buffer<Pair> pairs_;
  Buffer<double> scored_;  ///< By `one` against `other`.
  Buffer<Record> records_;
  Buffer<Strength> strengths_;
  std::size_t first_ = 0, last_ = 0;
  std::uint32_t pair_count_ = 0, competitor_count_ = 0;
};

}  // namespace

void standings_before(const Fold& fold, const Standings& out, const Team& team) {
  const Games& history = fold.history;
  const std::size_t size = fold.test.size();
  // Writing costs more than the totals do, so each side can have a thread with totals of its own.
  const std::size_t parts = std::min<std::size_t>(team.size(), 2);
  team.for_slices(2, parts, [&](std::size_t, std::size_t first_side, std::size_t last_side) {
    Buffer<Standing> standings = filled(competitors_in(fold), Standing{});
    std::size_t game = 0;
    team.solo().for_items(size, [&](std::size_t row) {
      for (; game < fold.known_at(row); ++game) {
        const bool has_margin = !history.margin.empty() && !std::isnan(history.margin[game]);
        const double margin = has_margin ? history.margin[game] : 0;
        standings[history.side_a(game)].add(2 * game, history.result[game], margin);
        standings[history.side_b(game)].add((2 * game) + 1, 1 - history.result[game], -margin);
      }
      for (std::size_t side = first_side; side < last_side; ++side) {
        const Standing& standing =
            standings[side == 0 ? fold.test.side_a(row) : fold.test.side_b(row)];
        const std::size_t at = (side * size) + row;
        out.games[at] = standing.games;
        out.won[at] = standing.won;
        out.form[at] = 0.5 + standing.form;
        out.entry[at] = std::int64_t{standing.next_entry} - 1;
        if (!out.margin_form.empty()) {
          out.margin_form[at] = standing.margin_form;
        }
      }
    });
  });
}

void rpi_before(const Fold& fold, std::span<const std::int32_t> since, const Ledger& pairs,
                std::span<double> schedule, std::span<double> rpi, const Team& team) {
  const std::size_t size = fold.test.size();
  std::vector<std::size_t> starts;
  for (std::size_t row = 0; row < size; ++row) {
    if (row == 0 || fold.known_at(row) != fold.known_at(row - 1) || since[row] != since[row - 1]) {
      starts.push_back(row);
    }
  }
  const std::size_t runs = starts.size();
  starts.push_back(size);

  // Each thread keeps totals of its own, which depend on the span alone. Memory bounds how many.
  const std::size_t parts = std::min({team.size(), runs, std::size_t{4}});
  team.for_each(parts, [&](std::size_t part) {
    Season season(fold, pairs);
    for (std::size_t run = part; run < runs; run += parts) {
      team.poll();
      season.reckon(static_cast<std::size_t>(since[starts[run]]), fold.known_at(starts[run]));
      for (std::size_t row = starts[run]; row < starts[run + 1]; ++row) {
        std::tie(schedule[row], rpi[row]) = season.indices(fold.test.side_a(row));
        std::tie(schedule[size + row], rpi[size + row]) = season.indices(fold.test.side_b(row));
      }
    }
  });
}

}  // namespace formbook
