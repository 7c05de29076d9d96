// Copies of the caller's columns that collect, in the same pass, what is needed to check them.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <span>

#include "core/team.hpp"

namespace formbook {

struct NumberSummary {
  double lowest = std::numeric_limits<double>::infinity();
  double highest = -std::numeric_limits<double>::infinity();
  std::size_t missing = 0;

  NumberSummary& operator+=(const NumberSummary& other) {
    lowest = std::min(lowest, other.lowest);
    highest = std::max(highest, other.highest);
    missing += other.missing;
    return *this;
  }
};

inline NumberSummary copy_numbers(std::span<const double> from, std::span<double> to,
                                  const Team& team) {
  return team.sum<NumberSummary>(from.size(), [from, to](std::size_t i, NumberSummary& summary) {
    const double value = to[i] = from[i];
    summary += {.lowest = value, .highest = value, .missing = std::isnan(value) ? 1U : 0U};
  });
}

struct SideSummary {
  std::uint64_t highest = 0;  ///< A negative label counts as a very high one.
  std::size_t self_plays = 0;

  SideSummary& operator+=(const SideSummary& other) {
    highest = std::max(highest, other.highest);
    self_plays += other.self_plays;
    return *this;
  }
};

/// Small whole-number labels can serve as their own codes. The summary says whether these can.
inline SideSummary copy_sides(std::span<const std::int64_t> a, std::span<const std::int64_t> b,
                              std::span<std::int32_t> code_a, std::span<std::int32_t> code_b,
                              const Team& team) {
  return team.sum<SideSummary>(a.size(), [=](std::size_t g, SideSummary& summary) {
    const auto label_a = static_cast<std::uint64_t>(a[g]);
    const auto label_b = static_cast<std::uint64_t>(b[g]);
    code_a[g] = static_cast<std::int32_t>(label_a);
    code_b[g] = static_cast<std::int32_t>(label_b);
    summary += {.highest = std::max(label_a, label_b), .self_plays = label_a == label_b ? 1U : 0U};
  });
}

}  // namespace formbook
