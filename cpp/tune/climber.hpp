// A search by hill climbing with restarts. It is asked for points and told their scores.
//
// The first batch is the start and a Latin hypercube. One climb sets out from the start, and the
// restarts from the best of the other points. The climbs advance together, so their points fill
// the lanes and the cores.
#pragma once

#include <cstdint>

#include "tune/climb.hpp"

namespace formbook {

class Climber {
 public:
  /// It asks for at most `budget` points in all. For `grain`, see `Climb`.
  Climber(Point start, Point grain, std::size_t restarts, std::size_t budget, std::uint64_t seed);

  /// The points to score next. None when the search is over.
  [[nodiscard]] const std::vector<Point>& ask() const { return asked_; }
  /// Their scores. Lower is better, and NaN marks a failure.
  void tell(std::vector<double> scores);

 private:
  void begin_climbs(const std::vector<double>& scores);
  void abandon_followers();
  void plan();

  Point grain_;
  std::size_t restarts_;
  std::size_t budget_;
  std::vector<Point> asked_;
  std::vector<Climb> climbs_;
  std::vector<std::size_t> asked_by_;  ///< By climb: how many of the points are its own.
};

}  // namespace formbook
