// A task is one fold and a run of candidates. It is the unit of parallel work.
//
// Its result depends on nothing else: warm starts come only from its own earlier candidates.
#pragma once

#include <algorithm>
#include <numeric>

#include "models/kernel.hpp"
#include "tune/neighbours.hpp"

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

/// Decides the order of a run's fits, and where each block starts from.
template <class Real>
class Starts {
 public:
  Starts(const Candidates& candidates, std::span<const SharedFit> fits)
      : neighbours_(candidates, first_rows(fits)), order_(fits.size()) {
    std::iota(order_.begin(), order_.end(), std::size_t{0});
    if (!Scalar<Real> && fits.size() > kLanes) {
      order_ = neighbours_.spread_out();
    }
  }

  /// The fit at a place in the order. Spare lanes repeat the last.
  [[nodiscard]] std::size_t fit_at(std::size_t place) const {
    return order_[std::min(place, order_.size() - 1)];
  }

  void note_solved(std::size_t place) { solved_.push_back(place); }

  /// For the block that begins at this place.
  std::vector<typename Block<Real>::Start> of_block(std::size_t first) {
    std::erase_if(solved_, [&](std::size_t place) {
      return place + (Block<Real>::kMemory * kLanes) < first;
    });
    if (solved_.empty()) {
      return {};
    }
    std::vector<std::size_t> known(solved_.size());
    std::ranges::transform(solved_, known.begin(),
                           [&](std::size_t place) { return fit_at(place); });
    std::array<std::size_t, kLanes> wanted{};
    for (std::size_t i = 0; i < kLanes; ++i) {
      wanted[i] = fit_at(first + i);
    }
    const auto shares = neighbours_.shares(known, wanted);
    std::vector<typename Block<Real>::Start> starts;
    starts.reserve(solved_.size());
    for (std::size_t k = 0; k < solved_.size(); ++k) {
      starts.push_back({.block = solved_[k] / kLanes,
                        .lane = solved_[k] % kLanes,
                        .share = from_lanes<Real>([&](std::size_t i) { return shares[i][k]; })});
    }
    return starts;
  }

 private:
  static constexpr std::size_t kLanes = kWidth<Real>;

  static std::vector<std::size_t> first_rows(std::span<const SharedFit> fits) {
    std::vector<std::size_t> rows(fits.size());
    std::ranges::transform(fits, rows.begin(), &SharedFit::first);
    return rows;
  }

  Neighbours neighbours_;
  std::vector<std::size_t> order_;
  std::vector<std::size_t> solved_;  ///< Places in the order.
};

/// Runs the fits a block at a time, and returns those that did not converge.
///
/// `Collector` has `sink<Real>(rows)`, which makes a sink for the candidates in those lanes, and
/// `finish(sink, lane, candidate, stop)`.
template <class Real, class Collector>
std::vector<SharedFit> run_fits(const Runner<Real>& runner, const Candidates& candidates,
                                std::span<const SharedFit> fits, const Collector& collector) {
  constexpr std::size_t kLanes = kWidth<Real>;
  std::vector<SharedFit> unfinished;
  Starts<Real> starts(candidates, fits);
  for (std::size_t at = 0; at < fits.size(); at += kLanes) {
    std::array<SharedFit, kLanes> in_block{};
    for (std::size_t i = 0; i < kLanes; ++i) {
      in_block[i] = fits[starts.fit_at(at + i)];
    }

    Block<Real> block{
        .rounds = {}, .starts = starts.of_block(at), .needs_draws = collector.needs_draws()};
    std::vector<decltype(collector.template sink<Real>({}))> sinks;
    for (std::size_t round = 0; round < std::ranges::max(in_block, {}, &SharedFit::count).count;
         ++round) {
      typename Settings<Real>::Rows rows{};
      for (std::size_t i = 0; i < kLanes; ++i) {
        // Spare rounds repeat the last candidate.
        rows[i] = in_block[i].first + std::min(round, in_block[i].count - 1);
      }
      sinks.push_back(collector.template sink<Real>(rows));
      block.rounds.push_back(
          {.settings = Settings<Real>(candidates, rows), .sink = sinks.back().get()});
    }

    const Outcome<Real> outcome = runner(block);
    for (std::size_t i = 0; i < std::min(kLanes, fits.size() - at); ++i) {
      for (std::size_t round = 0; round < in_block[i].count; ++round) {
        collector.finish(*sinks[round], i, in_block[i].first + round, outcome.stop(i));
      }
      if (outcome.stop(i) == Stop::kConverged) {
        starts.note_solved(at + i);
      } else {
        unfinished.push_back(in_block[i]);
      }
    }
  }
  std::ranges::sort(unfinished, {}, &SharedFit::first);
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
