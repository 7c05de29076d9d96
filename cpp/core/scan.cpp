// Compiled for each instruction set, so that these loops run at the speed of memory.
#include "core/scan.hpp"

#include <cstring>

#include "core/math.hpp"

namespace formbook::FORMBOOK_ISA {
namespace {

constexpr std::size_t kItemsInSlice = 1U << 15U;

NumberSummary copy_numbers(std::span<const double> from, std::span<double> to, const Team& team) {
  return team.sum_slices<NumberSummary>(
      from.size(), kItemsInSlice, [&](std::size_t i, std::size_t last) {
        NumberSummary summary;
        auto lowest = splat<Doubles>(summary.lowest);
        auto highest = splat<Doubles>(summary.highest);
        Mask<Doubles> missing{};
        for (Doubles values{}; i + kWidth<Doubles> <= last; i += kWidth<Doubles>) {
          std::memcpy(&values, &from[i], sizeof values);
          std::memcpy(&to[i], &values, sizeof values);
          lowest = min(values, lowest);
          highest = max(values, highest);
          missing -= is_nan(values);  // True is -1.
        }
        for (std::size_t item = 0; item < kWidth<Doubles>; ++item) {
          summary += {.lowest = lowest[item],
                      .highest = highest[item],
                      .missing = static_cast<std::size_t>(missing[item])};
        }
        for (; i < last; ++i) {
          const double value = to[i] = from[i];
          summary += {.lowest = value, .highest = value, .missing = is_nan(value) ? 1U : 0U};
        }
        return summary;
      });
}

SideSummary copy_sides(std::span<const std::int64_t> a, std::span<const std::int64_t> b,
                       std::span<std::int32_t> code_a, std::span<std::int32_t> code_b,
                       const Team& team) {
  return team.sum_slices<SideSummary>(
      a.size(), kItemsInSlice, [=](std::size_t first, std::size_t last) {
        std::uint64_t highest = 0;
        std::size_t self_plays = 0;
        for (std::size_t g = first; g < last; ++g) {
          const auto label_a = static_cast<std::uint64_t>(a[g]);
          const auto label_b = static_cast<std::uint64_t>(b[g]);
          code_a[g] = static_cast<std::int32_t>(label_a);
          code_b[g] = static_cast<std::int32_t>(label_b);
          highest = max(highest, max(label_a, label_b));
          self_plays += label_a == label_b ? 1 : 0;
        }
        return SideSummary{.highest = highest, .self_plays = self_plays};
      });
}

std::size_t results_of_margins(std::span<const double> margins, std::span<double> results,
                               const Team& team) {
  return team.sum_slices<std::size_t>(
      margins.size(), kItemsInSlice, [=](std::size_t first, std::size_t last) {
        std::size_t missing = 0;
        for (std::size_t g = first; g < last; ++g) {
          const double margin = margins[g];
          results[g] =
              (margin > 0 ? 1 : 0.5) - (margin < 0 ? 0.5 : 0) + (0 * margin);  // Keeps NaN.
          missing += is_nan(margin) ? 1 : 0;
        }
        return missing;
      });
}

}  // namespace

Scans scans() {
  return {.copy_numbers = copy_numbers,
          .copy_sides = copy_sides,
          .results_of_margins = results_of_margins};
}

}  // namespace formbook::FORMBOOK_ISA
