// Turning labels into codes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace formbook {

/// Numbers the distinct items of `width` bytes in order of appearance. Writes each item's number
/// to `codes`, and returns where each number first appears.
std::vector<std::uint32_t> factorise(std::span<const std::byte> items, std::size_t width,
                                     std::span<std::uint32_t> codes);

}  // namespace formbook
