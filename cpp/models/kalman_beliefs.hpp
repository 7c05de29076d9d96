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

constexpr std::size_t numbers_for(std::size_t parts) { return parts * (parts + 3) / 2; }

/// A view of one competitor's numbers. Row i has part i's mean, then its covariances with parts 0
/// to i, so a belief with fewer parts is a prefix of one with more. The first number is held apart.
/// The compiler makes much better code of a belief whose `kMost` parts leave no room for contexts.
template <class Real, std::size_t kMost = kMostParts>
class Belief {
 public:
  /// The strength in one game, and the covariance of each part with it.
  struct Strength {
    Real mean, variance;
    std::array<Real, kMost> covariance;
  };

  Belief(Real& skill, Real* others, std::size_t parts)
      : skill_(&skill), others_(others), parts_(parts) {}

  [[nodiscard]] Real& number(std::size_t i) const { return i == 0 ? *skill_ : others_[i - 1]; }

  [[nodiscard]] Real& mean(std::size_t i) const {
    return i == kSkill ? *skill_ : others_[numbers_for(i) - 1];
  }
  [[nodiscard]] Real& covariance(std::size_t i, std::size_t j) const {
    return others_[numbers_for(std::max(i, j)) + std::min(i, j)];
  }

  /// Forgets all about a part.
  void reset(std::size_t part, Real prior_variance) const {
    mean(part) = Real{};
    for (std::size_t other = 0; other < parts(); ++other) {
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
    for (std::size_t i = kGeneralParts; i < parts(); ++i) {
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
  [[nodiscard]] std::size_t parts() const { return std::min(parts_, kMost); }

  /// As two loops, so that the compiler unrolls the first.
  template <class Body>
  void for_each_part(const Body& body) const {
    for (std::size_t i = 0; i < kGeneralParts; ++i) {
      body(i);
    }
    for (std::size_t i = kGeneralParts; i < parts(); ++i) {
      body(i);
    }
  }

  Real* skill_;
  Real* others_;
  std::size_t parts_;
};

/// Everyone's belief, and which context each of its later parts stands for.
template <class Real>
class Beliefs {
 public:
  /// Other competitors' games reach these, so they lie close together.
  struct Skill {
    Real mean{};
    Real pliancy{};  ///< How far it moved for a unit of evidence, in its own last game.
  };

  /// The general parts, and then one for a game's context.
  struct Copy {
    static constexpr std::size_t kParts = kGeneralParts + 1;
    Real skill;
    std::array<Real, numbers_for(kParts) - 1> others;

    Belief<Real, kParts> belief() { return {skill, others.data(), kParts}; }
  };

  Beliefs(std::size_t competitors, std::size_t contexts)
      : slots_(std::min(contexts, kMostContexts)),
        stride_(numbers_for(kGeneralParts + slots_) - 1),
        skills_(competitors + 1),
        numbers_(competitors * stride_),
        held_(competitors * slots_) {}

  [[nodiscard]] bool has_contexts() const { return slots_ > 0; }

  template <std::size_t kMost>
  Belief<Real, kMost> of(std::size_t code) {
    return {skills_[code].mean, &numbers_[code * stride_],
            kMost == kGeneralParts ? kMost : parts(code)};
  }

  /// The code past the last is a spare, whose pliancy is 0.
  Skill& skill(std::size_t code) { return skills_[code]; }

  /// A context that the competitor does not hold has this variance.
  [[nodiscard]] Copy copy(std::size_t code, int context, Real prior_variance) const {
    constexpr std::size_t kGeneral = numbers_for(kGeneralParts) - 1;
    const Real* numbers = &numbers_[code * stride_];
    Copy copy;  // NOLINT(*-member-init): clearing it first would cost as much as filling it
    copy.skill = skills_[code].mean;
    for (std::size_t i = 0; i < copy.others.size(); ++i) {
      copy.others[i] = i < kGeneral ? numbers[i] : Real{};
    }
    copy.others.back() = context >= 0 ? prior_variance : Real{};
    if (const std::size_t part = find(code, context); part != kNoPart) {
      const Real* row = numbers + numbers_for(part) - 1;
      for (std::size_t i = 0; i <= kGeneralParts; ++i) {
        copy.others[kGeneral + i] = row[i];
      }
      copy.others.back() = row[part + 1];
    }
    return copy;
  }

  void prefetch_skill(std::size_t code) const { skills_.prefetch(code); }
  void prefetch(std::size_t code) const {
    prefetch_skill(code);
    numbers_.prefetch(code * stride_, stride_);
    held_.prefetch(code * slots_, slots_);
  }

  /// The competitor's part for a game that is played, or kNoPart. A new context takes the place of
  /// the least played.
  std::size_t claim(std::size_t code, int context, Real prior_variance) {
    if (context < 0) {
      return kNoPart;
    }
    const std::span held(&held_[code * slots_], slots_);
    if (const std::size_t part = find(code, context); part != kNoPart) {
      ++held[part - kGeneralParts].games;
      return part;
    }
    const auto least = std::ranges::min_element(held, {}, &Held::games);
    *least = {.context = static_cast<double>(context), .games = 1};
    const std::size_t part = kGeneralParts + static_cast<std::size_t>(least - held.begin());
    of<kMostParts>(code).reset(part, prior_variance);
    return part;
  }

  void keep(Archive& archive) {
    const std::size_t competitors = skills_.size() - 1;
    archive.by_competitor("belief", competitors, stride_ + 1,
                          [&](std::size_t code, std::size_t i) -> auto& {
                            return of<kGeneralParts>(code).number(i);
                          });
    archive.by_competitor("pliancy", competitors, 1, [&](std::size_t code, std::size_t) -> auto& {
      return skills_[code].pliancy;
    });
    if (has_contexts()) {
      archive.by_competitor("context", held_, &Held::context);
      archive.by_competitor("context_games", held_, &Held::games);
    }
  }

 private:
  struct Held {
    double context = 0, games = 0;
  };

  [[nodiscard]] std::size_t find(std::size_t code, int context) const {
    std::size_t part = kNoPart;
    for (std::size_t slot = 0; slot < slots_; ++slot) {
      const Held& held = held_[(code * slots_) + slot];
      // As arithmetic, it has no branch to mispredict.
      part = std::max(part, static_cast<std::size_t>(held.context == context) *
                                static_cast<std::size_t>(held.games > 0) * (kGeneralParts + slot));
    }
    return part;
  }

  [[nodiscard]] std::size_t parts(std::size_t code) const {
    std::size_t count = kGeneralParts;
    for (std::size_t slot = 0; slot < slots_; ++slot) {
      count += static_cast<std::size_t>(held_[(code * slots_) + slot].games > 0);
    }
    return count;
  }

  std::size_t slots_, stride_;
  Roster<Skill> skills_;
  Roster<Real> numbers_;
  Roster<Held> held_;  ///< By competitor and slot. Slots fill from the first.
};

}  // namespace formbook::FORMBOOK_ISA::online
