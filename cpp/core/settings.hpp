// The candidates that one run of a kernel works on, one in each lane.
#pragma once

#include <array>

#include "core/candidates.hpp"
#include "core/math.hpp"
#include "core/random.hpp"

namespace formbook::FORMBOOK_ISA {

template <class Real>
class Settings {
 public:
  using Rows = std::array<std::size_t, kWidth<Real>>;

  explicit Settings(const Candidates& candidates, Rows rows = {})
      : candidates_(&candidates), rows_(rows) {}

  /// The error in a rating that is enough in single precision, whatever was asked for.
  double lane_tolerance = 0;

  /// NaN where the setting is left to the model.
  Real operator[](std::string_view name) const {
    const std::size_t column = candidates_->column(name);
    return from_lanes<Real>([&](std::size_t i) { return candidates_->row(rows_[i])[column]; });
  }

  [[nodiscard]] bool has(std::string_view name) const {
    return std::ranges::find(candidates_->names, name) != candidates_->names.end();
  }

  [[nodiscard]] Real value_or(std::string_view name, Real otherwise) const {
    const Real given = (*this)[name];
    return is_nan(given) ? otherwise : given;
  }

  /// Each lane's own random stream for a purpose, from the settings "seed" and "replicate".
  [[nodiscard]] std::vector<Random> streams(std::uint64_t purpose) const {
    std::vector<Random> by_lane;
    for (const std::size_t row : rows_) {
      const auto whole = [&](std::string_view name) {
        return static_cast<std::uint64_t>(candidates_->row(row)[candidates_->column(name)]);
      };
      by_lane.emplace_back(scramble(whole("seed")) + purpose, whole("replicate"));
    }
    return by_lane;
  }

 private:
  const Candidates* candidates_;
  Rows rows_;
};

}  // namespace formbook::FORMBOOK_ISA
