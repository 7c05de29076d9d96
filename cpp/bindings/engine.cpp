// Fitting, forecasting and scoring.
#include "tune/engine.hpp"

#include <pybind11/native_enum.h>

#include "bindings/games.hpp"

namespace formbook::bindings {
namespace {

using Names = std::vector<std::string>;
using NamedArrays = std::map<std::string, Array<double>>;

Candidates candidates_of(Names names, const Array<double>& values, std::size_t fit_columns = 0) {
  require(values.ndim() == 2 && values.size() > 0 && values.shape(1) == std::ssize(names) &&
              fit_columns <= names.size(),
          "settings must be a table with a column for each name");
  return {.names = std::move(names), .values = view(values), .fit_columns = fit_columns};
}

State::Arrays from_python(const NamedArrays& arrays) {
  State::Arrays copies;
  for (const auto& [name, array] : arrays) {
    copies[name].assign(view(array).begin(), view(array).end());
  }
  return copies;
}

/// The arrays take over the vectors' memory.
NamedArrays to_python(State::Arrays&& arrays) {
  using Values = std::vector<double>;
  NamedArrays adopted;
  for (auto& [name, given] : arrays) {
    auto values = std::make_unique<Values>(std::move(given));
    const py::capsule owner(values.get(), [](void* held) {
      const std::unique_ptr<Values> freed(static_cast<Values*>(held));
    });
    const Values& kept = *values.release();
    adopted.emplace(name, Array<double>(std::ssize(kept), kept.data(), owner));
  }
  return adopted;
}

/// By competitor, and shared.
using PythonState = std::pair<NamedArrays, NamedArrays>;

State state_of(const PythonState& state) {
  return {.by_competitor = from_python(state.first), .shared = from_python(state.second)};
}

void check_scorable(const Fold& fold, Metric metric) {
  const bool of_margins = metric == Metric::kMarginRmse || metric == Metric::kMarginMae;
  require(!fold.test.result.empty() && !(of_margins && fold.test.margin.empty()) &&
              !(metric == Metric::kPeriodRmse && fold.periods.empty()),
          "the test games lack a column that the metric needs");
}

py::tuple fit(const Engine& engine, const std::string& model, Names names,
              const Array<double>& values, const Held<Games>& games, const PythonState& start,
              int threads) {
  require(!games.view.result.empty(), "there are no results to fit");
  const Candidates settings = candidates_of(std::move(names), values);
  const State state = state_of(start);
  Fit fitted = with_team(threads, [&](const Team& team) {
    return engine.fit(model, settings, games.view, state, team);
  });
  return py::make_tuple(PythonState{to_python(std::move(fitted.state.by_competitor)),
                                    to_python(std::move(fitted.state.shared))},
                        static_cast<int>(fitted.stop), fitted.error, fitted.steps, fitted.passes);
}

NamedArrays details(const Engine& engine, const std::string& model, Names names,
                    const Array<double>& values, const Held<Games>& games,
                    const PythonState& learned, int threads) {
  require(games.view.result.size() == games.view.size(), "there is no result column");
  const Candidates settings = candidates_of(std::move(names), values);
  const State state = state_of(learned);
  return to_python(with_team(threads, [&](const Team& team) {
    return engine.details(model, settings, games.view, state, team);
  }));
}

Array<double> predict(const Engine& engine, const std::string& model, Names names,
                      const Array<double>& values, const PythonState& learned,
                      const Held<Games>& fixtures, int threads) {
  const Candidates settings = candidates_of(std::move(names), values);
  const State state = state_of(learned);
  Array<double> forecasts({fixtures.view.size(), kForecastColumns});
  with_team(threads, [&, to = edit(forecasts)](const Team& team) {
    engine.predict(model, settings, state, fixtures.view, to, team);
  });
  return forecasts;
}

double score(const Engine& engine, const Held<Fold>& fold, const Array<double>& forecasts,
             Metric metric) {
  check_scorable(fold.view, metric);
  require(view(forecasts).size() == fold.view.test.size() * kForecastColumns,
          "the forecasts do not match the games");
  return engine.score(fold.view, view(forecasts), metric);
}

struct HeldBatch {
  HeldBatch(Names names, const Array<double>& values, std::size_t fit_columns,
            const Array<std::int32_t>& run_ends, bool exact)
      : view{.candidates = candidates_of(std::move(names), values, fit_columns),
             .run_ends = bindings::view(run_ends),
             .exact = exact},
        owners{values, run_ends} {
    require(!view.run_ends.empty() && view.run_ends.front() > 0 &&
                std::ranges::is_sorted(view.run_ends) && view.run_ends.back() == values.shape(0),
            "the runs must cover the candidates");
  }

