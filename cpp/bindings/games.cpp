#include "bindings/games.hpp"

namespace formbook::bindings {
namespace {

using Codes = std::optional<Array<std::int32_t>>;
using Numbers = std::optional<Array<double>>;

Held<Games> make_games(std::int32_t competitors, const Array<std::int32_t>& a,
                       const Array<std::int32_t>& b, const Numbers& result, const Numbers& margin,
                       const Numbers& score_a, const Numbers& score_b, const Numbers& time,
                       const Numbers& season, const Numbers& weight,
                       const std::optional<Array<std::int8_t>>& home, const Codes& context,
                       std::int32_t contexts, const std::vector<Array<double>>& covariates,
                       const Codes& cluster, const Numbers& copies) {
  require(a.size() <= std::numeric_limits<std::int32_t>::max(), "there are too many games");
  require(competitors >= 0 && competitors < (1 << 30), "there are too many competitors");
  const auto size = static_cast<std::size_t>(a.size());
  Held<Games> held;
  Games& games = held.view;
  games = {.competitors = static_cast<std::size_t>(competitors),
           .contexts = static_cast<std::size_t>(contexts),
           .a = held.hold(Codes(a), size),
           .b = held.hold(Codes(b), size),
           .result = held.hold(result, size),
           .margin = held.hold(margin, size),
           .score_a = held.hold(score_a, size),
           .score_b = held.hold(score_b, size),
           .time = held.hold(time, size),
           .season = held.hold(season, size),
           .weight = held.hold(weight, size),
           .home = held.hold(home, size),
           .context = held.hold(context, size),
           .covariates = {},
           .cluster = held.hold(cluster, size),
           .copies = held.hold(copies, copies ? view(*copies).size() : 0)};
  require(all_within(games.cluster, 0, static_cast<std::int32_t>(games.copies.size()) - 1) &&
              std::ranges::all_of(games.copies, [](double count) { return count >= 1; }),
          "a cluster is out of range");
  for (const Array<double>& covariate : covariates) {
    games.covariates.push_back(held.hold(Numbers(covariate), size));
  }
  require(contexts >= 0 && all_within(games.context, -1, contexts - 1),
          "a context is out of range");
  require(all_within(games.a, 0, competitors - 1) && all_within(games.b, 0, competitors - 1),
          "a code is out of range");
  require(all_within<std::int8_t>(games.home, -1, 1), "home is out of range");
  return held;
}

Held<Fold> make_fold(const Held<Games>& history, const Held<Games>& test, const Codes& known,
                     const Codes& periods) {
  Held<Fold> held{.view = {}, .owners = history.owners};
  held.owners.insert(held.owners.end(), test.owners.begin(), test.owners.end());
  Fold& fold = held.view;
  fold = {.history = history.view,
          .test = test.view,
          .known = held.hold(known, test.view.size()),
          .periods = held.hold(periods, 2 * test.view.size())};
  require(fold.test.size() > 0 && (known || fold.history.size() > 0), "the fold is empty");
  require(fold.history.result.size() == fold.history.size(), "the history has no results");
  require(fold.history.covariates.size() == fold.test.covariates.size(), "the covariates differ");
  require(std::ranges::is_sorted(fold.known) &&
              all_within(fold.known, 0, static_cast<std::int32_t>(fold.history.size())),
          "known is out of order or out of range");
  require(all_within(fold.periods, 0, std::numeric_limits<std::int32_t>::max()),
          "a period is negative");
  return held;
}

}  // namespace

void bind_games(py::module_& module) {
  using namespace py::literals;
  py::class_<Held<Games>>(module, "Games")
      .def(py::init(&make_games), "competitors"_a, "a"_a, "b"_a, py::kw_only(),
           "result"_a = py::none(), "margin"_a = py::none(), "score_a"_a = py::none(),
           "score_b"_a = py::none(), "time"_a = py::none(), "season"_a = py::none(),
           "weight"_a = py::none(), "home"_a = py::none(), "context"_a = py::none(),
           "contexts"_a = 0, "covariates"_a = py::tuple(), "cluster"_a = py::none(),
           "copies"_a = py::none());
  py::class_<Held<Fold>>(module, "Fold")
      .def(py::init(&make_fold), "history"_a, "test"_a, py::kw_only(), "known"_a = py::none(),
           "periods"_a = py::none());
}

}  // namespace formbook::bindings
