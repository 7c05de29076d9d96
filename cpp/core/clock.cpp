#include "core/clock.hpp"

#include <algorithm>

#include "core/encode.hpp"

namespace formbook {

Clock::Clock(std::span<const double> times, std::size_t games) : tick_of(games) {
  if (std::ranges::is_sorted(times)) {
    ticks.reserve(games);  // Growing would copy, and pages that are never used cost nothing.
    for (std::size_t g = 0; g < games; ++g) {
      const double time = times.empty() ? static_cast<double>(g) : times[g];
      if (ticks.empty() || time != ticks.back()) {
        ticks.push_back(time);
      }
      tick_of[g] = static_cast<std::uint32_t>(ticks.size() - 1);
    }
    return;
  }
  // Times repeat, so it is quicker to find the distinct ones first and sort only those.
  const std::vector<std::uint32_t> first_game =
      factorise(std::as_bytes(times), sizeof(double), tick_of);
  std::vector<std::pair<double, std::uint32_t>> sorted(first_game.size());
  for (std::uint32_t code = 0; code < sorted.size(); ++code) {
    sorted[code] = {times[first_game[code]], code};
  }
  std::ranges::sort(sorted);
  std::vector<std::uint32_t> rank(sorted.size());
  for (const auto& [time, code] : sorted) {
    if (ticks.empty() || time != ticks.back()) {  // 0.0 and -0.0 differ only in their bits.
      ticks.push_back(time);
    }
    rank[code] = static_cast<std::uint32_t>(ticks.size() - 1);
  }
  for (std::uint32_t& tick : tick_of) {
    tick = rank[tick];
  }
}

}  // namespace formbook
