// Random streams that give the same numbers on every platform and thread.
#pragma once

#include <cmath>
#include <cstdint>

namespace formbook {

/// The SplitMix64 finaliser: each input bit changes about half of the output bits.
constexpr std::uint64_t scramble(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31U);
}

class Random {
 public:
  explicit Random(std::uint64_t seed, std::uint64_t stream = 0)
      : state_(scramble(scramble(seed) + stream)) {}

  std::uint64_t bits() { return scramble(state_ += 0x9e3779b97f4a7c15U); }
  /// In [0, 1).
  double uniform() { return static_cast<double>(bits() >> 11U) * 0x1p-53; }

  /// Marsaglia's polar method.
  double normal() {
    while (true) {
      const double x = (2 * uniform()) - 1;
      const double y = (2 * uniform()) - 1;
      if (const double square = (x * x) + (y * y); square > 0 && square < 1) {
        return x * std::sqrt(-2 * std::log(square) / square);
      }
    }
  }

  /// Marsaglia and Tsang's method, for a shape of at least 1.
  double gamma(double shape) {
    const double d = shape - (1.0 / 3);
    const double c = 1 / std::sqrt(9 * d);
    while (true) {
      const double x = normal();
      const double v = (1 + (c * x)) * (1 + (c * x)) * (1 + (c * x));
      const double u = 1 - uniform();
      if (v > 0 && (u < 1 - (0.0331 * x * x * x * x) ||
                    std::log(u) < (x * x / 2) + (d * (1 - v + std::log(v))))) {
        return d * v;
      }
    }
  }

 private:
  std::uint64_t state_;
};

}  // namespace formbook
