#include "tune/climb.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <utility>

#include "solve/dense.hpp"

namespace formbook {
namespace {

constexpr double kLongestLeap = 0.3;
constexpr double kLongestReach = 1.0 / 3;  // Beyond this, two steps inwards may leave the cube.
constexpr double kShortestReach = 0.005;   // Below this, rounding in the scores hides the slope.
constexpr std::size_t kMostAxesForCorners = 8;  // Their number grows as the square.
constexpr double kClearRise = 3e-6;             // As a share of the score.
constexpr double kWorthwhileGain = 1e-5;        // As a share of the score.

double dot(const Point& x, const Point& y) {
  return std::inner_product(x.begin(), x.end(), y.begin(), 0.0);
}

Point difference(Point x, const Point& y) {
  std::ranges::transform(x, y, x.begin(), std::minus{});
  return x;
}

double longest_side(const Point& x) {
  return std::abs(std::ranges::max(x, {}, [](double side) { return std::abs(side); }));
}

/// The point `length` along `way`, kept inside the cube.
Point along(Point from, const Point& way, double length) {
  std::ranges::transform(from, way, from.begin(), [&](double x, double step) {
    return std::clamp(x + (length * step), 0.0, 1.0);
  });
  return from;
}

/// With a little to spare, so that no direction looks quite flat.
bool is_positive_definite(std::vector<Point> matrix) {
  for (std::size_t i = 0; i < matrix.size(); ++i) {
    matrix[i][i] *= 0.995;
  }
  return Elimination(std::move(matrix)).is_positive_definite();
}

}  // namespace

Climb::Climb(Point start, double score, Point grain)
    : best_(std::move(start)), score_(score), grain_(std::move(grain)) {
  curvature_.assign(best_.size(), Point(best_.size()));
  for (std::size_t axis = 0; axis < best_.size(); ++axis) {
    curvature_[axis][axis] = 1;
  }
}

const std::vector<Point>& Climb::ask(std::size_t leap_size) {
  asked_.clear();
  if (probing_) {
    plan_probe();
  } else {
    plan_leap(leap_size);
  }
  return asked_;
}

void Climb::tell(std::span<const double> scores) {
  if (probing_) {
    learn_from_probe(scores);
  }
  for (std::size_t i = 0; i < scores.size(); ++i) {
    if (scores[i] < score_) {
      score_ = scores[i];
      best_ = asked_[i];
    }
  }
  if (!probing_) {
    end_round();
  }
  probing_ = !probing_;
}

void Climb::plan_probe() {
  for (std::size_t axis = 0; axis < best_.size(); ++axis) {
    // Along a flat axis, a probe must go further before the score rises clear of its rounding.
    const double clear =
        centre_.empty() ? 0 : std::sqrt(2 * kClearRise * std::abs(score_) / curvature_[axis][axis]);
    const double reach =
        std::clamp(std::max(grain_[axis], std::min(clear, 0.15)), reach_, kLongestReach);
    for (const double step : {-reach, reach}) {
      double& x = asked_.emplace_back(best_)[axis];
      x += x + step < 0 || x + step > 1 ? -2 * step : step;  // At a bound, both go inwards.
    }
  }
  for (std::size_t i = 0; probes_corners() && i < best_.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      Point corner = asked_[(2 * i) + 1];
      corner[j] = asked_[(2 * j) + 1][j];
      asked_.push_back(std::move(corner));
    }
  }
}

void Climb::learn_from_probe(std::span<const double> scores) {
  Point slope(best_.size());
  Point bend(best_.size());
  for (std::size_t axis = 0; axis < best_.size(); ++axis) {
    // The parabola through the centre and this axis's two points.
    const double one = asked_[2 * axis][axis] - best_[axis];
    const double other = asked_[(2 * axis) + 1][axis] - best_[axis];
    const double rise = (scores[2 * axis] - score_) / one;
    const double other_rise = (scores[(2 * axis) + 1] - score_) / other;
    if (std::isfinite(rise + other_rise)) {
      bend[axis] = 2 * (rise - other_rise) / (one - other);
      slope[axis] = rise - (bend[axis] * one / 2);
    }
    // Where the score is flat or concave, pretend that it turns at the end of the longest leap.
    bend[axis] = std::max(
        {bend[axis], std::abs(slope[axis]) / kLongestLeap, (std::abs(score_) * 1e-6) + 1e-300});
  }
  if (!centre_.empty()) {
    learn_cross_terms(slope);
  }
  // Keep the learned correlations, and take the diagonal from what was just measured.
  Point stretch(best_.size());
  for (std::size_t axis = 0; axis < best_.size(); ++axis) {
    stretch[axis] = std::sqrt(bend[axis] / curvature_[axis][axis]);
  }
  for (std::size_t i = 0; i < best_.size(); ++i) {
    for (std::size_t j = 0; j < best_.size(); ++j) {
      curvature_[i][j] *= stretch[i] * stretch[j];
    }
  }
  if (probes_corners()) {
    measure_cross_terms(scores);
  }
  earlier_centre_ = centre_.empty() ? best_ : centre_;
  centre_ = best_;
  centre_score_ = score_;
  slope_ = slope;
}

