// The door to the code that is compiled once for each instruction set.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/candidates.hpp"
#include "core/fit.hpp"
#include "core/scan.hpp"
#include "core/sparse_rows.hpp"
#include "core/team.hpp"
#include "tune/metric.hpp"

namespace formbook {

/// Candidates, cut into runs. Each run and each fold make one task.
struct Batch {
  Candidates candidates;
  std::span<const std::int32_t> run_ends;
  bool exact = false;  ///< Use double precision throughout.
};

/// A model and some folds, prepared for any number of batches. Outputs go candidate by candidate.
struct Evaluator {
  /// One score and one stop for each fold.
  std::function<void(const Batch&, Metric, std::span<double> scores, std::span<Stop> stops,
                     const Team&)>
      score;
  /// The forecasts of every fold's test games in turn, and one stop for each fold.
  std::function<void(const Batch&, std::span<double> forecasts, std::span<Stop> stops, const Team&)>
      forecast;
};

struct Engine {
  std::size_t lanes;
  Scans scans;
  Fit (*fit)(const std::string& model, const Candidates& settings, const Games& games,
             const State& start, const Team& team);
  State::Arrays (*details)(const std::string& model, const Candidates& settings, const Games& games,
                           const State& state, const Team& team);
  void (*predict)(const std::string& model, const Candidates& settings, const State& state,
                  const Games& fixtures, std::span<double> forecasts, const Team& team);
  /// The folds must outlive the evaluator.
  Evaluator (*evaluator)(const std::string& model, std::span<const Fold> folds, const Team& team);
  double (*score)(const Fold& fold, std::span<const double> forecasts, Metric metric);
  /// Returns whether every solve converged.
  bool (*solve_at_random)(const RandomSolves& asked, const Team& team);
};

/// Those that this build and this processor have, from the plainest to the widest.
std::vector<std::string> instruction_sets();

Engine engine_for(const std::string& instruction_set);

}  // namespace formbook
