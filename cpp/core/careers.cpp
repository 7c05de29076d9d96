#include "core/careers.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "core/clock.hpp"
#include "core/encode.hpp"

namespace formbook {
namespace {

constexpr std::size_t kCompetitorsInBlock = 1024;
constexpr std::size_t kGamesInEra = 1U << 12U;

/// The games in time order, by counting sort.
Buffer<std::uint32_t> time_order(const Clock& clock) {
  Buffer<std::uint32_t> order(clock.tick_of.size());
  if (std::ranges::is_sorted(clock.tick_of)) {
    std::iota(order.begin(), order.end(), std::uint32_t{0});
    return order;
  }
  std::vector<std::uint32_t> next(clock.ticks.size());
  for (const std::uint32_t tick : clock.tick_of) {
    ++next[tick];
  }
  std::exclusive_scan(next.begin(), next.end(), next.begin(), std::uint32_t{0});
  for (std::uint32_t g = 0; g < order.size(); ++g) {
    order[next[clock.tick_of[g]]++] = g;
  }
  return order;
}

}  // namespace

Careers::Careers(const Games& games, const Team& team)
    : careers(games.competitors), meetings(games.size()), weight(games.size()), lead(games.size()) {
  const Clock clock(games.time, games.size());
  times.assign(1, clock.ticks.front());
  times.insert(times.end(), clock.ticks.begin(), clock.ticks.end());
  ticks = {.previous = Buffer<std::uint32_t>(times.size()),
           .starts = {0, static_cast<std::uint32_t>(times.size())}};
  ticks.previous[0] = 0;
  std::iota(ticks.previous.begin() + 1, ticks.previous.end(), std::uint32_t{0});

  const Buffer<std::uint32_t> order = time_order(clock);
  make_room(games, order, clock.tick_of);
  find_moments(games, order, clock.tick_of);
  weigh(games, order, team);
  if (games.size() > 4 * moments.size()) {
    merge_repeats();
  }
}

std::vector<Careers::Visit> Careers::visits() const {
  std::vector<std::uint32_t> competitor_of(moments.size());
  for (std::uint32_t code = 0; code < careers.size(); ++code) {
    competitor_of[careers[code].latest] = code;
  }
  for (std::size_t moment = moments.size(); moment-- > 0;) {
    competitor_of[moments.previous[moment]] = competitor_of[moment];
  }
  std::vector<Visit> found(moments.size());
  std::vector<bool> is_seen(moments.size());
  std::size_t count = 0;
  for (const Meeting& meeting : meetings) {
    for (const Moment moment : {meeting.a, meeting.b}) {
      found[count] = {.moment = moment, .competitor = competitor_of[moment]};
      count += is_seen[moment] ? 0 : 1;
      is_seen[moment] = true;
    }
  }
  found.resize(count);
  return found;
}

void Careers::make_room(const Games& games, std::span<const std::uint32_t> order,
                        std::span<const std::uint32_t> tick_of_game) {
  struct Seen {
    std::uint32_t tick = 0, moments = 0;
  };
  std::vector<Seen> seen(games.competitors);
  for (const std::uint32_t g : order) {
    const std::uint32_t tick = tick_of_game[g] + 1;
    for (const std::size_t code : {games.side_a(g), games.side_b(g)}) {
      seen[code] = {.tick = tick, .moments = seen[code].moments + (seen[code].tick != tick)};
    }
  }
  std::vector<std::uint32_t>& starts = moments.starts;
  starts.assign(std::bit_floor(slice_count(games.competitors, kCompetitorsInBlock, 32)) + 1, 1);
  for (std::size_t code = 0; code < games.competitors; ++code) {
    starts[block_of(code)] += seen[code].moments;
  }
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), std::uint32_t{0});
  moments.previous = Buffer<Moment>(moments.size() + 1);
  tick_of = Buffer<std::uint32_t>(moments.size() + 1);
}

