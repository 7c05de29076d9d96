// Random streams that give the same numbers on every platform and thread.
#pragma once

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

 private:
  std::uint64_t state_;
};

}  // namespace formbook
