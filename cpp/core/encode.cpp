#include "core/encode.hpp"

#include <cstring>
#include <limits>

#include "core/random.hpp"

namespace formbook {
namespace {

std::uint64_t hash(const std::byte* item, std::size_t width) {
  std::uint64_t mixed = 0;
  std::uint64_t word = 0;
  for (; width >= sizeof word; item += sizeof word, width -= sizeof word) {
    std::memcpy(&word, item, sizeof word);
    mixed = scramble(mixed + word);
  }
  for (; width > 0; ++item, --width) {
    mixed = scramble(mixed + static_cast<std::uint64_t>(*item));
  }
  return mixed;
}

/// An open-addressing table from a hash to a code, kept at most half full.
class CodeTable {
 public:
  static constexpr std::uint32_t kFree = std::numeric_limits<std::uint32_t>::max();
  struct Slot {
    std::uint64_t hash = 0;
    std::uint32_t code = kFree;
  };

  /// The slot whose code satisfies `matches`, or the free one where it belongs.
  template <class Matches>
  Slot& find(std::uint64_t hash, const Matches& matches) {
    for (std::size_t at = hash;; ++at) {
      Slot& slot = slots_[at & (slots_.size() - 1)];
      if (slot.code == kFree || (slot.hash == hash && matches(slot.code))) {
        return slot;
      }
    }
  }

  void reserve(std::size_t codes) {
    if (2 * codes <= slots_.size()) {
      return;
    }
    std::vector<Slot> old(2 * slots_.size());
    old.swap(slots_);
    for (const Slot& slot : old) {
      if (slot.code != kFree) {
        find(slot.hash, [](std::uint32_t) { return false; }) = slot;
      }
    }
  }

 private:
  std::vector<Slot> slots_{1024};
};

}  // namespace

std::vector<std::uint32_t> factorise(std::span<const std::byte> items, std::size_t width,
                                     std::span<std::uint32_t> codes) {
  const bool hash_is_unique = width == sizeof(std::uint64_t);  // `scramble` is a bijection.
  std::vector<std::uint32_t> first;
  CodeTable table;
  for (std::uint32_t i = 0; i < codes.size(); ++i) {
    const std::byte* item = items.data() + (i * width);
    const std::uint64_t item_hash = hash(item, width);
    CodeTable::Slot& slot = table.find(item_hash, [&](std::uint32_t code) {
      return hash_is_unique || std::memcmp(item, items.data() + (first[code] * width), width) == 0;
    });
    if (slot.code != CodeTable::kFree) {
      codes[i] = slot.code;
      continue;
    }
    codes[i] = static_cast<std::uint32_t>(first.size());
    slot = {.hash = item_hash, .code = codes[i]};
    first.push_back(i);
    table.reserve(first.size());
  }
  return first;
}

}  // namespace formbook
