// A task is one fold and a run of candidates. It is the unit of parallel work.
//
// Its result depends on nothing else: warm starts come only from its own earlier candidates.
#pragma once

#include <algorithm>

#include "models/kernel.hpp"

namespace formbook::FORMBOOK_ISA {

/// Neighbouring candidates that differ only in settings which need no refit.
struct SharedFit {
  std::size_t first, count;
};

inline std::vector<SharedFit> shared_fits(const Candidates& candidates, std::size_t first,
                                          std::size_t last) {
  constexpr std::size_t kMostRounds = 16;  // Beyond this, another lane is quicker than more rounds.
  std::vector<SharedFit> fits;
  for (std::size_t row = first; row < last; ++row) {
    // Comparing bytes makes NaN equal to NaN.
    if (!fits.empty() && fits.back().count < kMostRounds &&
        std::ranges::equal(std::as_bytes(candidates.row(row).first(candidates.fit_columns)),
                           std::as_bytes(candidates.row(row - 1).first(candidates.fit_columns)))) {
      ++fits.back().count;
    } else {
      fits.push_back({.first = row, .count = 1});
    }
  }
  return fits;
}

/// A distance that needs no units: the sum of the relative differences between settings.
inline double distance(const Candidates& candidates, std::size_t one, std::size_t other) {
  double sum = 0;
  for (std::size_t column = 0; column < candidates.fit_columns; ++column) {
    const double x = candidates.row(one)[column];
    const double y = candidates.row(other)[column];
    if (is_nan(x) != is_nan(y)) {
      sum += 1;
    } else if (!is_nan(x)) {
      sum += ratio(abs(x - y), abs(x) + abs(y));
    }
  }
  return sum;
}

/// Runs the fits a block at a time, and returns those that did not converge.
///
/// `Collector` has `sink<Real>(rows)`, which makes a sink for the candidates in those lanes, and
/// `finish(sink, lane, candidate, stop)`.
template <class Real, class Collector>
std::vector<SharedFit> run_fits(const Runner<Real>& runner, const Candidates& candidates,
                                std::span<const SharedFit> fits, const Collector& collector) {
  constexpr std::size_t kLanes = kWidth<Real>;
  std::vector<SharedFit> unfinished;
  std::vector<std::pair<int, std::size_t>> solved;  // The last block's good lanes and their rows.
  for (std::size_t at = 0; at < fits.size(); at += kLanes) {
    const auto in_block = fits.subspan(at, std::min(kLanes, fits.size() - at));
    // Spare lanes and rounds repeat the last candidate.
    const auto fit_in = [&](std::size_t i) { return in_block[std::min(i, in_block.size() - 1)]; };

    Block<Real> block{.rounds = {}, .needs_draws = collector.needs_draws()};
    std::vector<decltype(collector.template sink<Real>({}))> sinks;
    for (std::size_t round = 0; round < std::ranges::max(in_block, {}, &SharedFit::count).count;
         ++round) {
      typename Settings<Real>::Rows rows{};
      for (std::size_t i = 0; i < kLanes; ++i) {
        rows[i] = fit_in(i).first + std::min(round, fit_in(i).count - 1);
      }
      sinks.push_back(collector.template sink<Real>(rows));
      block.rounds.push_back(
          {.settings = Settings<Real>(candidates, rows), .sink = sinks.back().get()});
    }
    for (std::size_t i = 0; i < kLanes; ++i) {
      const auto nearest = std::ranges::min_element(solved, {}, [&](const auto& done) {
        return distance(candidates, done.second, fit_in(i).first);
      });
      block.warm_from[i] = nearest == solved.end() ? Block<Real>::kCold : nearest->first;
    }

    const Outcome<Real> outcome = runner(block);
    solved.clear();
    for (std::size_t i = 0; i < in_block.size(); ++i) {
      for (std::size_t round = 0; round < in_block[i].count; ++round) {
        collector.finish(*sinks[round], i, in_block[i].first + round, outcome.stop(i));
      }
      if (outcome.stop(i) == Stop::kConverged) {
        solved.emplace_back(static_cast<int>(i), in_block[i].first);
      } else {
        unfinished.push_back(in_block[i]);
      }
    }
  }
  return unfinished;
}

/// Runs the candidates from `first` up to `last`: in lanes where that pays, and in double
/// precision wherever single precision was not enough.
template <class Collector>
void run_task(const Backtest& backtest, const Candidates& candidates, std::size_t first,
              std::size_t last, bool exact, const Collector& collector, const Team& team) {
  constexpr std::size_t kFewestForLanes = 3;
  std::vector<SharedFit> fits = shared_fits(candidates, first, last);
  if (!exact && fits.size() >= kFewestForLanes) {
    fits = run_fits<Lanes>(backtest.in_lanes(team), candidates, fits, collector);
  }
  if (!fits.empty()) {
    run_fits<double>(backtest.in_double(team), candidates, fits, collector);
  }
}

}  // namespace formbook::FORMBOOK_ISA
