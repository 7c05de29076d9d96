// The distinct times of some games, so that whatever depends on time is worked out once for each.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/buffer.hpp"

namespace formbook {

struct Clock {
  /// With no `times`, each of the `games` rows is a time of its own.
  Clock(std::span<const double> times, std::size_t games);

  std::vector<double> ticks;      ///< Ascending.
  Buffer<std::uint32_t> tick_of;  ///< By game.
};

}  // namespace formbook
