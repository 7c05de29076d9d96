// NumPy arrays as spans, and the way into long computations.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <optional>
#include <span>

#include "core/buffer.hpp"
#include "core/team.hpp"

namespace formbook::bindings {

namespace py = pybind11;

/// Without `forcecast`, an array whose values might not fit T is refused.
template <class T>
using Array = py::array_t<T, py::array::c_style>;

template <class T>
std::span<const T> view(const Array<T>& array) {
  return {array.data(), static_cast<std::size_t>(array.size())};
}

template <class T>
std::span<T> edit(Array<T>& array) {
  return {array.mutable_data(), static_cast<std::size_t>(array.size())};
}

/// An uninitialised column whose memory is a `Buffer`'s, and so is likely to be warm.
template <class T>
Array<T> new_column(py::ssize_t size) {
  auto buffer = std::make_unique<Buffer<T>>(static_cast<std::size_t>(size));
  const py::capsule owner(buffer.get(), [](void* held) {
    const std::unique_ptr<Buffer<T>> freed(static_cast<Buffer<T>*>(held));
  });
  return Array<T>(size, buffer.release()->data(), owner);
}

inline void require(bool condition, const char* complaint) {
  if (!condition) {
    throw py::value_error(complaint);
  }
}

/// Whether every value lies in [low, high]. It has no early exit, so that it compiles to SIMD.
template <class T>
bool all_within(std::span<const T> values, T low, T high) {
  int outside = 0;
  for (const T value : values) {
    outside |= static_cast<int>(value < low) | static_cast<int>(value > high);
  }
  return outside == 0;
}

/// Runs work(team) without the GIL, and stops it on Ctrl-C.
template <class Work>
auto with_team(int threads, const Work& work) {
  require(threads >= 1, "threads must be at least 1");
  const py::gil_scoped_release released;
  Interrupt interrupt([] {
    const py::gil_scoped_acquire held;
    if (PyErr_CheckSignals() != 0) {
      throw py::error_already_set();
    }
  });
  return work(Team(threads, interrupt));
}

void bind_codes(py::module_& module);
void bind_columns(py::module_& module);
void bind_games(py::module_& module);
void bind_engine(py::module_& module);
void bind_covariance(py::module_& module);
void bind_records(py::module_& module);

}  // namespace formbook::bindings
