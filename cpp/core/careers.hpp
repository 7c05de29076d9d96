// Games recast so that a competitor has a rating of its own at each time that it plays.
#pragma once

#include <memory>
#include <vector>

#include "core/schedule.hpp"

namespace formbook {

/// A *moment* is a competitor at one time. Moments take the place of competitors in `schedule`,
/// whose fixtures are the games and then, with no weight, a link from each moment to the next.
class Careers {
 public:
  static constexpr std::int32_t kNone = -1;
  struct Moment {
    std::int32_t competitor;
    std::int32_t previous;
    double time;
  };

  Careers(Games training, const Team& team);

  Games games;
  std::vector<Moment> moments;       ///< In time order.
  std::vector<std::int32_t> latest;  ///< By competitor: its last moment.
  Forest chains;                     ///< Each moment's parent is the next one.
  double pace = 0;                   ///< Games in a unit of time, for someone who is active.

  [[nodiscard]] const Schedule& schedule() const { return *schedule_; }
  [[nodiscard]] Node node(std::int32_t moment) const {
    return schedule().graph.node_of[static_cast<std::size_t>(moment)];
  }
  [[nodiscard]] double now() const { return moments.back().time; }
  /// The time that a link spans.
  [[nodiscard]] double gap(std::size_t fixture) const {
    return moments[static_cast<std::size_t>(b_[fixture])].time -
           moments[static_cast<std::size_t>(a_[fixture])].time;
  }

 private:
  void find_moments();
  void add_links();

  std::vector<std::int32_t> a_;
  std::vector<std::int32_t> b_;
  std::vector<double> result_;
  std::vector<double> weight_;
  std::vector<std::int8_t> home_;
  std::unique_ptr<Schedule> schedule_;
};

}  // namespace formbook
