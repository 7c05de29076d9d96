// Who played when. It tells an online model how long each side of a game has been away.
//
// Lengths of time come in two units: the games' own, and the *pace*, which is the mean gap so far
// between the times at which a competitor plays. Defaults are in paces, so they suit any clock and
// use no later game.
#pragma once

#include <limits>
#include <utility>

#include "core/packs.hpp"
#include "models/online_state.hpp"

namespace formbook::FORMBOOK_ISA::online {

/// A competitor at some moment.
struct Side {
  std::size_t code;
  double games;    ///< Played before.
  double idle;     ///< Time since the last of them; 0 for a newcomer.
  double paces;    ///< The same in paces.
  double seasons;  ///< That have begun since then.

  [[nodiscard]] bool is_new() const { return games == 0; }
  /// 1 if it is back after a gap, or else 0.
  [[nodiscard]] double returns() const { return choose(idle > 0, 1.0, 0.0); }
};

/// One row of some games, placed in time.
struct Game {
  const Games* games;
  std::size_t row;
  double time;
  Side a, b;
  bool is_later;  ///< Than every game before it. If not, it shares the latest time.

  [[nodiscard]] double result() const { return games->result[row]; }
  [[nodiscard]] double weight() const { return games->weight_of(row); }
  [[nodiscard]] int home() const { return games->home_of(row); }
  [[nodiscard]] bool has_margin() const { return !games->margin.empty() && !is_nan(margin()); }
  [[nodiscard]] double margin() const { return games->margin[row]; }
};

/// A setting that is a length of time. Where it is left to the model, it is some number of paces.
template <class Real>
class Duration {
 public:
  Duration(Real setting, double default_paces)
      : per_time_(is_nan(setting) ? Real{} : 1 / setting),
        per_pace_(is_nan(setting) ? splat<Real>(1 / default_paces) : Real{}) {}

  /// How many of it have passed since the side last played.
  [[nodiscard]] Real count(const Side& side) const {
    return (per_time_ * splat<Real>(side.idle)) + (per_pace_ * splat<Real>(side.paces));
  }

 private:
  Real per_time_, per_pace_;
};

class Calendar {
 public:
  explicit Calendar(std::size_t competitors) : entries_(competitors) {}

  [[nodiscard]] double now() const { return now_; }
  /// 1 / pace, or 0 until a gap has been seen.
  [[nodiscard]] double frequency() const { return ratio(gaps_, gap_total_); }
  void prefetch(std::size_t code) const { entries_.prefetch(code); }

  /// Enters the next game of a history.
  Game enter(const Games& games, std::size_t row) {
    const double before = now_;
    move_clock(games, row, 1);
    const bool is_later = now_ > before;
    if (is_later) {
      // The pace holds still within a time, so that the order of its games does not matter to it.
      frequency_ = frequency();
    }
    note_season(games, row);
    return {.games = &games,
            .row = row,
            .time = now_,
            .a = attend(games.side_a(row)),
            .b = attend(games.side_b(row)),
            .is_later = is_later};
  }

  /// The same for a model that takes no notice of time. The clock is left to `move_clock`.
  Game enter_untimed(const Games& games, std::size_t row) {
    note_season(games, row);
    const auto count = [&](std::size_t code) -> Side {
      Entry& last = entries_[code];
      const double seasons =
          games.season.empty() ? 0 : seasons_ - std::exchange(last.seasons, seasons_);
      return {.code = code, .games = last.games++, .idle = 0, .paces = 0, .seasons = seasons};
    };
    return {.games = &games,
            .row = row,
            .time = 0,
            .a = count(games.side_a(row)),
            .b = count(games.side_b(row)),
            .is_later = false};
  }

  /// On by `count` games, of which this row is the last.
  void move_clock(const Games& games, std::size_t row, std::size_t count) {
    games_ += static_cast<double>(count);
    now_ = games.time.empty() ? games_ - 1 : games.time[row];
  }

  /// Places a fixture with these sides. One without a time, or with an earlier one, is played now.
  [[nodiscard]] Game foresee(const Games& fixtures, std::size_t row, std::size_t a, std::size_t b,
                             double frequency) const {
    const double time = fixtures.time.empty() ? now_ : fixtures.time[row];
    const double seasons = seasons_ + (begins_season(fixtures, row) ? 1 : 0);
    return {.games = &fixtures,
            .row = row,
            .time = time,
            .a = side(a, time, seasons, frequency),
            .b = side(b, time, seasons, frequency),
            .is_later = time > now_};
  }

  [[nodiscard]] bool are_at_one_moment(const Games& fixtures) const {
    const auto differ_in_time = [&](double x, double y) { return max(x, now_) != max(y, now_); };
    const auto differ_in_season = [&](double x, double y) {
      return (x > season_) != (y > season_);
    };
    return std::ranges::adjacent_find(fixtures.time, differ_in_time) == fixtures.time.end() &&
           std::ranges::adjacent_find(fixtures.season, differ_in_season) == fixtures.season.end();
  }

  [[nodiscard]] Side side_at(std::size_t code, double time) const {
    return side(code, time, seasons_, frequency());
  }

  void keep(Archive& archive) {
    archive.shared("calendar", now_, games_, season_, seasons_, gaps_, gap_total_, frequency_);
    archive.by_competitor("games", entries_, &Entry::games);
    archive.by_competitor("last_time", entries_, &Entry::time);
    archive.by_competitor("last_season", entries_, &Entry::seasons);
  }

 private:
  struct alignas(32) Entry {
    double games = 0, time = 0, seasons = 0;
  };
  static constexpr double kNever = std::numeric_limits<double>::lowest();

  [[nodiscard]] bool begins_season(const Games& games, std::size_t row) const {
    return !games.season.empty() && games.season[row] > season_;
  }

  [[nodiscard]] Side side(std::size_t code, double time, double seasons, double frequency) const {
    const Entry& last = entries_[code];
    if (last.games == 0) {
      return {.code = code, .games = 0, .idle = 0, .paces = 0, .seasons = 0};
    }
    const double idle = max(time, now_) - last.time;
    // Until a gap has been seen, the first one is the pace.
    const double paces = frequency > 0 ? idle * frequency : static_cast<double>(idle > 0);
    return {.code = code,
            .games = last.games,
            .idle = idle,
            .paces = paces,
            .seasons = seasons - last.seasons};
  }

  void note_season(const Games& games, std::size_t row) {
    if (begins_season(games, row)) {
      season_ = games.season[row];
      ++seasons_;
    }
  }

  Side attend(std::size_t code) {
    const Side before = side(code, now_, seasons_, frequency_);
    gaps_ += before.returns();
    gap_total_ += before.idle;
    entries_[code] = {.games = before.games + 1, .time = now_, .seasons = seasons_};
    return before;
  }

  Roster<Entry> entries_;
  double now_ = kNever;
  double games_ = 0;
  double season_ = kNever;  ///< The latest, as the games name it.
  double seasons_ = 0;      ///< How many have begun.
  double gaps_ = 0;
  double gap_total_ = 0;
  double frequency_ = 0;  ///< 1 / pace, as it stood before the latest time.
};

}  // namespace formbook::FORMBOOK_ISA::online
