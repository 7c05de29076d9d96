// Solves x = G(x) by Anderson mixing (Walker and Ni, 2011).
//
// The next x is the mix of the last few images G(x) whose residuals G(x) - x best cancel. A lane
// whose residual grows forgets its history, which leaves the plain step x = G(x).
#pragma once

#include "core/column.hpp"
#include "solve/outcome.hpp"

namespace formbook::FORMBOOK_ISA {

template <class Real>
class Anderson {
 public:
  Anderson(std::size_t size, const Team& team)
      : team_(team), image_(size, team), residual_(size, team) {
    for (std::size_t slot = 0; slot < kDepth; ++slot) {
      image_change_[slot] = Column<Real>(size, team);
      residual_change_[slot] = Column<Real>(size, team);
    }
  }

  /// map(x) returns a function from a pack's index to that pack of G(x).
  /// Stops where max |G(x) - x| <= tolerance.
  template <class Map>
  Outcome<Real> solve(const Map& map, Column<Real>& x, Real tolerance) {
    Outcome<Real> outcome;
    std::array<Mask<Real>, kDepth> remembered{};
    Real least_energy{};
    while (outcome.steps < kMostSteps) {
      const std::size_t slot = static_cast<std::size_t>(outcome.steps) % kDepth;
      const Totals<Real, kSums> totals = record(map(x), x, slot);
      const Real energy = totals.sum.back();
      outcome.passes = ++outcome.steps;
      outcome.error = totals.peak;
      outcome.diverged = !is_finite(energy);
      outcome.converged = totals.peak <= tolerance && !outcome.diverged;
      const Mask<Real> active = !(outcome.converged || outcome.diverged);
      if (!any(active)) {
        break;
      }
      const Mask<Real> improving = energy < 4 * least_energy;
      least_energy = improving ? min(energy, least_energy) : energy;
      std::array<Real, kDepth> overlap{};
      for (std::size_t other = 0; other < kDepth; ++other) {
        gram_[slot][other] = gram_[other][slot] = totals.sum[other];
        overlap[other] = totals.sum[kDepth + other];
        remembered[other] = other == slot ? improving : remembered[other] && improving;
      }
      mix(least_squares(overlap, remembered), active, x);
    }
    return outcome;
  }

 private:
  static constexpr std::size_t kDepth = 5;
  static constexpr std::size_t kSums = (2 * kDepth) + 1;
  static constexpr int kMostSteps =
      Scalar<Real> ? 20'000 : 300;  // Slow lanes are redone in double.

  /// Stores the new image and residual, and their changes in `slot`. Returns the residual changes'
  /// products with the new change, then with the residual, and last the residual's own square.
  template <class ImageOf>
  Totals<Real, kSums> record(const ImageOf& image_of, const Column<Real>& x, std::size_t slot) {
    return total_packs<Real, kSums>(team_, x.packs(), [&](std::size_t k, auto& totals) {
      const Pack<Real> image = image_of(k);
      const Pack<Real> residual = image - x.pack(k);
      const Pack<Real> change = residual - std::exchange(residual_.pack(k), residual);
      residual_change_[slot].pack(k) = change;
      image_change_[slot].pack(k) = image - std::exchange(image_.pack(k), image);
      for (std::size_t other = 0; other < kDepth; ++other) {
        totals.sum[other] += residual_change_[other].pack(k) * change;
        totals.sum[kDepth + other] += residual_change_[other].pack(k) * residual;
      }
      totals.sum.back() += residual * residual;
      totals.peak = max(totals.peak, abs(residual));
    });
  }

  /// Solves the normal equations by elimination. Forgotten slots get the share 0.
  [[nodiscard]] std::array<Real, kDepth> least_squares(
      std::array<Real, kDepth> share, const std::array<Mask<Real>, kDepth>& remembered) const {
    auto matrix = gram_;
    std::array<Real, kDepth> inverse_pivot{};
    for (std::size_t i = 0; i < kDepth; ++i) {
      // The changes become nearly dependent, so the diagonal is raised a little.
      const Real pivot = matrix[i][i] + gram_[i][i] * (100 * kEpsilon<Real>);
      inverse_pivot[i] = remembered[i] ? ratio(splat<Real>(1), pivot) : Real{};
      for (std::size_t row = i + 1; row < kDepth; ++row) {
        const Real factor = matrix[row][i] * inverse_pivot[i];
        for (std::size_t column = i + 1; column < kDepth; ++column) {
          matrix[row][column] -= factor * matrix[i][column];
        }
        share[row] -= factor * share[i];
      }
    }
    for (std::size_t i = kDepth; i-- > 0;) {
      for (std::size_t column = i + 1; column < kDepth; ++column) {
        share[i] -= matrix[i][column] * share[column];
      }
      share[i] *= inverse_pivot[i];
    }
    return share;
  }

  void mix(const std::array<Real, kDepth>& share, Mask<Real> active, Column<Real>& x) const {
    const Mask<Pack<Real>> moves = packed(active ? splat<Real>(1) : Real{}) > 0;
    team_.for_items(x.packs(), [&](std::size_t k) {
      Pack<Real> mixed = image_.pack(k);
      for (std::size_t slot = 0; slot < kDepth; ++slot) {
        mixed -= packed(share[slot]) * image_change_[slot].pack(k);
      }
      x.pack(k) = moves ? mixed : x.pack(k);
    });
  }

  Team team_;
  Column<Real> image_;
  Column<Real> residual_;
  std::array<Column<Real>, kDepth> image_change_;
  std::array<Column<Real>, kDepth> residual_change_;
  std::array<std::array<Real, kDepth>, kDepth> gram_{};
};

}  // namespace formbook::FORMBOOK_ISA
