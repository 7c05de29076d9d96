#include "core/ledger.hpp"

#include <bit>
#include <limits>

#include "core/random.hpp"

namespace formbook {
namespace {

constexpr std::uint32_t kFree = std::numeric_limits<std::uint32_t>::max();

}  // namespace

template <class Body>
void Ledger::for_each_slot(std::span<const std::int64_t> keys, const Body& body,
                           const Team& team) const {
  constexpr std::size_t kAhead = 16;
  const std::size_t mask = slots_.size() - 1;
  const auto start_of = [&](std::size_t i) {
    return scramble(static_cast<std::uint64_t>(keys[std::min(i, keys.size() - 1)])) & mask;
  };
  team.solo().for_items(keys.size(), [&](std::size_t i) {
    __builtin_prefetch(&slots_[start_of(i + (2 * kAhead))]);
    __builtin_prefetch(keys_.data() + std::min(slots_[start_of(i + kAhead)], distinct_));
    std::size_t slot = start_of(i);
    while (slots_[slot] != kFree && keys_[slots_[slot]] != keys[i]) {
      slot = (slot + 1) & mask;
    }
    body(i, slot);
  });
}

Ledger::Ledger(std::span<const std::int64_t> keys, std::span<const double> values, const Team& team)
    : values_(values),
      numbers_(keys.size()),
      slots_(std::bit_ceil((2 * keys.size()) + 1)),
      keys_(keys.size()) {
  std::ranges::fill(slots_, kFree);
  const auto number = [&](std::size_t entry, std::size_t slot) {
    if (slots_[slot] == kFree) {
      keys_[distinct_] = keys[entry];
      slots_[slot] = distinct_++;
    }
    numbers_[entry] = slots_[slot];
  };
  for_each_slot(keys, number, team);
  totals_ = no_totals();
  add(0, keys.size(), totals_);
}

void Ledger::look_up(std::span<const std::int64_t> keys, std::span<const std::int64_t> known,
                     std::span<double> counts, std::span<double> sums, const Team& team) const {
  Buffer<std::uint32_t> wanted(keys.size());
  team.for_slices(keys.size(), slice_count(keys.size(), 1 << 16),
                  [&](std::size_t, std::size_t first, std::size_t last) {
                    const auto note = [&](std::size_t i, std::size_t slot) {
                      wanted[first + i] = std::min(slots_[slot], distinct_);
                    };
                    for_each_slot(keys.subspan(first, last - first), note, team);
                  });

  Buffer<Total> so_far = known.empty() ? Buffer<Total>() : no_totals();
  const Buffer<Total>& totals = known.empty() ? totals_ : so_far;
  std::size_t added = 0;
  team.solo().for_items(keys.size(), [&](std::size_t i) {
    if (!known.empty()) {
      const auto last = static_cast<std::size_t>(known[i]);
      add(std::exchange(added, last), last, so_far);
    }
    counts[i] = totals[wanted[i]].count;
    sums[i] = totals[wanted[i]].sum;
  });
}

Buffer<Ledger::Total> Ledger::no_totals() const {
  Buffer<Total> totals(std::size_t{distinct_} + 1);
  std::ranges::fill(totals, Total{});
  return totals;
}

void Ledger::add(std::size_t first, std::size_t last, Buffer<Total>& totals) const {
  for (std::size_t entry = first; entry < last; ++entry) {
    Total& total = totals[numbers_[entry]];
    total.count += 1;
    total.sum += values_[entry];
  }
}

}  // namespace formbook
