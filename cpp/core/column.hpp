// Arrays of either number type, and the elementwise loops over them.
//
// The loops work on packs: one item of `Lanes`, or a vector's worth of `double` items. So one
// body is SIMD code for both types, and its sums are taken in a fixed order.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "core/buffer.hpp"
#include "core/packs.hpp"
#include "core/team.hpp"

namespace formbook::FORMBOOK_ISA {

template <class Real>
std::size_t pack_count(std::size_t items) {
  return (items + kItemsInPack<Real> - 1) / kItemsInPack<Real>;
}

/// One pack of the `count` items that value_of(item) gives, padded with zeros.
template <class Real, class ValueOf>
[[gnu::always_inline]] inline Pack<Real> pack_of(std::size_t count, std::size_t pack,
                                                 const ValueOf& value_of) {
  const std::size_t first = pack * kItemsInPack<Real>;
  if constexpr (!Scalar<Real>) {
    return first < count ? value_of(first) : Real{};
  } else if (first + kItemsInPack<Real> <= count) [[likely]] {
    return from_lanes<Doubles>([&](std::size_t i) { return value_of(first + i); });
  } else {
    Doubles last{};
    for (std::size_t item = first; item < count; ++item) {
      last[item - first] = value_of(item);
    }
    return last;
  }
}

/// One pack of `count` ones.
template <class Real>
Pack<Real> ones_below(std::size_t count, std::size_t pack) {
  return pack_of<Real>(count, pack, [](std::size_t) { return splat<Real>(1); });
}

/// Asks for a column whose items will all be written before they are read.
inline constexpr struct Unset {
} kUnset;

/// Starts as zeros, and is padded with zeros to a whole number of packs.
template <class Real>
class Column {
 public:
  Column() = default;
  Column(std::size_t size, const Team& team) : packs_(pack_count<Real>(size)), size_(size) {
    clear(team);
  }
  Column(std::size_t size, Unset /*tag*/) : packs_(pack_count<Real>(size)), size_(size) {
    if (size > 0) {
      packs_[packs() - 1] = Pack<Real>{};
    }
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] std::size_t packs() const { return packs_.size(); }

  // NOLINTBEGIN(*-reinterpret-cast): a vector type may alias its elements
  Real* data() { return reinterpret_cast<Real*>(packs_.data()); }
  [[nodiscard]] const Real* data() const { return reinterpret_cast<const Real*>(packs_.data()); }
  // NOLINTEND(*-reinterpret-cast)
  Real& operator[](std::size_t i) { return data()[i]; }
  const Real& operator[](std::size_t i) const { return data()[i]; }
  Pack<Real>& pack(std::size_t k) { return packs_[k]; }
  [[nodiscard]] const Pack<Real>& pack(std::size_t k) const { return packs_[k]; }

  void clear(const Team& team) {
    team.for_items(packs(), [&](std::size_t k) { packs_[k] = Pack<Real>{}; });
  }

 private:
  Buffer<Pack<Real>> packs_;
  std::size_t size_ = 0;
};

/// What one pass can collect: N sums and a maximum.
template <class V, std::size_t N>
struct Totals {
  std::array<V, N> sum{};
  V peak{};

  Totals& operator+=(const Totals& other) {
    for (std::size_t i = 0; i < N; ++i) {
      sum[i] += other.sum[i];
    }
    peak = max(peak, other.peak);
    return *this;
  }
};

/// Calls body(pack, totals) for each pack, and returns the totals over all items.
template <class Real, std::size_t N, class Body>
Totals<Real, N> total_packs(const Team& team, std::size_t packs, const Body& body) {
  const auto whole = team.sum<Totals<Pack<Real>, N>>(packs, body);
  if constexpr (Scalar<Real>) {
    Totals<double, N> folded;
    for (std::size_t item = 0; item < kWidth<Doubles>; ++item) {
      for (std::size_t i = 0; i < N; ++i) {
        folded.sum[i] += whole.sum[i][item];
      }
      folded.peak = max(folded.peak, whole.peak[item]);
    }
    return folded;
  } else {
    return whole;
  }
}

/// The sum of term(pack) over all items.
template <class Real, class Term>
Real sum_packs(const Team& team, std::size_t packs, const Term& term) {
  return total_packs<Real, 1>(team, packs,
                              [&](std::size_t k, auto& totals) { totals.sum[0] += term(k); })
      .sum[0];
}

template <class Real>
Real dot(const Team& team, const Column<Real>& x, const Column<Real>& y) {
  return sum_packs<Real>(team, x.packs(), [&](std::size_t k) { return x.pack(k) * y.pack(k); });
}

template <class Real>
Real largest_magnitude(const Team& team, const Column<Real>& x) {
  return total_packs<Real, 0>(
             team, x.packs(),
             [&](std::size_t k, auto& totals) { totals.peak = max(totals.peak, abs(x.pack(k))); })
      .peak;
}

}  // namespace formbook::FORMBOOK_ISA
