// Settings of a model, as a table of numbers with one row a candidate.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace formbook {

/// A category is its index, and a setting that is left to the model is NaN.
struct Candidates {
  std::vector<std::string> names;
  std::span<const double> values;  ///< Row by row.
  std::size_t fit_columns = 0;     ///< The later columns change forecasts but not the fit.

  [[nodiscard]] std::size_t size() const { return values.size() / names.size(); }
  [[nodiscard]] std::span<const double> row(std::size_t candidate) const {
    return values.subspan(candidate * names.size(), names.size());
  }
  [[nodiscard]] std::size_t column(std::string_view name) const {
    const auto found = std::ranges::find(names, name);
    if (found == names.end()) {
      throw std::invalid_argument("the setting " + std::string(name) + " is missing");
    }
    return static_cast<std::size_t>(found - names.begin());
  }
};

}  // namespace formbook
