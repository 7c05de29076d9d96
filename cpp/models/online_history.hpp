// An online model's ratings, now and in the past.
#pragma once

#include "models/online_pass.hpp"

namespace formbook::FORMBOOK_ISA::online {

/// The columns "skill" and "deviation".
class RatingTable {
 public:
  explicit RatingTable(std::size_t most_rows) {
    skill_.reserve(most_rows);
    deviation_.reserve(most_rows);
  }

  void add(const Rating<double>& rating) {
    skill_.push_back(rating.skill);
    deviation_.push_back(sqrt(rating.variance));
  }

  State::Arrays columns() && {
    State::Arrays columns;
    columns["skill"] = std::move(skill_);
    columns["deviation"] = std::move(deviation_);
    return columns;
  }

 private:
  std::vector<double> skill_, deviation_;
};

/// Everyone's, as of now or a later time.
template <template <class> class Model>
State::Arrays ratings_at(const Pass<Model, double>& pass, double time) {
  RatingTable table(pass.shape().competitors);
  for (std::size_t code = 0; code < pass.shape().competitors; ++code) {
    table.add(pass.rating(code, time));
  }
  return std::move(table).columns();
}

/// Learns the games of one time after another, and calls body(first, last) after each.
template <template <class> class Model, class Body>
void learn_by_time(Pass<Model, double>& pass, const Games& games, std::size_t first,
                   std::size_t end, const Team& team, const Body& body) {
  for (std::size_t last = first + 1; first < end; first = last++) {
    while (last < end && !games.time.empty() && games.time[last] == games.time[first]) {
      ++last;
    }
    pass.learn(games, first, last, team);
    body(first, last);
  }
}

/// Two ratings for each game, a's and then b's, as they stood once its time was over.
template <template <class> class Model>
State::Arrays ratings_by_game(const Games& games, const Settings<double>& settings,
                              const Team& team) {
  Pass<Model, double> pass(settings, Shape::of(games));
  RatingTable table(2 * games.size());
  learn_by_time(pass, games, 0, games.size(), team, [&](std::size_t first, std::size_t last) {
    for (std::size_t g = first; g < last; ++g) {
      pass.prefetch_after(games, g);
      table.add(pass.rating(games.side_a(g), pass.now()));
      table.add(pass.rating(games.side_b(g), pass.now()));
    }
  });
  return std::move(table).columns();
}

/// Each competitor's last game in a span of games.
class LastGames {
 public:
  explicit LastGames(const Games& games) : games_(&games), row_(games.competitors, games.size()) {}

  void begin_span(std::size_t first, std::size_t end) {
    for (std::size_t g = first; g < end; ++g) {
      row_[games_->side_a(g)] = row_[games_->side_b(g)] = g;
    }
  }

  /// The codes, in order, of those whose last game is among these.
  std::span<const std::size_t> within(std::size_t first, std::size_t last) {
    constexpr std::size_t kScansForSort = 64;  // Sorting a game's codes costs as much as these.
    codes_.resize((2 * (last - first)) + 1);
    std::size_t count = 0;
    const auto note = [&](std::size_t code, bool is_wanted) {
      codes_[count] = code;
      count += static_cast<std::size_t>(is_wanted);
    };
    if (row_.size() <= kScansForSort * (last - first)) {
      for (std::size_t code = 0; code < row_.size(); ++code) {
        note(code, row_[code] - first < last - first);
      }
    } else {
      for (std::size_t g = first; g < last; ++g) {
        note(games_->side_a(g), row_[games_->side_a(g)] == g);
        note(games_->side_b(g), row_[games_->side_b(g)] == g);
      }
      std::ranges::sort(std::span(codes_).first(count));
    }
    return std::span(codes_).first(count);
  }

 private:
  const Games* games_;
  std::vector<std::size_t> row_, codes_;
};

/// A row for each competitor in each span of games, as it stood after the last time that it played
/// there. "game" is a game at that time. Rows are in order of time, and then of "code".
template <template <class> class Model>
State::Arrays ratings_by_span(const Games& games, const Settings<double>& settings,
                              const std::vector<double>& ends, const Team& team) {
  constexpr std::size_t kAhead = 8;
  Pass<Model, double> pass(settings, Shape::of(games));
  LastGames last_games(games);
  const std::size_t most_rows = std::min(2 * games.size(), ends.size() * games.competitors);
  RatingTable table(most_rows);
  std::vector<double> code_column;
  std::vector<double> game_column;
  code_column.reserve(most_rows);
  game_column.reserve(most_rows);
  const auto rate = [&](std::size_t first, std::size_t last) {
    const auto codes = last_games.within(first, last);
    for (std::size_t i = 0; i < codes.size(); ++i) {
      pass.prefetch(codes[std::min(i + kAhead, codes.size() - 1)]);
      table.add(pass.rating(codes[i], pass.now()));
      code_column.push_back(static_cast<double>(codes[i]));
      game_column.push_back(static_cast<double>(first));
    }
  };
  std::size_t start = 0;
  for (const double given : ends) {
    if (!(given >= static_cast<double>(start) && given <= static_cast<double>(games.size()))) {
      throw std::invalid_argument("the spans are out of order or out of range");
    }
    const auto end = static_cast<std::size_t>(given);
    last_games.begin_span(start, end);
    learn_by_time(pass, games, std::exchange(start, end), end, team, rate);
  }
  State::Arrays columns = std::move(table).columns();
  columns["code"] = std::move(code_column);
  columns["game"] = std::move(game_column);
  return columns;
}

}  // namespace formbook::FORMBOOK_ISA::online
