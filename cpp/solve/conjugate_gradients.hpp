// Preconditioned conjugate gradients (Hestenes and Stiefel) for Hessian * x = residual.
//
// Every lane has its own step lengths. A lane that has finished takes steps of length zero.
//
// Raising all ratings together is the slowest mode of a schedule, and its answer is known: leave
// the mean alone. Taking it out of every direction saves about a fifth of the iterations.
#pragma once

#include <optional>

#include "solve/forest_preconditioner.hpp"

namespace formbook::FORMBOOK_ISA {

/// The size of a residual r, with z the preconditioner's answer to it.
template <class Real>
struct ResidualSize {
  Real energy;   ///< r . z
  Real largest;  ///< max |z|
  Real mean;     ///< Of z, over the nodes.
  Real net;      ///< The sum of r over the nodes.
};

/// In place of a `Hessian`, a model may bring a matrix with `nodes()`, `unknowns()`,
/// `precondition(residual, z)`, and `multiply(x, product)`, which returns x . product.
template <class Real, class Matrix = Hessian<Real>>
class ConjugateGradients {
 public:
  static constexpr bool kIsHessian = std::is_same_v<Matrix, Hessian<Real>>;

  /// A lane stops at whichever of these it meets first.
  struct Goal {
    Real reduction;     ///< Of the residual's norm.
    Real error;         ///< In the worst unknown, as estimated.
    Real noise;         ///< The max |z| that rounding alone would cause.
    Real floor_by_net;  ///< Times the squared net residual: the energy that no step can remove.
    int iterations;
    /// The matrix is the last solve's, and the residual is what that left, worked out afresh. The
    /// search then goes on in its old direction, and need not find the slow modes again.
    bool resumes = false;
  };
  struct Result {
    Real gain{};                ///< x . residual, for the residual that was given.
    Real error{};               ///< In the worst unknown, as estimated.
    Mask<Real> reached_goal{};  ///< That for the error, or for the noise.
    int iterations = 0;
  };

  ConjugateGradients(const Matrix& hessian, const Team& team)
      : hessian_(&hessian),
        team_(team),
        direction_(hessian.unknowns(), team),
        work_(hessian.unknowns(), team) {}

  /// The error in x for each unit of max |z|. Solving raises it as it finds slow modes.
  Real amplification{};
  /// Where x must leave the mean rating as it is. That is right if all share one ridge.
  Mask<Real> keeps_mean{};

  [[nodiscard]] bool uses_forest() const { return !kIsHessian || forest_.has_value(); }
  void use_forest() { forest_.emplace(work_.size(), team_); }

  /// Prepares for `solve`, after the Hessian or the residual has changed.
  ResidualSize<Real> begin(Column<Real>& residual) {
    if constexpr (kIsHessian) {
      if (forest_) {
        forest_->factorise(*hessian_, team_);
      }
    }
    size_ = precondition([&](std::size_t k) { return residual.pack(k); }, residual);
    return size_;
  }

  /// Solves from x = 0 in the `active` lanes, and uses up the residual.
  Result solve(Column<Real>& residual, Column<Real>& x, Mask<Real> active, const Goal& goal) {
    const Real target_energy = size_.energy * goal.reduction * goal.reduction;
    Result result;
    Real alpha{};
    Real beta = goal.resumes ? ratio(size_.energy, previous_energy_) : Real{};
    x.clear(team_);
    if (!goal.resumes) {
      direction_.clear(team_);
    }
    for (; any(active) && result.iterations < goal.iterations; ++result.iterations) {
      const Real curvature =
          advance(x, packed(alpha), packed(beta), packed(active ? splat<Real>(1) : Real{}));
      spread_ = beta > 0 ? 1 + beta * spread_ : splat<Real>(1);
      // A direction whose curvature is lost in rounding gets no step.
      active = active && curvature > 20 * kEpsilon<Real> * size_.energy * spread_;
      alpha = active ? size_.energy / curvature : Real{};
      result.gain += alpha * size_.energy;
      amplification = max(amplification, alpha * spread_);  // An inverse Rayleigh quotient.

      previous_energy_ = size_.energy;
      size_ =
          precondition([&, length = packed(alpha)](
                           std::size_t k) { return residual.pack(k) -= length * work_.pack(k); },
                       residual);
      // Once only rounding is left, further steps would run off along the singular direction.
      const Real floor = 10 * goal.floor_by_net * size_.net * size_.net;
      active = active && size_.energy > max(target_energy, floor) &&
               size_.largest > max(goal.noise, goal.error / amplification);
      beta = active ? size_.energy / previous_energy_ : Real{};
    }
    team_.for_items(x.packs(), [&, length = packed(alpha)](std::size_t k) {
      x.pack(k) += length * direction_.pack(k);
    });
    result.error = size_.largest * amplification;
    result.reached_goal = result.error <= goal.error || size_.largest <= goal.noise;
    return result;
  }

