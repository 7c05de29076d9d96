// Chains of springs: a tridiagonal matrix for each, which is solved exactly in linear time.
#pragma once

#include "core/careers.hpp"
#include "core/column.hpp"

namespace formbook::FORMBOOK_ISA {

/// A spring ties each item to the one before it, and the ground stays at 0. Each method works on
/// the block from `ground` up to `end`.
template <class Real>
class Chains {
 public:
  Chains(const Links& links, const Team& team)
      : spring(links.size(), team), own(links.size(), team), previous_(links.previous.data()) {}

  Column<Real> spring;
  Column<Real> own;  ///< An item's curvature without the springs, and later its inverse pivot.

  /// Sets `force` to `sign` times the springs' matrix times x, and returns x . that product.
  Real stretch(std::size_t ground, std::size_t end, const Real* x, double sign, Real* force) const {
    const std::uint32_t* const previous = previous_;
    const Real* const springs = spring.data();
    Real energy{};
    for (std::size_t i = ground + 1; i < end; ++i) {
      const Real gap = x[i] - x[previous[i]];
      const Real tension = splat<Real>(sign) * springs[i] * gap;
      energy += tension * gap;
      force[i] = tension;
      force[previous[i]] -= tension;
    }
    force[ground] = Real{};
    return energy;
  }

  /// Passes what each item knows to the one before it. Unlike plain elimination, that subtracts
  /// nothing, and so keeps its digits however stiff the springs are.
  void factorise(std::size_t ground, std::size_t end) {
    const std::uint32_t* const previous = previous_;
    const Real* const springs = spring.data();
    Real* const known = own.data();
    for (std::size_t i = end - 1; i > ground; --i) {
      const Real inverse_pivot = 1 / (known[i] + springs[i]);
      known[previous[i]] += known[i] * (springs[i] * inverse_pivot);
      known[i] = inverse_pivot;
    }
  }

  /// Turns a right-hand side into the solution.
  void solve(std::size_t ground, std::size_t end, Real* x) const {
    const std::uint32_t* const previous = previous_;
    const Real* const springs = spring.data();
    const Real* const inverse_pivot = own.data();
    for (std::size_t i = end - 1; i > ground; --i) {
      x[previous[i]] += springs[i] * inverse_pivot[i] * x[i];
    }
    x[ground] = Real{};
    for (std::size_t i = ground + 1; i < end; ++i) {
      x[i] = inverse_pivot[i] * x[i] + springs[i] * inverse_pivot[i] * x[previous[i]];
    }
  }

  /// Leaves the diagonal of the inverse in `own`.
  void invert(std::size_t ground, std::size_t end) {
    own[ground] = Real{};
    for (std::size_t i = ground + 1; i < end; ++i) {
      const Real follows = spring[i] * own[i];
      own[i] += follows * follows * own[previous_[i]];
    }
  }

 private:
  const std::uint32_t* previous_;
};

}  // namespace formbook::FORMBOOK_ISA
