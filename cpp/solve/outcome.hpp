// How a solver ended.
#pragma once

#include "core/fit.hpp"
#include "core/lanes.hpp"

namespace formbook::FORMBOOK_ISA {

template <class Real>
struct Outcome {
  Mask<Real> converged{};
  Mask<Real> diverged{};  ///< There is no finite answer. With neither, the step limit was reached.
  Real error{};           ///< An estimate of the largest error in any rating.
  int steps = 0;
  int passes = 0;  ///< Over the pairs.

  [[nodiscard]] Stop stop(std::size_t index) const {
    if (lane(converged, index)) {
      return Stop::kConverged;
    }
    return lane(diverged, index) ? Stop::kDiverged : Stop::kStepLimit;
  }
};

}  // namespace formbook::FORMBOOK_ISA