void Careers::find_moments(const Games& games, std::span<const std::uint32_t> order,
                           std::span<const std::uint32_t> tick_of_game) {
  std::vector<Moment> next(moments.blocks());
  std::ranges::transform(std::span(moments.starts).first(next.size()), next.begin(),
                         [](Moment ground) { return ground + 1; });
  for (std::size_t code = 0; code < careers.size(); ++code) {
    careers[code].latest = moments.starts[block_of(code)];
  }
  // A new moment is unpredictable, so one is always written, and kept only if it is new.
  const auto moment_of = [career_of = careers.data(), next_in = next.data(),
                          previous = moments.previous.data(), ticks_of = tick_of.data(),
                          last_block = next.size() - 1](std::size_t code, std::uint32_t tick) {
    Career& career = career_of[code];
    const Moment spare = next_in[code & last_block];
    const auto is_new = static_cast<Moment>(career.last_tick != tick);
    previous[spare] = career.latest;
    ticks_of[spare] = tick;
    next_in[code & last_block] = spare + is_new;
    career.first_tick = career.last_tick == 0 ? tick : career.first_tick;
    career.last_tick = tick;
    return career.latest = std::max(career.latest, spare * is_new);
  };
  std::uint32_t latest_tick = 0;
  for (std::size_t at = 0, era_end = 0; at < order.size(); ++at) {
    const std::uint32_t g = order[at];
    const std::uint32_t tick = tick_of_game[g] + 1;
    if (at >= era_end && tick != latest_tick) {
      eras.push_back({.first_meeting = at, .first_moment = next});
      era_end = at + kGamesInEra;
    }
    latest_tick = tick;
    meetings[at] = {.a = moment_of(games.side_a(g), tick),
                    .b = moment_of(games.side_b(g), tick),
                    .home = games.home_of(g)};
  }
  eras.push_back({.first_meeting = order.size(), .first_moment = next});
  for (const Moment ground : moments.starts) {
    moments.previous[ground] = ground;
    tick_of[ground] = 0;
  }
}

void Careers::weigh(const Games& games, std::span<const std::uint32_t> order, const Team& team) {
  struct Sums {
    double drawn = 0, later = 0;

    Sums& operator+=(const Sums& other) {
      drawn += other.drawn;
      later += other.later;
      return *this;
    }
  };
  const auto sums = team.sum<Sums>(order.size(), [&](std::size_t at, Sums& sum) {
    const std::uint32_t g = order[at];
    const auto is_later = [&](Moment moment, std::size_t code) {
      return static_cast<int>(moments.previous[moment] != moments.starts[block_of(code)]);
    };
    weight[at] = games.weight_of(g);
    lead[at] = weight[at] * (games.result[g] - 0.5);
    sum.drawn += weight[at] * static_cast<int>(games.result[g] == 0.5);
    sum.later += weight[at] * (is_later(meetings[at].a, games.side_a(g)) +
                               is_later(meetings[at].b, games.side_b(g)));
  });
  double active_time = 0;
  for (const Career& career : careers) {
    active_time += times[career.last_tick] - times[career.first_tick];
  }
  drawn = sums.drawn;
  pace = active_time > 0 ? sums.later / active_time : 0;
}

/// Numbering by first appearance keeps the time order, and an era's first meeting is always new.
void Careers::merge_repeats() {
  Buffer<std::uint32_t> merged_into(meetings.size());
  const std::vector<std::uint32_t> first =
      factorise(std::as_bytes(std::span(meetings)), sizeof(Meeting), merged_into);
  const auto merged = [&](const Buffer<double>& by_game) {
    Buffer<double> sums(first.size());
    std::ranges::fill(sums, 0.0);
    for (std::size_t at = 0; at < by_game.size(); ++at) {
      sums[merged_into[at]] += by_game[at];
    }
    return sums;
  };
  weight = merged(weight);
  lead = merged(lead);
  for (Era& era : eras) {
    const bool is_end = era.first_meeting == meetings.size();
    era.first_meeting = is_end ? first.size() : merged_into[era.first_meeting];
  }
  Buffer<Meeting> distinct(first.size());
  std::ranges::transform(first, distinct.begin(), [&](std::uint32_t at) { return meetings[at]; });
  meetings = std::move(distinct);
}

}  // namespace formbook
