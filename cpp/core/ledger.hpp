// Running totals under sparse keys, such as pairs of competitors.
#pragma once

#include <cstdint>
#include <span>

#include "core/buffer.hpp"
#include "core/team.hpp"

namespace formbook {

/// Entries in time order, each with a key and a value. The values must outlive it.
class Ledger {
 public:
  Ledger(std::span<const std::int64_t> keys, std::span<const double> values, const Team& team);

  /// By entry. Keys are numbered from 0 as they first appear.
  [[nodiscard]] std::span<const std::uint32_t> numbers() const { return numbers_; }
  [[nodiscard]] std::size_t distinct_keys() const { return distinct_; }

  /// The count and the sum of the entries under each key, among the first `known`, which never
  /// falls. If `known` is empty all entries count, and the time does not depend on how many.
  void look_up(std::span<const std::int64_t> keys, std::span<const std::int64_t> known,
               std::span<double> counts, std::span<double> sums, const Team& team) const;

 private:
  struct Total {
    double count, sum;
  };

  /// Calls body(i, slot) in order, with the slot that has keys[i] or is free for it.
  template <class Body>
  void for_each_slot(std::span<const std::int64_t> keys, const Body& body, const Team& team) const;
  [[nodiscard]] Buffer<Total> no_totals() const;
  void add(std::size_t first, std::size_t last, Buffer<Total>& totals) const;

  std::span<const double> values_;
  Buffer<std::uint32_t> numbers_;
  Buffer<std::uint32_t> slots_;  ///< A hash table of numbers, at most half full.
  Buffer<std::int64_t> keys_;    ///< By number.
  Buffer<Total> totals_;         ///< The same, and one more for any key without entries.
  std::uint32_t distinct_ = 0;
};

}  // namespace formbook