  Batch view;
  std::array<py::object, 2> owners;
};

class HeldEvaluator {
 public:
  HeldEvaluator(const Engine& engine, const std::string& model, std::vector<Held<Fold>> folds,
                int threads)
      : held_(std::move(folds)) {
    require(!held_.empty(), "there are no folds");
    std::ranges::transform(held_, std::back_inserter(folds_), &Held<Fold>::view);
    evaluator_ =
        with_team(threads, [&](const Team& team) { return engine.evaluator(model, folds_, team); });
  }

  [[nodiscard]] py::tuple score(const HeldBatch& batch, Metric metric, int threads) const {
    for (const Fold& fold : folds_) {
      check_scorable(fold, metric);
    }
    Array<double> scores({batch.view.candidates.size(), folds_.size()});
    return run(batch, scores, threads, [&](auto out, auto stops, const Team& team) {
      evaluator_.score(batch.view, metric, out, stops, team);
    });
  }

  [[nodiscard]] py::tuple forecast(const HeldBatch& batch, int threads) const {
    std::size_t games = 0;
    for (const Fold& fold : folds_) {
      games += fold.test.size();
    }
    Array<double> forecasts({batch.view.candidates.size(), games, kForecastColumns});
    return run(batch, forecasts, threads, [&](auto out, auto stops, const Team& team) {
      evaluator_.forecast(batch.view, out, stops, team);
    });
  }

 private:
  template <class Work>
  py::tuple run(const HeldBatch& batch, Array<double>& output, int threads,
                const Work& work) const {
    std::vector<Stop> stops(batch.view.candidates.size() * folds_.size());
    with_team(threads,
              [&, out = edit(output)](const Team& team) { work(out, std::span(stops), team); });
    Array<std::uint8_t> codes({batch.view.candidates.size(), folds_.size()});
    std::ranges::transform(stops, codes.mutable_data(),
                           [](Stop stop) { return static_cast<std::uint8_t>(stop); });
    return py::make_tuple(output, codes);
  }

  std::vector<Held<Fold>> held_;
  std::vector<Fold> folds_;
  Evaluator evaluator_;
};

}  // namespace

void bind_engine(py::module_& module) {
  using namespace py::literals;
  py::native_enum<Metric>(module, "Metric", "enum.Enum")
      .value("log_loss", Metric::kLogLoss)
      .value("log_loss_3way", Metric::kLogLoss3Way)
      .value("brier", Metric::kBrier)
      .value("rps", Metric::kRps)
      .value("rmse", Metric::kRmse)
      .value("mae", Metric::kMae)
      .value("accuracy", Metric::kAccuracy)
      .value("margin_rmse", Metric::kMarginRmse)
      .value("margin_mae", Metric::kMarginMae)
      .value("period_rmse", Metric::kPeriodRmse)
      .finalize();

  module.def("instruction_sets", &instruction_sets);
  py::class_<Engine>(module, "Engine")
      .def(py::init(&engine_for), "instruction_set"_a)
      .def_readonly("lanes", &Engine::lanes)
      .def("fit", &fit, "model"_a, "names"_a, "values"_a, "games"_a, "start"_a, "threads"_a)
      .def("details", &details, "model"_a, "names"_a, "values"_a, "games"_a, "state"_a, "threads"_a)
      .def("predict", &predict, "model"_a, "names"_a, "values"_a, "state"_a, "fixtures"_a,
           "threads"_a)
      .def("score", &score, "fold"_a, "forecasts"_a, "metric"_a);
  py::class_<HeldBatch>(module, "Batch")
      .def(py::init<Names, Array<double>, std::size_t, Array<std::int32_t>, bool>(), "names"_a,
           "values"_a, "fit_columns"_a, "run_ends"_a, "exact"_a);
  py::class_<HeldEvaluator>(module, "Evaluator")
      .def(py::init<Engine, std::string, std::vector<Held<Fold>>, int>(), "engine"_a, "model"_a,
           "folds"_a, "threads"_a)
      .def("score", &HeldEvaluator::score, "batch"_a, "metric"_a, "threads"_a)
      .def("forecast", &HeldEvaluator::forecast, "batch"_a, "threads"_a);
}

}  // namespace formbook::bindings
