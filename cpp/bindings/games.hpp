// Views of games and folds that keep their arrays alive.
#pragma once

#include "bindings/arrays.hpp"
#include "core/fit.hpp"

namespace formbook::bindings {

template <class View>
struct Held {
  View view;
  std::vector<py::object> owners;

  /// An absent column is an empty span.
  template <class T>
  std::span<const T> hold(const std::optional<Array<T>>& column, std::size_t size) {
    if (!column) {
      return {};
    }
    require(static_cast<std::size_t>(column->size()) == size, "a column has the wrong length");
    owners.push_back(*column);
    return bindings::view(*column);
  }
};

}  // namespace formbook::bindings
