// A read-only view of a matrix in compressed rows, whose arrays belong to the caller.
#pragma once

#include <cstdint>
#include <span>

namespace formbook {

struct SparseRows {
  std::span<const std::int64_t> starts;  ///< By row, and then the end.
  std::span<const std::int32_t> columns;
  std::span<const double> values;

  [[nodiscard]] std::size_t size() const { return starts.size() - 1; }
};

/// Asks for solutions of H x = g, where H is the Gram matrix of some rows plus a diagonal, and each
/// g is a sum of the noise rows with random signs.
struct RandomSolves {
  SparseRows hessian_rows;
  std::span<const double> stiffening;  ///< By unknown: the added diagonal.
  SparseRows noise_rows;
  std::size_t draws = 0;
  double reduction = 0;  ///< The largest residual allowed, over the typical one at the start.

  std::span<float> solutions;  ///< By unknown, and then by draw.
  /// By unknown: what the mean of g^2 missed of its known value, over the squared diagonal of H.
  std::span<double> missed;
};

}  // namespace formbook
