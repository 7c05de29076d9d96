// Everything about some training games that no setting changes. All candidates and threads share
// it.
#pragma once

#include <mutex>
#include <optional>

#include "core/clock.hpp"
#include "core/groups.hpp"

namespace formbook {

/// A value that is built by the first thread to ask for it.
template <class T>
class Lazy {
 public:
  template <class... Arguments>
  const T& get(const Arguments&... arguments) const {
    const std::scoped_lock lock(mutex_);
    return value_ ? *value_ : value_.emplace(arguments...);
  }

 private:
  mutable std::mutex mutex_;
  mutable std::optional<T> value_;
};

class Schedule {
 public:
  Schedule(const Games& training, const Team& team) : games(training), graph(training, team) {}

  Games games;
  Graph graph;

  [[nodiscard]] const Clock& times() const { return times_.get(games.time, games.size()); }
  [[nodiscard]] const Clock& seasons() const { return seasons_.get(games.season, games.size()); }
  [[nodiscard]] const Groups& groups() const { return groups_.get(graph); }

 private:
  Lazy<Clock> times_;
  Lazy<Clock> seasons_;
  Lazy<Groups> groups_;
};

}  // namespace formbook