bool Climb::probes_corners() const {
  return idle_rounds_ > 0 && best_.size() <= kMostAxesForCorners;
}

void Climb::measure_cross_terms(std::span<const double> scores) {
  std::size_t corner = 2 * best_.size();
  for (std::size_t i = 0; i < best_.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j, ++corner) {
      const double twist = scores[corner] - scores[(2 * i) + 1] - scores[(2 * j) + 1] + score_;
      const double area = (asked_[corner][i] - best_[i]) * (asked_[corner][j] - best_[j]);
      const double most = std::sqrt(curvature_[i][i] * curvature_[j][j]);
      curvature_[i][j] = curvature_[j][i] =
          std::isfinite(twist) ? std::clamp(twist / area, -most, most) : 0;
    }
  }
  while (!is_positive_definite(curvature_)) {
    for (std::size_t i = 0; i < best_.size(); ++i) {
      for (std::size_t j = 0; j < best_.size(); ++j) {
        curvature_[i][j] *= i == j ? 1 : 0.98;
      }
    }
  }
}

void Climb::learn_cross_terms(const Point& slope) {
  const Point move = difference(best_, centre_);
  Point change = difference(slope, slope_);
  Point expected(move.size());
  std::ranges::transform(curvature_, expected.begin(),
                         [&](const Point& row) { return dot(row, move); });
  const double expected_bend = dot(expected, move);
  if (!(expected_bend > 0)) {
    return;
  }
  // Powell's damping keeps the matrix positive definite.
  if (const double bend = dot(change, move); bend < 0.1 * expected_bend) {
    const double share = 0.9 * expected_bend / (expected_bend - bend);
    std::ranges::transform(change, expected, change.begin(), [&](double seen, double guess) {
      return std::lerp(guess, seen, share);
    });
  }
  const double bend = dot(change, move);
  for (std::size_t i = 0; i < move.size(); ++i) {
    for (std::size_t j = 0; j < move.size(); ++j) {
      curvature_[i][j] +=
          (change[i] * change[j] / bend) - (expected[i] * expected[j] / expected_bend);
    }
  }
}

Point Climb::way_to_minimum() const {
  std::vector<Point> matrix = curvature_;
  Point downhill(slope_.size());
  for (std::size_t axis = 0; axis < slope_.size(); ++axis) {
    const bool at_bound = slope_[axis] > 0 ? centre_[axis] <= 0 : centre_[axis] >= 1;
    downhill[axis] = at_bound ? 0 : -slope_[axis];
    if (at_bound) {  // It stays exactly there, or the next probe would not see the bound.
      std::ranges::fill(matrix[axis], 0);
    }
    matrix[axis][axis] = curvature_[axis][axis] * 1.001;
  }
  return Elimination(std::move(matrix)).solve(std::move(downhill));
}

void Climb::plan_leap(std::size_t size) {
  enum Way : std::uint8_t { kQuadratic, kAxes, kOnwards };
  constexpr std::array<std::pair<Way, double>, 16> kBestFirst{{{kQuadratic, 1},
                                                               {kQuadratic, 0.5},
                                                               {kQuadratic, 2},
                                                               {kAxes, 0.5},
                                                               {kOnwards, 1},
                                                               {kQuadratic, 0.2},
                                                               {kQuadratic, 4},
                                                               {kAxes, 1},
                                                               {kQuadratic, 1.4},
                                                               {kQuadratic, 0.75},
                                                               {kQuadratic, 2.8},
                                                               {kOnwards, 0.4},
                                                               {kOnwards, 2.5},
                                                               {kAxes, 0.2},
                                                               {kQuadratic, 7},
                                                               {kAxes, 2}}};
  std::array ways{way_to_minimum(), slope_, difference(best_, earlier_centre_)};
  for (std::size_t axis = 0; axis < slope_.size(); ++axis) {
    ways[kAxes][axis] /= -curvature_[axis][axis];
  }
  for (const auto& [way, length] : kBestFirst) {
    const double shortened = std::min(1.0, kLongestLeap / longest_side(ways[way]));
    const Point point = along(way == kOnwards ? best_ : centre_, ways[way], length * shortened);
    const bool is_new =
        point != best_ && point != centre_ && std::ranges::find(asked_, point) == asked_.end();
    if (asked_.size() < size && is_new && std::isfinite(dot(point, point))) {
      asked_.push_back(point);
    }
  }
}

void Climb::end_round() {
  const bool gained = centre_score_ - score_ > kWorthwhileGain * std::abs(score_);
  idle_rounds_ = gained ? 0 : idle_rounds_ + 1;
  finished_ = idle_rounds_ >= 3 || (idle_rounds_ > 0 && reach_ <= kShortestReach);
  const double moved = longest_side(difference(best_, centre_));
  reach_ = std::max(kShortestReach, gained ? std::clamp(moved / 3, reach_ / 3, 0.1) : reach_ / 3);
}

}  // namespace formbook
