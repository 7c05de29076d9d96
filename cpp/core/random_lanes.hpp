// A random stream in each lane. A lane's numbers depend on its own seed alone.
#pragma once

#include <span>

#include "core/math.hpp"
#include "core/random.hpp"

namespace formbook::FORMBOOK_ISA {

using LaneBits [[gnu::vector_size(kVectorBytes)]] = std::uint32_t;

/// It hashes a counter in 32 bits, which SIMD units multiply quickly.
template <class Real>
class RandomLanes {
 public:
  /// With one seed for each lane.
  explicit RandomLanes(std::span<const Random> seeds) {
    std::array<std::uint32_t, kWidth<Real>> counters{};
    std::array<std::uint32_t, kWidth<Real>> keys{};
    for (std::size_t i = 0; i < kWidth<Real>; ++i) {
      const std::uint64_t seed = Random(seeds[i]).bits();
      counters[i] = static_cast<std::uint32_t>(seed);
      keys[i] = static_cast<std::uint32_t>(seed >> 32U);
    }
    counter_ = std::bit_cast<Bits>(counters);
    key_ = std::bit_cast<Bits>(keys);
  }

  /// In (0, 1), and exact in single precision.
  Real uniform() {
    const Bits odd = (bits() >> 8U) | 1U;
    if constexpr (Scalar<Real>) {
      return odd * 0x1p-24;
    } else {
      return __builtin_convertvector(std::bit_cast<Mask<Real>>(odd), Real) * 0x1p-24F;
    }
  }

  Real sign() { return (bits() & 1U) == 0 ? splat<Real>(1) : splat<Real>(-1); }

  Real exponential() { return -log(uniform()); }

  /// Box and Muller's method. Half a turn gives a sine the same distribution as a whole one.
  Real normal() {
    constexpr std::array kSine{1.0,         -1.0 / 6,     1.0 / 120,
                               -1.0 / 5040, 1.0 / 362880, -1.0 / 39916800};
    const Real angle = splat<Real>(std::numbers::pi) * (uniform() - splat<Real>(0.5));
    return sqrt(2 * exponential()) * angle * series::horner(angle * angle, kSine);
  }

  /// The mean of `count` exponential draws, by Marsaglia and Tsang's method for a gamma variable.
  Real mean_of_exponentials(double count) {
    if (count == 1) {
      return exponential();
    }
    const Real d = splat<Real>(count - (1.0 / 3));
    const Real c = 1 / sqrt(9 * d);
    RandomLanes attempts = *this;  // So that one lane's retries do not move another's stream.
    attempts.counter_ = bits();
    Real found{};
    for (Mask<Real> done{}; !all(done);) {
      const Real t = max(c * attempts.normal(), splat<Real>(-0.999));
      const Mask<Real> accepted = !done && attempts.exponential() > d * shortfall(t);
      found = accepted ? (1 + t) * (1 + t) * (1 + t) : found;
      done = done || accepted;
    }
    return found * d / splat<Real>(count);
  }

 private:
  using Bits = std::conditional_t<Scalar<Real>, std::uint32_t, LaneBits>;

  /// With the multipliers of Wellons's lowbias32.
  static Bits mix(Bits x) {
    x = (x ^ (x >> 16U)) * 0x7feb352dU;
    x = (x ^ (x >> 15U)) * 0x846ca68bU;
    return x ^ (x >> 16U);
  }

  Bits bits() { return mix(mix(counter_ += 0x9e3779b9U) ^ key_); }

  /// Minus the log of the chance of acceptance, over d. Near 0 it cancels, so a series takes over.
  static Real shortfall(Real t) {
    constexpr std::array kSeries{3.0 / 4, -3.0 / 5, 3.0 / 6, -3.0 / 7, 3.0 / 8};
    const Real square = t * t;
    const Real whole = t * (3 + square) - splat<Real>(1.5) * square - 3 * log(1 + t);
    return abs(t) < splat<Real>(0.1) ? square * square * series::horner(t, kSeries) : whole;
  }

  Bits counter_{};
  Bits key_{};
};

}  // namespace formbook::FORMBOOK_ISA