 private:
  /// Takes the last step, turns the direction, and leaves Hessian * direction in `work_`.
  /// These share a loop because the vectors of a sweep do not fit the nearest caches.
  Real advance(Column<Real>& x, Pack<Real> alpha, Pack<Real> beta, Pack<Real> running) {
    const Pack<Real> mean = packed(keeps_mean ? size_.mean : Real{});
    const std::size_t nodes = hessian_->nodes();
    team_.for_items(x.packs(), [&, alpha, beta, running, mean, nodes](std::size_t k) {
      x.pack(k) += alpha * direction_.pack(k);
      const Pack<Real> turned =
          running * (work_.pack(k) - mean * ones_below<Real>(nodes, k)) + beta * direction_.pack(k);
      direction_.pack(k) = turned;
      if constexpr (kIsHessian) {
        work_.pack(k) = hessian_->diagonal.pack(k) * turned;
      }
    });
    if constexpr (kIsHessian) {
      hessian_->add_off_diagonal(team_, direction_, work_);
      return dot(team_, direction_, work_);
    } else {
      return hessian_->multiply(direction_, work_);
    }
  }

  /// Leaves z in `work_`. updated(pack) brings that part of the residual up to date.
  template <class Updated>
  ResidualSize<Real> precondition(const Updated& updated, const Column<Real>& residual) {
    const std::size_t nodes = hessian_->nodes();
    const auto measure = [&](const auto& r_and_z) {
      const auto totals =
          total_packs<Real, 3>(team_, work_.packs(), [&](std::size_t k, auto& seen) {
            const auto [r, z] = r_and_z(k);
            seen.sum[0] += r * z;
            seen.sum[1] += z * ones_below<Real>(nodes, k);
            seen.sum[2] += r * ones_below<Real>(nodes, k);
            seen.peak = max(seen.peak, abs(z));
          });
      return ResidualSize<Real>{.energy = totals.sum[0],
                                .largest = totals.peak,
                                .mean = totals.sum[1] / splat<Real>(static_cast<double>(nodes)),
                                .net = totals.sum[2]};
    };
    if constexpr (!kIsHessian) {
      team_.for_items(work_.packs(), updated);
      hessian_->precondition(residual, work_);
    } else if (forest_) {
      team_.for_items(work_.packs(), updated);
      forest_->solve(residual, work_, team_);
    } else {
      return measure([&](std::size_t k) {
        const Pack<Real> r = updated(k);
        work_.pack(k) = ratio(r, hessian_->diagonal.pack(k));
        return std::array{r, work_.pack(k)};
      });
    }
    return measure([&](std::size_t k) { return std::array{residual.pack(k), work_.pack(k)}; });
  }

  const Matrix* hessian_;
  Team team_;
  Column<Real> direction_;
  Column<Real> work_;
  ResidualSize<Real> size_{};
  Real previous_energy_{};
  Real spread_{};  ///< The direction's squared norm under the preconditioner, over the energy.
  std::optional<ForestPreconditioner<Real>> forest_;
};

}  // namespace formbook::FORMBOOK_ISA
