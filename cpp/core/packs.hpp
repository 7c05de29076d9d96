// SIMD across games. A sweep fills its lanes with candidates, but one fit has a single candidate,
// so steps that do not wait on one another are taken for several games or competitors at once.
//
// No lane depends on its neighbours, so the bits do not depend on how items fall into packs.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>

#include "core/math.hpp"

namespace formbook::FORMBOOK_ISA {

/// One number from each of a few items.
template <class Real>
using Pack = std::conditional_t<Scalar<Real>, Doubles, Lanes>;

template <class Real>
inline constexpr std::size_t kItemsInPack = Scalar<Real> ? kWidth<Doubles> : 1;

/// A candidate's number as a V, which is its own type or a pack.
template <class V, class Real>
V spread(Real value) {
  return value - V{};
}

/// A number repeated for each item of a pack.
template <class Real>
Pack<Real> packed(Real value) {
  return spread<Pack<Real>>(value);
}

/// The items of one pack. Spare lanes repeat the last.
template <class Real>
struct Packed {
  std::size_t first, count;

  template <class ValueOf>
  [[nodiscard]] Pack<Real> gather(const ValueOf& value_of) const {
    if constexpr (Scalar<Real>) {
      return from_lanes<Doubles>(
          [&](std::size_t i) { return value_of(first + std::min(i, count - 1)); });
    } else {
      return value_of(first);
    }
  }

  /// Calls body(item, own), where own(pack) is that item's number in a pack.
  template <class Body>
  void for_each(const Body& body) const {
    for (std::size_t i = 0; i < count; ++i) {
      body(first + i, [&](const Pack<Real>& pack) -> Real {
        if constexpr (Scalar<Real>) {
          return pack[i];
        } else {
          return pack;
        }
      });
    }
  }
};

template <class Real, class Body>
void for_packs(std::size_t count, const Body& body) {
  std::size_t first = 0;
  // Apart from the rest, so that the compiler knows these to be full.
  for (; first + kItemsInPack<Real> <= count; first += kItemsInPack<Real>) {
    body(Packed<Real>{.first = first, .count = kItemsInPack<Real>});
  }
  if (Scalar<Real> && first < count) {
    body(Packed<Real>{.first = first, .count = count - first});
  }
}

/// Numbers that are listed one by one, and then all put through one function.
template <class Real, std::size_t kMost>
class Queue {  // NOLINT(*-member-init): only what has been pushed is read
 public:
  void push(Real value) { values_[size_++] = value; }
  Real operator[](std::size_t i) const { return values_[i]; }

  template <class Function>
  void transform(const Function& function) {
    std::fill_n(&values_[size_], kItemsInPack<Real> - 1, splat<Real>(1));
    for (std::size_t first = 0; first < size_; first += kItemsInPack<Real>) {
      Pack<Real> pack;
      std::memcpy(&pack, &values_[first], sizeof pack);
      pack = function(pack);
      std::memcpy(&values_[first], &pack, sizeof pack);
    }
  }

 private:
  alignas(kVectorBytes) std::array<Real, kMost + kItemsInPack<Real>> values_;
  std::size_t size_ = 0;
};

/// `yes` or `no`, with no branch, for a choice that the processor could not foresee.
template <class V>
V choose(Mask<V> mask, V yes, V no) {
  if constexpr (Scalar<V>) {
    const std::array<double, 2> both{no, yes};
    return both[static_cast<std::size_t>(mask)];
  } else {
    return mask ? yes : no;
  }
}

}  // namespace formbook::FORMBOOK_ISA
