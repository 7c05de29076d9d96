// Small positive definite systems, by Gaussian elimination without pivoting.
#pragma once

#include <utility>
#include <vector>

namespace formbook {

using DenseMatrix = std::vector<std::vector<double>>;

class Elimination {
 public:
  explicit Elimination(DenseMatrix matrix) : factors_(std::move(matrix)) {
    for (std::size_t i = 0; i < factors_.size(); ++i) {
      for (std::size_t row = i + 1; row < factors_.size(); ++row) {
        const double multiple = factors_[row][i] /= factors_[i][i];
        for (std::size_t column = i + 1; column < factors_.size(); ++column) {
          factors_[row][column] -= multiple * factors_[i][column];
        }
      }
    }
  }

  [[nodiscard]] bool is_positive_definite() const {
    for (std::size_t i = 0; i < factors_.size(); ++i) {
      if (factors_[i][i] <= 0) {
        return false;
      }
    }
    return true;
  }

  [[nodiscard]] std::vector<double> solve(std::vector<double> right) const {
    for (std::size_t row = 0; row < right.size(); ++row) {
      for (std::size_t i = 0; i < row; ++i) {
        right[row] -= factors_[row][i] * right[i];
      }
    }
    for (std::size_t row = right.size(); row-- > 0;) {
      for (std::size_t i = row + 1; i < right.size(); ++i) {
        right[row] -= factors_[row][i] * right[i];
      }
      right[row] /= factors_[row][row];
    }
    return right;
  }

 private:
  DenseMatrix factors_;  ///< The multiples below the diagonal, and the upper triangle.
};

}  // namespace formbook
