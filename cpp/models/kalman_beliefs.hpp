// What the Kalman model believes about each competitor: a normal distribution over a few parts,
// whose sum is the competitor's strength.
#pragma once

#include <array>
#include <span>

#include "core/math.hpp"
#include "models/online_estimates.hpp"

namespace formbook::FORMBOOK_ISA::online {

/// The parts that count in every game. One part for each context follows them.
enum Part : std::uint8_t { kSkill, kForm, kStreak, kGeneralParts };

/// A competitor holds its most played contexts, so memory is linear however many there are.
inline constexpr std::size_t kMostContexts = 8;
inline constexpr std::size_t kMostParts = kGeneralParts + kMostContexts;
/// In place of a context's part, for a game without one.
inline constexpr std::size_t kNoPart = 0;

/// A view of one competitor's numbers. Row i has part i's mean, then its covariances with parts 0
/// to i, so a belief with fewer parts is a prefix of one with more.
template <class Real>
class Belief {
 public:
  /// The strength in one game, and the covariance of each part with it.
  struct Strength {
    Real mean, variance;
    std::array<Real, kMostParts> covariance;
  };

  static constexpr std::size_t numbers_for(std::size_t parts) { return parts * (parts + 3) / 2; }

  Belief(Real* numbers, std::size_t parts) : numbers_(numbers), parts_(parts) {}

  [[nodiscard]] Real& mean(std::size_t i) const { return numbers_[numbers_for(i)]; }
  [[nodiscard]] Real& covariance(std::size_t i, std::size_t j) const {
    return numbers_[numbers_for(std::max(i, j)) + 1 + std::min(i, j)];
  }

  /// Forgets all about a part.
  void reset(std::size_t part, Real prior_variance) const {
    mean(part) = Real{};
    for (std::size_t other = 0; other < parts_; ++other) {
      covariance(part, other) = other == part ? prior_variance : Real{};
    }
  }

  /// Keeps a share of each general part, and renews the rest from its prior.
  void revert(const std::array<Real, kGeneralParts>& kept,
              const std::array<Real, kGeneralParts>& prior_variance) const {
    for (std::size_t i = 0; i < kGeneralParts; ++i) {
      mean(i) *= kept[i];
      for (std::size_t j = 0; j <= i; ++j) {
        covariance(i, j) *= kept[i] * kept[j];
      }
      covariance(i, i) += (1 - (kept[i] * kept[i])) * prior_variance[i];
    }
    for (std::size_t i = kGeneralParts; i < parts_; ++i) {
      for (std::size_t j = 0; j < kGeneralParts; ++j) {
        covariance(i, j) *= kept[j];
      }
    }
  }

  /// The sum of the general parts and one context's.
  [[nodiscard]] Strength strength(std::size_t context_part) const {
    Strength sum;  // NOLINT(*-member-init): the covariances past the last part are never read
    const auto over_game = [&](const auto& term) {
      Real total = context_part == kNoPart ? Real{} : term(context_part);
      for (std::size_t j = 0; j < kGeneralParts; ++j) {
        total += term(j);
      }
      return total;
    };
    for_each_part([&](std::size_t i) {
      sum.covariance[i] = over_game([&](std::size_t j) { return covariance(i, j); });
    });
    sum.mean = over_game([&](std::size_t j) { return mean(j); });
    sum.variance = over_game([&](std::size_t j) { return sum.covariance[j]; });
    return sum;
  }

  /// Kalman's update, from evidence about that strength.
  void observe(const Strength& strength, const Evidence<Real>& evidence) const {
    for_each_part([&](std::size_t i) {
      mean(i) += strength.covariance[i] * evidence.slope;
      const Real gain = strength.covariance[i] * evidence.information;
      for (std::size_t j = 0; j <= i; ++j) {
        covariance(i, j) -= gain * strength.covariance[j];
      }
    });
  }

 private:
  /// As two loops, so that the compiler unrolls the first.
  template <class Body>
  void for_each_part(const Body& body) const {
    for (std::size_t i = 0; i < kGeneralParts; ++i) {
      body(i);
    }
    for (std::size_t i = kGeneralParts; i < parts_; ++i) {
      body(i);
    }
  }

  Real* numbers_;
  std::size_t parts_;
};

/// Everyone's belief, and which context each of its later parts stands for.
template <class Real>
class Beliefs {
 public:
  /// Room for a copy of any belief.
  using Scratch = std::array<Real, Belief<Real>::numbers_for(kMostParts)>;

  Beliefs(std::size_t competitors, std::size_t contexts)
      : slots_(std::min(contexts, kMostContexts)),
        stride_(Belief<Real>::numbers_for(kGeneralParts + slots_)),
        numbers_(competitors * stride_),
        contexts_(competitors * slots_),
        uses_(competitors * slots_) {}

  Belief<Real> operator[](std::size_t code) { return {&numbers_[code * stride_], parts(code)}; }

  Real& mean_skill(std::size_t code) { return numbers_[code * stride_]; }

  Belief<Real> copy(std::size_t code, Scratch& scratch) const {
    const std::size_t held = parts(code);
    std::copy_n(&numbers_[code * stride_], Belief<Real>::numbers_for(held), scratch.begin());
    return {scratch.data(), held};
  }

  /// The competitor's part for a context, or kNoPart.
  [[nodiscard]] std::size_t find(std::size_t code, int context) const {
    for (std::size_t slot = 0; slot < slots_; ++slot) {
      if (contexts_[(code * slots_) + slot] == context && uses_[(code * slots_) + slot] > 0) {
        return kGeneralParts + slot;
      }
    }
    return kNoPart;
  }

  /// The same for a game that is played. A new context takes the place of the least played.
  std::size_t claim(std::size_t code, int context, Real prior_variance) {
    if (context < 0 || slots_ == 0) {
      return kNoPart;
    }
    const auto uses = std::span(uses_).subspan(code * slots_, slots_);
    if (const std::size_t part = find(code, context); part != kNoPart) {
      ++uses[part - kGeneralParts];
      return part;
    }
    const auto slot = static_cast<std::size_t>(std::ranges::min_element(uses) - uses.begin());
    uses[slot] = 1;
    contexts_[(code * slots_) + slot] = context;
    (*this)[code].reset(kGeneralParts + slot, prior_variance);
    return kGeneralParts + slot;
  }

  void keep(Archive& archive) {
    archive.by_competitor("belief", numbers_);
    if (slots_ > 0) {
      archive.by_competitor("context", contexts_);
      archive.by_competitor("context_games", uses_);
    }
  }

 private:
  [[nodiscard]] std::size_t parts(std::size_t code) const {
    std::size_t held = 0;
    while (held < slots_ && uses_[(code * slots_) + held] > 0) {
      ++held;
    }
    return kGeneralParts + held;
  }

  std::size_t slots_, stride_;
  std::vector<Real> numbers_;
  std::vector<double> contexts_, uses_;  ///< By competitor and slot. Slots fill from the first.
};

}  // namespace formbook::FORMBOOK_ISA::online
