#include "core/careers.hpp"

#include <algorithm>
#include <numeric>

namespace formbook {

Careers::Careers(Games training, const Team& team)
    : games(std::move(training)),
      latest(games.competitors, kNone),
      a_(games.size()),
      b_(games.size()),
      result_(games.result.begin(), games.result.end()),
      weight_(games.size(), 1.0),
      home_(games.home.begin(), games.home.end()) {
  std::ranges::copy(games.weight, weight_.begin());
  find_moments();
  add_links();
  Games fixtures;
  fixtures.competitors = moments.size();
  fixtures.a = a_;
  fixtures.b = b_;
  fixtures.result = result_;
  fixtures.weight = weight_;
  fixtures.home = home_;
  schedule_ = std::make_unique<Schedule>(fixtures, team);

  chains.spans_groups = false;
  chains.parent.resize(moments.size());
  std::iota(chains.parent.begin(), chains.parent.end(), Node{0});
  for (std::size_t link = games.size(); link < a_.size(); ++link) {
    chains.parent[node(a_[link])] = node(b_[link]);
    chains.leaves_first.push_back(node(a_[link]));
  }
}

void Careers::find_moments() {
  std::vector<std::uint32_t> order(games.size());
  std::iota(order.begin(), order.end(), std::uint32_t{0});
  if (!std::ranges::is_sorted(games.time)) {
    std::ranges::stable_sort(order, {}, [&](std::uint32_t g) { return games.time[g]; });
  }
  double later_games = 0;
  double active_time = 0;
  moments.reserve(2 * games.size());
  for (const std::uint32_t g : order) {
    const double time = games.time.empty() ? g : games.time[g];
    const auto moment_of = [&](std::int32_t competitor) {
      std::int32_t& last = latest[static_cast<std::size_t>(competitor)];
      const double gap = last == kNone ? 0 : time - moments[static_cast<std::size_t>(last)].time;
      if (last == kNone || gap > 0) {
        moments.push_back({.competitor = competitor, .previous = last, .time = time});
        last = static_cast<std::int32_t>(moments.size() - 1);
      }
      active_time += gap;
      later_games += moments[static_cast<std::size_t>(last)].previous == kNone ? 0 : weight_[g];
      return last;
    };
    a_[g] = moment_of(games.a[g]);
    b_[g] = moment_of(games.b[g]);
  }
  pace = active_time > 0 ? later_games / active_time : 0;
}

void Careers::add_links() {
  for (std::size_t moment = 0; moment < moments.size(); ++moment) {
    if (moments[moment].previous != kNone) {
      a_.push_back(moments[moment].previous);
      b_.push_back(static_cast<std::int32_t>(moment));
    }
  }
  result_.resize(a_.size());
  weight_.resize(a_.size());
  home_.resize(home_.empty() ? 0 : a_.size());
}

}  // namespace formbook
