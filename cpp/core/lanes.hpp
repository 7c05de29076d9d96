// The two number types that every kernel is written for: `double` for one fit, and `Lanes`, a
// SIMD vector that holds one float for each of several candidates.
//
// Arithmetic, comparisons and `mask ? yes : no` mean the same for both.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>

// Goes before a loop over lanes that should become vector instructions. GCC finds them most surely
// in the loop itself, and Clang once it is unrolled.
#ifdef __clang__
#define FORMBOOK_OVER_LANES _Pragma("unroll")
#else
#define FORMBOOK_OVER_LANES _Pragma("GCC unroll 1")
#endif

namespace formbook::FORMBOOK_ISA {

#ifdef __AVX512F__
inline constexpr std::size_t kVectorBytes = 64;
#elif defined(__AVX2__)
inline constexpr std::size_t kVectorBytes = 32;
#else
inline constexpr std::size_t kVectorBytes = 16;
#endif

using Lanes [[gnu::vector_size(kVectorBytes)]] = float;
using Doubles [[gnu::vector_size(kVectorBytes)]] = double;
using DoubleLanes [[gnu::vector_size(2 * kVectorBytes)]] = double;

template <class V>
concept Scalar = std::is_arithmetic_v<V>;
template <class V>
concept Vector = std::is_same_v<V, Lanes> || std::is_same_v<V, Doubles>;

template <class V>
using Element = std::conditional_t<std::is_same_v<V, Lanes>, float, double>;
template <class V>
using Mask = decltype(std::declval<V>() < std::declval<V>());
/// Double precision in every lane, for long sums.
template <class Real>
using Wide = std::conditional_t<std::is_same_v<Real, Lanes>, DoubleLanes, Real>;

template <class V>
inline constexpr std::size_t kWidth = sizeof(V) / sizeof(Element<V>);
template <class V>
inline constexpr Element<V> kEpsilon = std::numeric_limits<Element<V>>::epsilon();
/// Small enough to vanish in any sum, and large enough to divide by.
template <class V>
inline constexpr Element<V> kTiny = std::numeric_limits<Element<V>>::min() / kEpsilon<V>;

/// The same number in every lane.
template <class V>
V splat(double value) {
  return static_cast<Element<V>>(value) - V{};
}

template <class V>
auto lane(const V& value, [[maybe_unused]] std::size_t index) {
  if constexpr (Scalar<V>) {
    return value;
  } else {
    return value[index];
  }
}

/// Builds a number from value_of(lane).
template <class V, class ValueOf>
V from_lanes(const ValueOf& value_of) {
  if constexpr (Scalar<V>) {
    return value_of(std::size_t{0});
  } else {
    return [&]<std::size_t... kIndex>(std::index_sequence<kIndex...>) {
      return V{static_cast<Element<V>>(value_of(kIndex))...};
    }(std::make_index_sequence<kWidth<V>>{});
  }
}

inline bool any(bool mask) { return mask; }
template <class M>
  requires std::is_same_v<M, Mask<Lanes>> || std::is_same_v<M, Mask<Doubles>>
bool any(M mask) {
  std::remove_reference_t<decltype(mask[0])> seen = 0;
  FORMBOOK_OVER_LANES
  for (std::size_t index = 0; index < sizeof mask / sizeof seen; ++index) {
    seen |= mask[index];
  }
  return seen != 0;
}
template <class M>
bool all(M mask) {
  return !any(!mask);
}

inline double widen(double value) { return value; }
inline Doubles widen(Doubles value) { return value; }
inline DoubleLanes widen(Lanes value) { return __builtin_convertvector(value, DoubleLanes); }
inline double narrow(double value) { return value; }
inline Doubles narrow(Doubles value) { return value; }
inline Lanes narrow(const DoubleLanes& value) { return __builtin_convertvector(value, Lanes); }

}  // namespace formbook::FORMBOOK_ISA
