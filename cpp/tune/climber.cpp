#include "tune/climber.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <stdexcept>

#include "core/random.hpp"

namespace formbook {
namespace {

constexpr std::size_t kBlock = 16;  // Batches aim at multiples of the widest lanes.

/// One point in each of `count` slices of every axis.
std::vector<Point> latin_hypercube(std::size_t count, std::size_t axes, Random random) {
  std::vector<Point> points(count, Point(axes));
  for (std::size_t axis = 0; axis < axes; ++axis) {
    for (std::size_t i = 0; i < count; ++i) {
      points[i][axis] = (static_cast<double>(i) + random.uniform()) / static_cast<double>(count);
      std::swap(points[i][axis], points[random.bits() % (i + 1)][axis]);
    }
  }
  return points;
}

}  // namespace

Climber::Climber(Point start, Point grain, std::size_t restarts, std::size_t budget,
                 std::uint64_t seed)
    : grain_(std::move(grain)), restarts_(restarts), budget_(budget) {
  if (start.empty() || grain_.size() != start.size() || budget == 0) {
    throw std::invalid_argument("a climb needs a parameter, a grain for each, and a trial");
  }
  const std::size_t scattered =
      std::min((kBlock * restarts) - std::min<std::size_t>(restarts, 1), budget / 4);
  asked_ = latin_hypercube(scattered, start.size(), Random(seed));
  asked_.insert(asked_.begin(), std::move(start));
}

void Climber::tell(std::vector<double> scores) {
  if (scores.size() != asked_.size() || scores.empty()) {
    throw std::invalid_argument("there must be one score for each point that was asked for");
  }
  std::ranges::replace_if(
      scores, [](double score) { return std::isnan(score); },
      std::numeric_limits<double>::infinity());
  budget_ -= scores.size();
  if (budget_ == 0) {
    asked_.clear();
    return;
  }
  if (climbs_.empty()) {
    begin_climbs(scores);
  }
  std::span<const double> rest = scores;
  for (std::size_t i = 0; i < asked_by_.size(); ++i) {
    if (!climbs_[i].finished()) {
      climbs_[i].tell(rest.first(asked_by_[i]));
      rest = rest.subspan(asked_by_[i]);
    }
  }
  abandon_followers();
  plan();
}

void Climber::begin_climbs(const std::vector<double>& scores) {
  std::vector<std::size_t> order(scores.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::ranges::stable_sort(order.begin() + 1, order.end(), {},
                           [&](std::size_t i) { return scores[i]; });
  for (const std::size_t i : order) {
    if (climbs_.size() <= restarts_ && std::isfinite(scores[i])) {
      climbs_.emplace_back(asked_[i], scores[i], grain_);
    }
  }
}

/// A climb that has come close to a better one would only follow it up the same hill.
void Climber::abandon_followers() {
  constexpr double kClose = 0.1;
  for (Climb& climb : climbs_) {
    const auto leads = [&](const Climb& other) {
      return other.score() < climb.score() &&
             std::ranges::equal(
                 climb.best(), other.best(),
                 [](double x, double y) { return std::abs(x - y) < kClose; });
    };
    if (std::ranges::any_of(climbs_, leads)) {
      climb.abandon();
    }
  }
}

void Climber::plan() {
  asked_.clear();
  asked_by_.assign(climbs_.size(), 0);
  const auto running = std::ranges::count(climbs_, false, &Climb::finished);
  for (std::size_t i = 0; i < climbs_.size(); ++i) {
    while (!climbs_[i].finished() && asked_by_[i] == 0) {
      const std::vector<Point>& points = climbs_[i].ask(running > 1 ? kBlock / 2 : kBlock);
      asked_.insert(asked_.end(), points.begin(), points.end());
      asked_by_[i] = points.size();
      if (points.empty()) {
        climbs_[i].tell({});  // On level ground there is nowhere to leap to.
      }
    }
  }
  asked_.resize(std::min(asked_.size(), budget_));
}

}  // namespace formbook
