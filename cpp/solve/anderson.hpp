// Solves x = G(x) by Anderson mixing (Walker and Ni, 2011).
//
// The next x is the mix of the last few images G(x) whose residuals G(x) - x best cancel. A lane
// whose residual is large or grows forgets its history, which leaves the plain step x = G(x).
//
// Reading the history takes most of the time. It holds only small changes, so lanes keep it
// `Brief`.
#pragma once

#include "core/brief.hpp"
#include "core/column.hpp"
#include "solve/outcome.hpp"

namespace formbook::FORMBOOK_ISA {

template <class Real>
class Anderson {
 public:
  Anderson(std::size_t size, const Team& team) : team_(team), residual_(pack_count<Real>(size)) {
    for (std::size_t slot = 0; slot < kDepth; ++slot) {
      image_change_[slot] = History(residual_.size());
      residual_change_[slot] = History(residual_.size());
    }
  }

  /// x itself is the caller's. residuals() returns a function from a pack's index to that pack of
  /// G(x) - x, and move(k, by) adds to a pack of x, never more than `longest`. It stops once no
  /// residual is above the tolerance.
  template <class Residuals, class Move>
  Outcome<Real> solve(const Residuals& residuals, const Move& move, double longest,
                      Real tolerance) {
    team_.for_items(residual_.size(), [&](std::size_t k) {
      residual_[k] = image_change_[0][k] = Brief<Pack<Real>>{};
    });
    Outcome<Real> outcome;
    std::array<Mask<Real>, kDepth> remembered{};
    Real least_energy{};
    while (outcome.steps < kMostSteps) {
      const std::size_t slot = static_cast<std::size_t>(outcome.steps) % kDepth;
      const std::size_t filled = std::min(static_cast<std::size_t>(outcome.steps) + 1, kDepth);
      const Totals<Real, kSums> totals = record(residuals(), slot, filled);
      const Real energy = totals.sum.back();
      outcome.passes = ++outcome.steps;
      outcome.error = totals.peak;
      outcome.diverged = !is_finite(energy);
      outcome.converged = totals.peak <= tolerance && !outcome.diverged;
      const Mask<Real> active = !(outcome.converged || outcome.diverged);
      if (!any(active)) {
        break;
      }
      const Mask<Real> improving =
          energy < 4 * least_energy && totals.peak < splat<Real>(longest / 2);
      least_energy = improving ? min(energy, least_energy) : energy;
      std::array<Real, kDepth> overlap{};
      for (std::size_t other = 0; other < kDepth; ++other) {
        gram_[slot][other] = gram_[other][slot] = totals.sum[other];
        overlap[other] = totals.sum[kDepth + other];
        remembered[other] = other == slot ? improving : remembered[other] && improving;
      }
      mix(least_squares(overlap, remembered), filled, (slot + 1) % kDepth,
          active ? splat<Real>(longest) : Real{}, move);
    }
    return outcome;
  }

 private:
  using History = Buffer<Brief<Pack<Real>>>;

  static constexpr std::size_t kDepth = 5;
  static constexpr std::size_t kSums = (2 * kDepth) + 1;
  static constexpr int kMostSteps =
      Scalar<Real> ? 20'000 : 300;  // Slow lanes are redone in double.

  /// Stores the new residual, and the changes in `slot`. Returns the residual changes' products
  /// with the new change, then with the residual, and last the residual's own square.
  template <class ResidualOf>
  Totals<Real, kSums> record(const ResidualOf& residual_of, std::size_t slot, std::size_t filled) {
    return total_packs<Real, kSums>(
        team_, residual_.size(),
        [=, last = residual_.data(), image_change = image_change_[slot].data(),
         newest = residual_change_[slot].data(),
         changes = starts(residual_change_)](std::size_t k, auto& totals) {
          const Pack<Real> residual = residual_of(k);
          const Pack<Real> change = rounded(residual - lengthen(last[k]));
          last[k] = shorten(residual);
          newest[k] = shorten(change);
          image_change[k] = shorten(lengthen(image_change[k]) + change);
          for (std::size_t other = 0; other < kDepth; ++other) {
            if (other < filled) {
              const Pack<Real> earlier = other == slot ? change : lengthen(changes[other][k]);
              totals.sum[other] += earlier * change;
              totals.sum[kDepth + other] += earlier * residual;
            }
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

  /// Moves x, and leaves the move in the `next` slot: G(x) changes by that, plus the residual's
  /// change.
  template <class Move>
  void mix(const std::array<Real, kDepth>& shares, std::size_t filled, std::size_t next,
           Real longest, const Move& move) {
    std::array<Pack<Real>, kDepth> share{};
    std::ranges::transform(shares, share.begin(), packed<Real>);
    team_.for_items(residual_.size(), [=, most = packed(longest), residual = residual_.data(),
                                       moved = image_change_[next].data(),
                                       changes = starts(image_change_)](std::size_t k) {
      Pack<Real> by = lengthen(residual[k]);
      for (std::size_t slot = 0; slot < kDepth; ++slot) {
        if (slot < filled) {
          by -= share[slot] * lengthen(changes[slot][k]);
        }
      }
      by = min(max(by, -most), most);
      moved[k] = shorten(by);
      move(k, by);
    });
  }

  static auto starts(const std::array<History, kDepth>& slots) {
    std::array<const Brief<Pack<Real>>*, kDepth> first{};
    std::ranges::transform(slots, first.begin(), [](const History& slot) { return slot.data(); });
    return first;
  }

  Team team_;
  History residual_;
  std::array<History, kDepth> image_change_;
  std::array<History, kDepth> residual_change_;
  std::array<std::array<Real, kDepth>, kDepth> gram_{};
};

}  // namespace formbook::FORMBOOK_ISA
