// Copies of the caller's columns that collect, in the same pass, what is needed to check them.
#pragma once

#include <algorithm>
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

struct SideSummary {
  std::uint64_t highest = 0;  ///< A negative label counts as a very high one.
  std::size_t self_plays = 0;

  SideSummary& operator+=(const SideSummary& other) {
    highest = std::max(highest, other.highest);
    self_plays += other.self_plays;
    return *this;
  }
};

/// The scans of one instruction set.
struct Scans {
  NumberSummary (*copy_numbers)(std::span<const double> from, std::span<double> to,
                                const Team& team);
  /// Small whole-number labels can serve as their own codes. The summary says whether these can.
  SideSummary (*copy_sides)(std::span<const std::int64_t> a, std::span<const std::int64_t> b,
                            std::span<std::int32_t> code_a, std::span<std::int32_t> code_b,
                            const Team& team);
  /// Writes each game's result, and returns how many are missing.
  std::size_t (*results_of_margins)(std::span<const double> margins, std::span<double> results,
                                    const Team& team);
};

}  // namespace formbook
