// The helpers that `Games` uses on its columns.
#include "bindings/arrays.hpp"
#include "tune/engine.hpp"

namespace formbook::bindings {

void bind_columns(py::module_& module) {
  module.def("copy_numbers", [](const Engine& engine, const Array<double>& numbers, int threads) {
    auto copy = new_column<double>(numbers.size());
    const auto summary =
        with_team(threads, [&, from = view(numbers), to = edit(copy)](const Team& team) {
          return engine.scans.copy_numbers(from, to, team);
        });
    return py::make_tuple(copy, summary.lowest, summary.highest, summary.missing);
  });

  module.def("copy_sides", [](const Engine& engine, const Array<std::int64_t>& a,
                              const Array<std::int64_t>& b, int threads) {
    require(a.size() == b.size(), "the sides differ in length");
    auto code_a = new_column<std::int32_t>(a.size());
    auto code_b = new_column<std::int32_t>(b.size());
    const auto summary =
        with_team(threads, [&, to_a = edit(code_a), to_b = edit(code_b)](const Team& team) {
          return engine.scans.copy_sides(view(a), view(b), to_a, to_b, team);
        });
    return py::make_tuple(code_a, code_b, summary.highest, summary.self_plays);
  });

  module.def("results_of_margins",
             [](const Engine& engine, const Array<double>& margins, int threads) {
               auto results = new_column<double>(margins.size());
               const auto missing = with_team(threads, [&, to = edit(results)](const Team& team) {
                 return engine.scans.results_of_margins(view(margins), to, team);
               });
               return py::make_tuple(results, missing);
             });
}

}  // namespace formbook::bindings
