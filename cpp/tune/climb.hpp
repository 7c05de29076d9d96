// One hill climb in the unit cube, towards lower scores.
//
// It alternates two batches. A *probe* steps both ways along each axis, which measures slope and
// curvature. A *leap* tries points along the way to the minimum of a local quadratic, whose cross
// terms are learned from successive probes (BFGS). After either, the climb moves to the best point
// that it has seen, so it also makes headway where the score is not smooth. Once it stalls, probes
// also step along two axes at once, which measures the cross terms and finds a flat valley's
// direction.
#pragma once

#include <span>
#include <vector>

namespace formbook {

using Point = std::vector<double>;

class Climb {
 public:
  /// `grain` is the least step along each axis that changes anything: above 0 for whole numbers.
  Climb(Point start, double score, Point grain);

  [[nodiscard]] const Point& best() const { return best_; }
  [[nodiscard]] double score() const { return score_; }
  [[nodiscard]] bool finished() const { return finished_; }
  void abandon() { finished_ = true; }

  /// The next points to score. A leap has at most `leap_size`.
  const std::vector<Point>& ask(std::size_t leap_size);
  /// Their scores, with infinity for a failure.
  void tell(std::span<const double> scores);

 private:
  void plan_probe();
  void plan_leap(std::size_t size);
  void learn_from_probe(std::span<const double> scores);
  [[nodiscard]] bool probes_corners() const;
  void measure_cross_terms(std::span<const double> scores);
  void learn_cross_terms(const Point& slope);
  [[nodiscard]] Point way_to_minimum() const;
  void end_round();

  Point best_;
  double score_;
  Point grain_;
  std::vector<Point> asked_;
  bool probing_ = true;
  bool finished_ = false;
  int idle_rounds_ = 0;
  double reach_ = 0.1;  ///< Of a probe.

  // The local quadratic.
  Point centre_;
  double centre_score_ = 0;
  Point earlier_centre_;
  Point slope_;
  std::vector<Point> curvature_;
};

}  // namespace formbook
