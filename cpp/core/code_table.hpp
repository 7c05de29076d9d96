// The hash table that gives distinct items consecutive codes.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <stdexcept>
#include <utility>
#include <vector>

#include "core/buffer.hpp"
#include "core/team.hpp"

namespace formbook {

/// Open addressing, at most half full. A `Key` has `==` and `hash()`, and is equal for equal items.
template <class Key>
class CodeTable {
 public:
  CodeTable() { resize(kFewestSlots); }

  /// Writes each item's code. New items get the next ones, in order, whatever the team's size.
  ///
  /// `items.key(i)` is item i's key, `items.matches(i, key, code)` says whether it is the item
  /// that has this key and code, and `items.keep(i)` is told of each new item.
  template <class Items>
  void number(const Items& items, std::span<std::uint32_t> codes, const Team& team) {
    // The threads look a batch up, and the caller then adds what they missed. Batches start small,
    // because most items are new at first.
    for (std::size_t first = 0, last = 0; first < codes.size(); first = last) {
      last = std::min(first + std::clamp(first, kItemsInSlice, kLargestBatch), codes.size());
      std::vector<Misses> misses(slice_count(last - first, kItemsInSlice));
      team.for_slices(last - first, misses.size(),
                      [&](std::size_t part, std::size_t from, std::size_t to) {
                        misses[part] = look_up(items, first + from, first + to, codes);
                      });
      for (const Misses& part : misses) {
        add(items, part, codes);
      }
    }
  }

 private:
  static constexpr std::uint32_t kFree = std::numeric_limits<std::uint32_t>::max();
  static constexpr std::size_t kFewestSlots = 256;
  static constexpr std::size_t kItemsInSlice = 1U << 12U;
  static constexpr std::size_t kLargestBatch = 1U << 17U;
  static constexpr std::size_t kAhead = 32;  ///< Slots on their way from memory at one time.

  struct Slot {
    [[no_unique_address]] Key key;  ///< The code may then sit in the key's padding.
    std::uint32_t code = kFree;
  };
  using Misses = std::vector<std::size_t>;

  template <class Items>
  [[gnu::flatten]] Misses look_up(const Items& items, std::size_t first, std::size_t last,
                                  std::span<std::uint32_t> codes) const {
    Misses misses;
    std::array<Key, kAhead> keys;
    std::array<std::size_t, kAhead> hashes{};
    for (; first < last; first += kAhead) {
      const std::size_t count = std::min(kAhead, last - first);
      for (std::size_t k = 0; k < count; ++k) {
        keys[k] = items.key(first + k);
        hashes[k] = keys[k].hash();
        __builtin_prefetch(&slots_[hashes[k] & (slots_.size() - 1)]);
      }
      for (std::size_t k = 0, i = first; k < count; ++k, ++i) {
        codes[i] = slots_[place_of(items, i, keys[k], hashes[k])].code;
        if (codes[i] == kFree) {
          misses.push_back(i);
        }
      }
    }
    return misses;
  }

  template <class Items>
  void add(const Items& items, const Misses& misses, std::span<std::uint32_t> codes) {
    for (const std::size_t i : misses) {
      const Key key = items.key(i);
      Slot& slot = slots_[place_of(items, i, key, key.hash())];
      if (slot.code == kFree) {
        if (count_ == kFree) {
          throw std::length_error("there are too many distinct values");
        }
        slot.key = key;
        slot.code = count_++;
        items.keep(i);
      }
      codes[i] = slot.code;
      if (2 * static_cast<std::size_t>(count_) > slots_.size()) {
        resize(2 * slots_.size());
      }
    }
  }

  template <class Items>
  std::size_t place_of(const Items& items, std::size_t i, const Key& key, std::size_t hash) const {
    return probe(hash, [&](const Slot& slot) {
      return slot.key == key && items.matches(i, key, slot.code);
    });
  }

  /// The first slot from the hash's own that is free or wanted.
  template <class IsWanted>
  std::size_t probe(std::size_t hash, const IsWanted& is_wanted) const {
    const std::size_t mask = slots_.size() - 1;
    std::size_t at = hash & mask;
    while (slots_[at].code != kFree && !is_wanted(slots_[at])) {
      at = (at + 1) & mask;
    }
    return at;
  }

  void resize(std::size_t size) {
    const Buffer<Slot> old = std::exchange(slots_, Buffer<Slot>(size));
    std::ranges::fill(slots_, Slot{});
    for (const Slot& slot : old) {
      if (slot.code != kFree) {
        slots_[probe(slot.key.hash(), [](const Slot&) { return false; })] = slot;
      }
    }
  }

  Buffer<Slot> slots_;
  std::uint32_t count_ = 0;
};

}  // namespace formbook
