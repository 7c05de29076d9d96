// Numbers at half their width, for passes that wait on memory: a double as a float, and a float as
// its upper half (bfloat16).
#pragma once

#ifdef __AVX2__
#include <immintrin.h>
#endif

#include "core/lanes.hpp"

namespace formbook::FORMBOOK_ISA {

using BriefLanes [[gnu::vector_size(kVectorBytes / 2)]] = std::uint16_t;
using LaneBits [[gnu::vector_size(kVectorBytes)]] = std::uint32_t;

inline float shorten(double value) { return static_cast<float>(value); }
inline BriefLanes shorten(Lanes value) {
  const LaneBits upper = std::bit_cast<LaneBits>(value) >> 16U;
#ifdef __AVX512F__  // GCC 12 does not find the one instruction for this, or for `lengthen`.
  return std::bit_cast<BriefLanes>(
      _mm512_maskz_cvtepi32_epi16(0xFFFF, std::bit_cast<__m512i>(upper)));
#else
  return __builtin_convertvector(upper, BriefLanes);
#endif
}

// A pack of doubles stays whole: it is the fall-back for whatever lanes cannot solve.
inline Doubles shorten(Doubles value) { return value; }
inline Doubles lengthen(Doubles value) { return value; }
inline Doubles rounded(Doubles value) { return value; }

template <class V>
using Brief = decltype(shorten(std::declval<V>()));

inline Lanes lengthen(BriefLanes value) {
#ifdef __AVX512F__
  return std::bit_cast<Lanes>(
      std::bit_cast<LaneBits>(_mm512_maskz_cvtepu16_epi32(0xFFFF, std::bit_cast<__m256i>(value)))
      << 16U);
#elif defined(__AVX2__)
  return std::bit_cast<Lanes>(
      std::bit_cast<LaneBits>(_mm256_cvtepu16_epi32(std::bit_cast<__m128i>(value))) << 16U);
#else
  return std::bit_cast<Lanes>(__builtin_convertvector(value, LaneBits) << 16U);
#endif
}

/// The nearest value that `shorten` leaves whole.
inline Lanes rounded(Lanes value) {
  return std::bit_cast<Lanes>((std::bit_cast<LaneBits>(value) + 0x8000U) & 0xFFFF0000U);
}

}  // namespace formbook::FORMBOOK_ISA
