#include "core/encode.hpp"

#include "core/random.hpp"

namespace formbook {
namespace {

struct HashKey {
  std::uint64_t bits = 0;

  [[nodiscard]] std::uint64_t hash() const { return bits; }
  bool operator==(const HashKey&) const = default;
};

struct Rows {
  std::span<const std::byte> bytes;
  std::size_t width;
  std::vector<std::uint32_t>& first;

  std::span<const std::byte> operator[](std::size_t i) const {
    return bytes.subspan(i * width, width);
  }
  [[nodiscard]] HashKey key(std::size_t i) const { return {hash_of((*this)[i])}; }
  [[nodiscard]] bool matches(std::size_t i, HashKey /*key*/, std::size_t code) const {
    // The hash of one word is a bijection.
    return width == sizeof(std::uint64_t) ||
           std::memcmp((*this)[i].data(), (*this)[first[code]].data(), width) == 0;
  }
  void keep(std::size_t i) const { first.push_back(static_cast<std::uint32_t>(i)); }
};

}  // namespace

std::uint64_t hash_of(std::span<const std::byte> bytes) {
  std::uint64_t mixed = 0;
  std::uint64_t word = 0;
  for (; bytes.size() >= sizeof word; bytes = bytes.subspan(sizeof word)) {
    std::memcpy(&word, bytes.data(), sizeof word);
    mixed = scramble(mixed + word);
  }
  word = 0;
  for (const std::byte byte : bytes) {
    word = (word << 8U) | static_cast<std::uint8_t>(byte);
  }
  return bytes.empty() ? mixed : scramble(mixed + word);
}

std::vector<std::uint32_t> factorise(std::span<const std::byte> items, std::size_t width,
                                     std::span<std::uint32_t> codes, const Team& team) {
  std::vector<std::uint32_t> first;
  CodeTable<HashKey>().number(Rows{.bytes = items, .width = width, .first = first}, codes, team);
  return first;
}

std::vector<std::uint32_t> factorise(std::span<const std::byte> items, std::size_t width,
                                     std::span<std::uint32_t> codes) {
  Interrupt never([] {});
  return factorise(items, width, codes, Team(1, never));
}

void collect_codes(std::span<const std::int32_t> codes, std::span<std::uint8_t> seen,
                   std::vector<std::int32_t>& found) {
  for (const std::int32_t code : codes) {
    if (std::uint8_t& mark = seen[checked_code(code, seen.size())]; mark == 0) {
      mark = 1;
      found.push_back(code);
      if (found.size() == seen.size()) {
        return;
      }
    }
  }
}

}  // namespace formbook
