// Elementary functions for `double` and for SIMD vectors, accurate to a few units in the last
// place.
#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <numbers>

#include "core/lanes.hpp"

namespace formbook::FORMBOOK_ISA {

template <class V>
V max(V x, V y) {
  return x > y ? x : y;
}
template <class V>
V min(V x, V y) {
  return x < y ? x : y;
}
template <class V>
V abs(V x) {
  return max(x, -x);
}
template <class V>
V clamp(V x, double low, double high) {
  return min(splat<V>(high), max(splat<V>(low), x));  // In this order, NaN passes through.
}
/// Settings that are left to the model arrive as NaN.
template <class V>
Mask<V> is_nan(V x) {
  return x != x;  // NOLINT(misc-redundant-expression)
}
template <class V>
Mask<V> is_finite(V x) {
  return abs(x) <= std::numeric_limits<Element<V>>::max();
}
/// x / y, or 0 where y is not positive.
template <class V>
V ratio(V x, V y) {
  return y > 0 ? x / y : V{};
}
template <class V>
V sqrt(V x) {
  if constexpr (Scalar<V>) {
    return std::sqrt(x);
  } else {
    FORMBOOK_OVER_LANES
    for (std::size_t index = 0; index < kWidth<V>; ++index) {
      x[index] = std::sqrt(x[index]);
    }
    return x;
  }
}

/// exp() is finite and normal up to here, and saturates beyond.
template <class V>
inline constexpr double kExpLimit = sizeof(Element<V>) == sizeof(float) ? 80 : 700;

namespace series {

template <class V>
inline constexpr int kMantissaBits = std::numeric_limits<Element<V>>::digits - 1;
template <class V>
inline constexpr auto kExponentUnit =
    std::conditional_t<std::is_same_v<V, Lanes>, std::int32_t, std::int64_t>{1} << kMantissaBits<V>;
/// Adding this number rounds to an integer, and leaves that integer in the low bits.
template <class V>
inline constexpr Element<V> kRounder =
    static_cast<Element<V>>(std::int64_t{3} << (kMantissaBits<V> - 1));

template <class V, std::size_t Terms>
V horner(V x, const std::array<double, Terms>& coefficient) {
  V sum = splat<V>(coefficient.back());
  for (std::size_t power = Terms - 1; power-- > 0;) {
    sum = sum * x + splat<V>(coefficient[power]);
  }
  return sum;
}

template <std::size_t Terms>
inline constexpr auto kExp = [] {
  std::array<double, Terms> coefficient{1};
  for (std::size_t power = 1; power < Terms; ++power) {
    coefficient[power] = coefficient[power - 1] / static_cast<double>(power);
  }
  return coefficient;
}();

template <std::size_t Terms>
inline constexpr auto kAtanh = [] {
  std::array<double, Terms> coefficient{};
  for (std::size_t power = 0; power < Terms; ++power) {
    coefficient[power] = 1 / static_cast<double>((2 * power) + 1);
  }
  return coefficient;
}();

inline constexpr double kLn2Head = 0.693145751953125;  // Few bits, so that n times it is exact.
inline constexpr double kLn2Tail = 1.42860682030941723212e-6;

/// 2^(i / 64), by Taylor's series.
inline constexpr auto kRootsOfTwo = [] {
  std::array<double, 64> roots{};
  for (std::size_t i = 0; i < roots.size(); ++i) {
    long double sum = 1;
    for (int power = 24; power > 0; --power) {
      sum = 1 + (sum * std::numbers::ln2_v<long double> * static_cast<long double>(i) / 64 / power);
    }
    roots[i] = static_cast<double>(sum);
  }
  return roots;
}();

}  // namespace series

/// exp(x) = 2^(n / 64) exp(rest). Calling the library's would spill a kernel's registers each time.
inline double exp(double x) {
  x = clamp(x, -kExpLimit<double>, kExpLimit<double>);
  const double rounded = (x * (64 * std::numbers::log2e)) + series::kRounder<double>;
  const double n = rounded - series::kRounder<double>;
  const double rest = x - (n * (series::kLn2Head / 64)) - (n * (series::kLn2Tail / 64));
  const auto bits = std::bit_cast<std::uint64_t>(rounded);
  const auto root = std::bit_cast<std::uint64_t>(series::kRootsOfTwo[bits % 64]);
  const auto scale = std::bit_cast<double>(root + ((bits / 64) << series::kMantissaBits<double>));
  const double square = rest * rest;
  const double higher = 0.5 + (rest * (1.0 / 6)) + (square * ((1.0 / 24) + (rest * (1.0 / 120))));
  return scale + (scale * (rest + (square * higher)));
}

/// exp(x) = 2^n exp(rest), with |rest| <= ln(2) / 2.
template <Vector V>
[[gnu::always_inline]] inline V exp(V x) {
  constexpr std::size_t kTerms = std::is_same_v<V, Lanes> ? 8 : 14;
  x = clamp(x, -kExpLimit<V>, kExpLimit<V>);
  const V rounded = x * splat<V>(std::numbers::log2e) + series::kRounder<V>;
  const V n = rounded - series::kRounder<V>;
  const V rest = x - n * splat<V>(series::kLn2Head) - n * splat<V>(series::kLn2Tail);
  const auto two_to_n = std::bit_cast<Mask<V>>(splat<V>(1)) +
                        (std::bit_cast<Mask<V>>(rounded) << series::kMantissaBits<V>);
  return series::horner(rest, series::kExp<kTerms>) * std::bit_cast<V>(two_to_n);
}

inline double log(double x) { return std::log(x); }

/// log(2^n m) = n ln(2) + 2 atanh((m - 1) / (m + 1)), with m near 1. x must be positive and normal.
template <Vector V>
[[gnu::always_inline]] inline V log(V x) {
  constexpr std::size_t kTerms = std::is_same_v<V, Lanes> ? 5 : 11;
  const auto bits = std::bit_cast<Mask<V>>(x);
  const auto lowest = std::bit_cast<Mask<V>>(splat<V>(std::numbers::sqrt2 / 2));
  const auto exponent = (bits - lowest) >> series::kMantissaBits<V>;
  const V m = std::bit_cast<V>(bits - exponent * series::kExponentUnit<V>);
  const V rounder = splat<V>(series::kRounder<V>);
  const V n = std::bit_cast<V>(std::bit_cast<Mask<V>>(rounder) + exponent) - rounder;
  const V s = (m - 1) / (m + 1);
  const V logarithm =
      n * splat<V>(std::numbers::ln2) + 2 * s * series::horner(s * s, series::kAtanh<kTerms>);
  return is_nan(x) ? x : logarithm;
}

template <class V>
V sigmoid(V x) {
  return 1 / (1 + exp(-x));
}
template <class V>
V logit(V p) {
  return log(p / (1 - p));
}
template <class V>
V tanh(V x) {
  // Near zero the quotient cancels, so the series takes over.
  constexpr double kSmall = sizeof(Element<V>) == sizeof(float) ? 0.2 : 0.02;
  constexpr std::array kSeries{1.0, -1.0 / 3, 2.0 / 15, -17.0 / 315};
  const V decay = exp(-2 * abs(x));
  const V size = (1 - decay) / (1 + decay);
  return abs(x) < splat<V>(kSmall) ? x * series::horner(x * x, kSeries) : (x < 0 ? -size : size);
}

}  // namespace formbook::FORMBOOK_ISA
