// What each side of some games had done before them. These are the features that need no model.
//
// Each output has a value for side a of every test game, and then one for side b of every one.
#pragma once

#include "core/fit.hpp"
#include "core/ledger.hpp"

namespace formbook {

struct Standings {
  std::span<double> games;
  std::span<double> won;
  std::span<double> form;         ///< A running mean of scores.
  std::span<double> margin_form;  ///< Empty if the history has no margins.
  std::span<std::int64_t> entry;  ///< Its latest game times 2, plus 1 if it was b. -1 for none.
};

void standings_before(const Fold& fold, const Standings& out, const Team& team);

/// The rating percentage index, and the strength of schedule that is part of it.
///
///     RPI = 0.25 own winning share + 0.5 the opponents' + 0.25 their opponents'
///
/// An opponent's share leaves out its games against the competitor itself. Only the games from
/// `since` count, which like `known` is by test game and never falls. `pairs` has an entry for each
/// game of the history, under a key for the two who played it.
void rpi_before(const Fold& fold, std::span<const std::int32_t> since, const Ledger& pairs,
                std::span<double> schedule, std::span<double> rpi, const Team& team);

}  // namespace formbook
