// Spreads candidates x folds over the threads, and gathers scores or forecasts.
#include "tune/engine.hpp"

#include <numeric>

#include "models/registry.hpp"
#include "tune/scorer.hpp"
#include "tune/task.hpp"

namespace formbook::FORMBOOK_ISA {
namespace {

/// Where one fold's results go, in a table of candidates x folds.
struct Place {
  std::size_t fold, folds;
  [[nodiscard]] std::size_t of(std::size_t candidate) const { return (candidate * folds) + fold; }
};

struct ScoreCollector {
  const Fold* fold;
  Metric metric;
  Place place;
  std::span<double> scores;
  std::span<Stop> stops;

  [[nodiscard]] bool needs_draws() const { return formbook::needs_draws(metric); }

  template <class Real>
  [[nodiscard]] auto sink(const typename Settings<Real>::Rows& /*rows*/) const {
    return std::make_unique<Scorer<Real>>(*fold, metric);
  }

  template <class Real>
  void finish(Scorer<Real>& scorer, std::size_t index, std::size_t candidate, Stop stop) const {
    scores[place.of(candidate)] = lane(scorer.score(), index);
    stops[place.of(candidate)] = stop;
  }
};

struct ForecastCollector {
  Place place;
  double* first_table;
  std::size_t table_stride;
  std::span<Stop> stops;

  static bool needs_draws() { return true; }

  template <class Real>
  [[nodiscard]] auto sink(const typename Settings<Real>::Rows& rows) const {
    std::array<double*, kWidth<Real>> tables{};
    std::ranges::transform(rows, tables.begin(),
                           [&](std::size_t row) { return first_table + (row * table_stride); });
    return std::make_unique<Recorder<Real>>(tables);
  }

  template <class Real>
  void finish(Recorder<Real>& /*recorder*/, std::size_t /*index*/, std::size_t candidate,
              Stop stop) const {
    stops[place.of(candidate)] = stop;
  }
};

class PreparedFolds {
 public:
  PreparedFolds(const Kernel& kernel, std::span<const Fold> folds, const Team& team)
      : folds_(folds), backtests_(folds.size()), largest_first_(folds.size()) {
    std::iota(largest_first_.begin(), largest_first_.end(), std::size_t{0});
    std::ranges::stable_sort(largest_first_, std::greater{},
                             [&](std::size_t f) { return folds[f].history.size(); });
    share_out(folds.size(), is_best_together(folds.size(), team), team,
              [&](std::size_t f, const Team& threads) {
                backtests_[f] = kernel.backtest(folds[f], threads);
              });
  }

  void score(const Batch& batch, Metric metric, std::span<double> scores, std::span<Stop> stops,
             const Team& team) const {
    run(batch, batch.exact || needs_double(metric), team, [&](Place place) {
      return ScoreCollector{.fold = &folds_[place.fold],
                            .metric = metric,
                            .place = place,
                            .scores = scores,
                            .stops = stops};
    });
  }

  void forecast(const Batch& batch, std::span<double> forecasts, std::span<Stop> stops,
                const Team& team) const {
    std::vector<std::size_t> offsets{0};
    for (const Fold& fold : folds_) {
      offsets.push_back(offsets.back() + (fold.test.size() * kForecastColumns));
    }
    run(batch, batch.exact, team, [&](Place place) {
      return ForecastCollector{.place = place,
                               .first_table = forecasts.data() + offsets[place.fold],
                               .table_stride = offsets.back(),
                               .stops = stops};
    });
  }

 private:
  /// Gives each job a thread, or each in turn the whole team. The bits are the same either way.
  template <class Job>
  static void share_out(std::size_t jobs, bool together, const Team& team, const Job& job) {
    if (together) {
      team.solo().for_each(jobs, [&](std::size_t i) { job(i, team); });
    } else {
      team.for_each(jobs, [&](std::size_t i) { job(i, team.solo()); });
    }
  }

  /// Threads share a job where that is quicker, or where several at once would strain memory.
  [[nodiscard]] bool is_best_together(std::size_t jobs, const Team& team) const {
    constexpr std::size_t kLarge = 500'000;
    constexpr std::size_t kHuge = 5'000'000;
    const std::size_t games = folds_[largest_first_.front()].history.size();
    // A graph has a tile at a time for every million games or so, and threads lose about 15%.
    const std::size_t width = std::min(team.size(), std::max<std::size_t>(2, games / 1'000'000));
    const std::size_t waves = (jobs + team.size() - 1) / team.size();
    return games > kHuge || (games > kLarge && 100 * jobs < 85 * width * waves);
  }

  template <class CollectorFor>
  void run(const Batch& batch, bool exact, const Team& team,
           const CollectorFor& collector_for) const {
    const std::size_t runs = batch.run_ends.size();
    const std::size_t tasks = runs * folds_.size();
    const bool together = backtests_.front().shares_a_fit && is_best_together(tasks, team);
    share_out(tasks, together, team, [&](std::size_t task, const Team& threads) {
      const std::size_t fold = largest_first_[task / runs];
      const std::size_t run = task % runs;
      const auto first = static_cast<std::size_t>(run == 0 ? 0 : batch.run_ends[run - 1]);
      const auto last = static_cast<std::size_t>(batch.run_ends[run]);
      // So few games leave the fit too loose for single precision, and take no time anyway.
      const bool is_tiny = folds_[fold].history.size() < 100;
      run_task(backtests_[fold], batch.candidates, first, last, exact || is_tiny,
               collector_for(Place{.fold = fold, .folds = folds_.size()}), threads);
    });
  }

  std::span<const Fold> folds_;
  std::vector<Backtest> backtests_;
  std::vector<std::size_t> largest_first_;  ///< So that no long task is left for the end.
};

Fit fit(const std::string& model, const Candidates& settings, const Games& games,
        const State& start, const Team& team) {
  return kernel_named(model).fit(games, Settings<double>(settings), start, team);
}

State::Arrays details(const std::string& model, const Candidates& settings, const Games& games,
                      const State& state, const Team& team) {
  const Kernel kernel = kernel_named(model);
  return kernel.details == nullptr ? State::Arrays{}
                                   : kernel.details(games, Settings<double>(settings), state, team);
}

void predict(const std::string& model, const Candidates& settings, const State& state,
             const Games& fixtures, std::span<double> forecasts, const Team& team) {
  Recorder<double> recorder({forecasts.data()});
  kernel_named(model).predict(state, Settings<double>(settings), fixtures, recorder, team);
}

Evaluator evaluator(const std::string& model, std::span<const Fold> folds, const Team& team) {
  const auto prepared = std::make_shared<const PreparedFolds>(kernel_named(model), folds, team);
  return {.score = std::bind_front(&PreparedFolds::score, prepared),
          .forecast = std::bind_front(&PreparedFolds::forecast, prepared)};
}

double score(const Fold& fold, std::span<const double> forecasts, Metric metric) {
  Scorer<double> scorer(fold, metric);
  for (std::size_t g = 0; g < fold.test.size(); ++g) {
    const auto row = forecasts.subspan(g * kForecastColumns, kForecastColumns);
    scorer.add(g, {.win = row[0], .draw = row[1], .loss = row[2], .margin = row[3]});
  }
  return scorer.score();
}

}  // namespace

Scans scans();
bool solve_at_random(const RandomSolves& asked, const Team& team);

Engine engine() {
  return {.lanes = kWidth<Lanes>,
          .scans = scans(),
          .fit = fit,
          .details = details,
          .predict = predict,
          .evaluator = evaluator,
          .score = score,
          .solve_at_random = solve_at_random};
}

}  // namespace formbook::FORMBOOK_ISA
