// The features that need no model.
#include "core/records.hpp"

#include "bindings/games.hpp"

namespace formbook::bindings {
namespace {

/// A row for each side, and a column for each test game.
template <class T>
Array<T> by_side(const Fold& fold, bool wanted = true) {
  return Array<T>({std::size_t{2}, wanted ? fold.test.size() : 0});
}

struct HeldLedger {
  HeldLedger(const Array<std::int64_t>& keys, const Array<double>& held)
      : values(held), ledger([&] {
          require(
              keys.size() == held.size() && keys.size() < std::numeric_limits<std::uint32_t>::max(),
              "a ledger takes fewer than 2^32 keys, each with a value");
          return with_team(1,
                           [&](const Team& team) { return Ledger(view(keys), view(held), team); });
        }()) {}

  [[nodiscard]] py::tuple look_up(const Array<std::int64_t>& keys,
                                  const std::optional<Array<std::int64_t>>& known,
                                  int threads) const {
    const auto limits = known ? view(*known) : std::span<const std::int64_t>();
    require((!known || known->size() == keys.size()) && std::ranges::is_sorted(limits) &&
                all_within<std::int64_t>(limits, 0, values.size()),
            "known is out of order or out of range");
    Array<double> counts(keys.size());
    Array<double> sums(keys.size());
    with_team(threads, [&, to_counts = edit(counts), to_sums = edit(sums)](const Team& team) {
      ledger.look_up(view(keys), limits, to_counts, to_sums, team);
    });
    return py::make_tuple(counts, sums);
  }

  Array<double> values;
  Ledger ledger;
};

py::tuple standings(const Held<Fold>& held, int threads) {
  const Fold& fold = held.view;
  auto games = by_side<double>(fold);
  auto won = by_side<double>(fold);
  auto form = by_side<double>(fold);
  auto margin_form = by_side<double>(fold, !fold.history.margin.empty());
  auto entry = by_side<std::int64_t>(fold);
  const Standings out{.games = edit(games),
                      .won = edit(won),
                      .form = edit(form),
                      .margin_form = edit(margin_form),
                      .entry = edit(entry)};
  with_team(threads, [&](const Team& team) { standings_before(fold, out, team); });
  return py::make_tuple(games, won, form, margin_form, entry);
}

py::tuple rpi(const Held<Fold>& held, const Array<std::int32_t>& since, const HeldLedger& pairs,
              int threads) {
  const Fold& fold = held.view;
  require(view(since).size() == fold.test.size() && std::ranges::is_sorted(view(since)) &&
              view(since).front() >= 0,
          "since is out of order or out of range");
  require(pairs.ledger.numbers().size() == fold.history.size(), "the pairs do not match the games");
  auto schedule = by_side<double>(fold);
  auto index = by_side<double>(fold);
  with_team(threads, [&, to_schedule = edit(schedule), to_index = edit(index)](const Team& team) {
    rpi_before(fold, view(since), pairs.ledger, to_schedule, to_index, team);
  });
  return py::make_tuple(schedule, index);
}

}  // namespace

void bind_records(py::module_& module) {
  using namespace py::literals;
  py::class_<HeldLedger>(module, "Ledger")
      .def(py::init<Array<std::int64_t>, Array<double>>(), "keys"_a, "values"_a)
      .def("look_up", &HeldLedger::look_up, "keys"_a, "known"_a, "threads"_a);
  module.def("standings", &standings, "fold"_a, "threads"_a);
  module.def("rpi", &rpi, "fold"_a, "since"_a, "pairs"_a, "threads"_a);
}

}  // namespace formbook::bindings
