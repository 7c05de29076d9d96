// Where a run's fits stand among one another, and what the finished ones say of the rest.
//
// Ratings change smoothly with the settings. So the first fits are spread over the run, and later
// ones start from an interpolation between them (ordinary kriging).
#pragma once

#include <span>
#include <vector>

#include "core/candidates.hpp"

namespace formbook {

class Neighbours {
 public:
  /// A fit is known by its place among these `rows` of the candidates.
  Neighbours(const Candidates& candidates, std::span<const std::size_t> rows);

  /// All the fits, each as far as can be from those before it.
  [[nodiscard]] std::vector<std::size_t> spread_out() const;

  /// For each wanted fit, the share that each known one has in its start. They add up to 1.
  [[nodiscard]] std::vector<std::vector<double>> shares(std::span<const std::size_t> known,
                                                        std::span<const std::size_t> wanted) const;

 private:
  /// 1 for fits with the same settings, and falling with their distance.
  [[nodiscard]] double likeness(std::size_t one, std::size_t other) const;

  std::vector<std::vector<double>> places_;  ///< By fit, and by setting that varies.
};

}  // namespace formbook
