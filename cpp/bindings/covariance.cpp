// The random solves behind the standard errors of a large fit.
#include "bindings/arrays.hpp"
#include "tune/engine.hpp"

namespace formbook::bindings {
namespace {

/// SciPy's `indptr`, `indices` and `data`.
using Compressed = std::tuple<Array<std::int64_t>, Array<std::int32_t>, Array<double>>;

SparseRows rows_of(const Compressed& arrays, py::ssize_t unknowns) {
  const auto& [starts, columns, values] = arrays;
  const SparseRows rows{.starts = view(starts), .columns = view(columns), .values = view(values)};
  require(!rows.starts.empty() && rows.starts.front() == 0 && std::ranges::is_sorted(rows.starts) &&
              rows.starts.back() == values.size() && columns.size() == values.size() &&
              all_within(rows.columns, 0, static_cast<std::int32_t>(unknowns - 1)),
          "the rows are not those of a matrix with a column for each unknown");
  return rows;
}

py::tuple solve_at_random(const Engine& engine, const Compressed& hessian_rows,
                          const Array<double>& stiffening, const Compressed& noise_rows,
                          py::ssize_t draws, double reduction, int threads) {
  const py::ssize_t unknowns = stiffening.size();
  Array<float> solutions({unknowns, draws});
  Array<double> missed(unknowns);
  const RandomSolves asked{.hessian_rows = rows_of(hessian_rows, unknowns),
                           .stiffening = view(stiffening),
                           .noise_rows = rows_of(noise_rows, unknowns),
                           .draws = static_cast<std::size_t>(draws),
                           .reduction = reduction,
                           .solutions = edit(solutions),
                           .missed = edit(missed)};
  const bool converged =
      with_team(threads, [&](const Team& team) { return engine.solve_at_random(asked, team); });
  return py::make_tuple(solutions, missed, converged);
}

}  // namespace

void bind_covariance(py::module_& module) { module.def("solve_at_random", &solve_at_random); }

}  // namespace formbook::bindings
