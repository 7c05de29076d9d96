// The other half of least squares on both sides' scores: the weighted fit of
//
//     score_a + score_b = share_a + share_b,
//
// with a ridge that draws the shares to a common level. That level is eliminated beforehand.
#pragma once

#include "models/batch.hpp"
#include "solve/conjugate_gradients.hpp"

namespace formbook::FORMBOOK_ISA {

class TotalsFit {
 public:
  /// The games' margins stand for their totals, which are NaN where unknown.
  TotalsFit(const Schedule& schedule, const Settings<double>& settings, const Team& team)
      : graph_(&schedule.graph),
        team_(team),
        ridge_(settings["ridge"]),
        by_pair_(graph_->pairs(), kUnset),
        by_node_(nodes(), team),
        surplus_(nodes(), team) {
    const Games& games = schedule.games;
    const Recency<double> recency(schedule, settings, team);
    const auto weight_of = [&](std::size_t g) { return is_nan(games.margin[g]) ? 0 : recency(g); };
    sum_by_pair(games, *graph_, team, weight_of, by_pair_);
    const auto sums = team.sum<Totals<double, 2>>(games.size(), [&](std::size_t g, auto& seen) {
      seen.sum[0] += weight_of(g);
      seen.sum[1] += weight_of(g) > 0 ? weight_of(g) * games.margin[g] : 0;
    });
    whole_ = sums.sum[0];
    usual_ = sums.sum[1] / whole_;
    for (std::size_t g = 0; g < games.size(); ++g) {
      if (const double weight = weight_of(g); weight > 0) {
        for (const Node node :
             {graph_->node_of[games.side_a(g)], graph_->node_of[games.side_b(g)]}) {
          by_node_[node] += weight;
          surplus_[node] += weight * (games.margin[g] - usual_);
        }
      }
    }
  }

  /// By competitor; or nothing, if the solve does not converge. Call it once.
  std::vector<double> shares() {
    Column<double> x(nodes(), team_);
    ConjugateGradients<double, TotalsFit> solver(*this, team_);
    const auto start = solver.begin(surplus_);
    const int most = static_cast<int>(std::min<std::size_t>(100 + (10 * nodes()), 1'000'000));
    const auto solved = solver.solve(surplus_, x, start.energy > 0,
                                     {.reduction = 1e-11,
                                      .error = 0,
                                      .noise = 1e-14 * abs(usual_),
                                      .floor_by_net = 0,
                                      .iterations = most});
    if (solved.iterations == most) {
      return {};
    }
    const double level = (usual_ - (dot(team_, by_node_, x) / whole_)) / 2;
    return tabulate(graph_->node_of.size(),
                    [&](std::size_t code) { return level + entry_of(*graph_, x, code); });
  }

  // The matrix, as `ConjugateGradients` takes it.
  [[nodiscard]] std::size_t nodes() const { return graph_->nodes; }
  [[nodiscard]] std::size_t unknowns() const { return nodes(); }

  double multiply(const Column<double>& x, Column<double>& product) const {
    team_.for_items(x.packs(), [&, level = dot(team_, by_node_, x) / whole_](std::size_t k) {
      product.pack(k) = (by_node_.pack(k) + ridge_) * x.pack(k) - by_node_.pack(k) * level;
    });
    add_neighbours(*graph_, team_, items_of(by_pair_), items_of(x), items_of(product));
    return dot(team_, x, product);
  }

  void precondition(const Column<double>& residual, Column<double>& z) const {
    team_.for_items(z.packs(), [&](std::size_t k) {
      z.pack(k) = ratio(residual.pack(k), by_node_.pack(k) + ridge_);
    });
  }

 private:
  const Graph* graph_;
  Team team_;
  double ridge_;
  double whole_ = 0;                  ///< The weight of all the games.
  double usual_ = 0;                  ///< Their mean total.
  Column<double> by_pair_, by_node_;  ///< Weights.
  Column<double> surplus_;            ///< By node: the weighted totals, less the usual.
};

}  // namespace formbook::FORMBOOK_ISA
