#include "tune/neighbours.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "solve/dense.hpp"

namespace formbook {
namespace {

constexpr double kReach = 0.85;  // As a share of a setting's range. Likeness is a half there.
constexpr double kNoise = 1e-8;  // Keeps the shares small where known fits nearly coincide.

/// A setting's values on a scale where their range is at most 1. Positive ones go by their
/// logarithm, and those that are left to the model lie far from the rest.
std::vector<double> scaled(std::vector<double> values) {
  const bool is_positive = std::ranges::none_of(values, [](double x) { return x <= 0; });
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  for (double& x : values) {
    x = is_positive ? std::log(x) : x;
    low = std::fmin(low, x);
    high = std::fmax(high, x);
  }
  const double range = is_positive ? std::max(high - low, 2.0) : high - low;
  for (double& x : values) {
    x = std::isnan(x) ? 10 : (range > 0 ? (x - low) / range : 0);
  }
  return values;
}

}  // namespace

Neighbours::Neighbours(const Candidates& candidates, std::span<const std::size_t> rows)
    : places_(rows.size()) {
  for (std::size_t column = 0; column < candidates.fit_columns; ++column) {
    if (candidates.names[column] == "replicate") {
      continue;  // Its neighbours are no more alike than any others.
    }
    std::vector<double> values(rows.size());
    std::ranges::transform(rows, values.begin(),
                           [&](std::size_t row) { return candidates.row(row)[column]; });
    values = scaled(std::move(values));
    if (std::ranges::adjacent_find(values, std::not_equal_to{}) != values.end()) {
      for (std::size_t fit = 0; fit < rows.size(); ++fit) {
        places_[fit].push_back(values[fit]);
      }
    }
  }
}

double Neighbours::likeness(std::size_t one, std::size_t other) const {
  const double square =
      std::inner_product(places_[one].begin(), places_[one].end(), places_[other].begin(), 0.0,
                         std::plus{}, [](double x, double y) { return (x - y) * (x - y); });
  return 1 / (1 + (square / (kReach * kReach)));
}

std::vector<std::size_t> Neighbours::spread_out() const {
  std::vector<std::size_t> order;
  std::vector<double> nearest(places_.size());  // The greatest likeness to any fit so far.
  while (order.size() < places_.size()) {
    const auto next = static_cast<std::size_t>(std::ranges::min_element(nearest) - nearest.begin());
    order.push_back(next);
    for (std::size_t fit = 0; fit < nearest.size(); ++fit) {
      nearest[fit] = fit == next ? 2 : std::max(nearest[fit], likeness(fit, next));
    }
  }
  return order;
}

std::vector<std::vector<double>> Neighbours::shares(std::span<const std::size_t> known,
                                                    std::span<const std::size_t> wanted) const {
  const auto likeness_to_known = [&](std::size_t fit) {
    std::vector<double> row(known.size());
    std::ranges::transform(known, row.begin(), [&](std::size_t i) { return likeness(fit, i); });
    return row;
  };
  DenseMatrix matrix;
  for (std::size_t i = 0; i < known.size(); ++i) {
    matrix.emplace_back(likeness_to_known(known[i]))[i] += kNoise;
  }
  const Elimination system(std::move(matrix));
  const std::vector<double> of_mean = system.solve(std::vector<double>(known.size(), 1));
  const double whole_mean = std::accumulate(of_mean.begin(), of_mean.end(), 0.0);
  std::vector<std::vector<double>> found;
  for (const std::size_t fit : wanted) {
    std::vector<double>& share = found.emplace_back(system.solve(likeness_to_known(fit)));
    const double lack = 1 - std::accumulate(share.begin(), share.end(), 0.0);
    for (std::size_t i = 0; i < share.size(); ++i) {
      share[i] += lack * of_mean[i] / whole_mean;
    }
  }
  return found;
}

}  // namespace formbook
