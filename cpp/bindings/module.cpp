#include "bindings/arrays.hpp"
#include "tune/climber.hpp"

PYBIND11_MODULE(_core, module) {  // NOLINT: the macro's expansion is not ours to tidy
  using namespace formbook;
  namespace py = pybind11;
  using namespace py::literals;

  guard_against_fork();
  module.attr("version") = FORMBOOK_VERSION;
  module.attr("compiler") = FORMBOOK_COMPILER;
  module.def("has_threads", &has_threads);
  module.def("thread_limit", &thread_limit);
  module.def("release_spares", &release_spares);
  bindings::bind_codes(module);
  bindings::bind_columns(module);
  bindings::bind_games(module);
  bindings::bind_engine(module);
  bindings::bind_covariance(module);
  bindings::bind_records(module);

  py::class_<Climber>(module, "Climber")
      .def(py::init<Point, Point, std::size_t, std::size_t, std::uint64_t>(), "start"_a, "grain"_a,
           "restarts"_a, "budget"_a, "seed"_a)
      .def("ask", &Climber::ask)
      .def("tell", &Climber::tell, "scores"_a);
}
