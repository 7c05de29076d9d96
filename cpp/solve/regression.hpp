// One weighted regression on the schedule graph, for any loss with a canonical link.
//
// With d = r_i - r_j + gamma home + beta . covariates for the pair (i, j), it is the objective
//
//     sum over pairs of  weight A(d) - lead d + spring (r_i - r_j)^2 / 2
//     + ridge |r - prior|^2 / 2 + coefficient_ridge (gamma^2 + |beta|^2) / 2.
//
// The term in `lead` is linear, so it is kept as one number for each unknown.
#pragma once

#include "core/schedule.hpp"
#include "solve/hessian.hpp"
#include "solve/losses.hpp"

namespace formbook::FORMBOOK_ISA {

template <class Real>
struct Objective {
  const Column<Real>* weight = nullptr;    ///< By pair.
  const Column<Real>* observed = nullptr;  ///< By unknown: the sum of lead * dd/dunknown.
  const Column<Real>* spring = nullptr;    ///< By pair; optional.
  const Column<Real>* prior = nullptr;     ///< By unknown; optional.
  Real ridge{};
  Real coefficient_ridge{};
  Mask<Real> home_is_fixed{};
};

/// The objective's gradient and Hessian at a point.
template <class Real, class Loss>
class Regression {
 public:
  Regression(const Schedule& schedule, const Team& team)
      : hessian(schedule.graph, team),
        descent(hessian.diagonal.size(), team),
        team_(team),
        lifted_(descent.size(), team),
        slope_(schedule.graph.covariates.empty() ? 0 : schedule.graph.pairs(), team),
        curvature_(slope_.size(), team) {}

  Hessian<Real> hessian;
  Column<Real> descent;  ///< Minus the gradient.

  /// Returns max |x|.
  Real linearise(const Objective<Real>& objective, const Column<Real>& x) {
    const Graph& graph = *hessian.graph;
    const Real largest = start_from_penalty(objective, x);
    if (!graph.covariates.empty()) {
      add_covariates(objective, x);
    } else {
      add_plain_pairs(objective, x, largest);
    }
    if (graph.has_home) {
      Real& curvature = hessian.diagonal[graph.nodes];
      curvature = objective.home_is_fixed ? Real{} : curvature;
    }
    return largest;
  }

  /// Brief couplings pay where memory is the limit. They would cost least squares in lanes a
  /// further step, and `flattest` needs them whole.
  [[nodiscard]] bool suits_brief(const Objective<Real>& objective) const {
    constexpr std::size_t kNodesInCache = 30'000;
    const bool pays = Scalar<Real> ? hessian.nodes() > kNodesInCache : !Loss::kQuadratic;
    return pays && hessian.graph->covariates.empty() &&
           (Loss::kQuadratic || all(objective.ridge > 0));
  }

  /// The largest ratio of a pair's weight to its curvature.
  [[nodiscard]] Real flattest(const Objective<Real>& objective) const {
    const Column<Real>& coupling = hessian.coupling;
    const auto totals =
        total_packs<Real, 0>(team_, coupling.packs(), [&](std::size_t k, auto& seen) {
          seen.peak = max(seen.peak, ratio(objective.weight->pack(k), -coupling.pack(k)));
        });
    return totals.peak;
  }

 private:
  Real start_from_penalty(const Objective<Real>& objective, const Column<Real>& x) {
    const auto totals = total_packs<Real, 0>(
        team_, x.packs(), [&, ridge = packed(objective.ridge)](std::size_t k, auto& seen) {
          const Pack<Real> prior =
              objective.prior != nullptr ? objective.prior->pack(k) : Pack<Real>{};
          descent.pack(k) = objective.observed->pack(k) - ridge * (x.pack(k) - prior);
          hessian.diagonal.pack(k) = ridge;
          lifted_.pack(k) = Loss::lift(x.pack(k));
          seen.peak = max(seen.peak, abs(x.pack(k)));
        });
    for (std::size_t i = hessian.graph->nodes; i < x.size(); ++i) {
      descent[i] = (*objective.observed)[i] - objective.coefficient_ridge * x[i];
      hessian.diagonal[i] = objective.coefficient_ridge;
    }
    for (Column<Real>& border : hessian.borders) {
      border.clear(team_);
    }
    return totals.peak;
  }

  /// The loss's derivatives at a difference, without the shortcut of lifted ratings.
  static Derivatives<Real> at(Real difference) {
    return Loss::at(Loss::lift(difference), Loss::lift(Real{}), Loss::lift(Real{}));
  }

  void add_plain_pairs(const Objective<Real>& objective, const Column<Real>& x, Real largest) {
    const Graph& graph = *hessian.graph;
    if (!Loss::kQuadratic && any(largest > splat<Real>(kExpLimit<Real> / 2))) {
      // Lifted ratings would overflow.
      add_pairs<true, true>(objective, x, [&](Node node, Pair pair, Node, std::size_t) {
        return at(difference(graph, x, node, pair));
      });
      return;
    }
    const Real gamma = graph.has_home ? x[graph.nodes] : Real{};
    const std::array home_term{Loss::lift(-gamma), Loss::lift(Real{}), Loss::lift(gamma)};
    const auto from_lifted = [&home_term, lifted = lifted_.data()](Node node, Pair, Node other,
                                                                   std::size_t venue) {
      return Loss::at(lifted[node], home_term[venue], lifted[other]);
    };
    if (objective.spring != nullptr) {
      add_pairs<true, true>(objective, x, from_lifted);
    } else if (graph.has_home) {
      add_pairs<true, false>(objective, x, from_lifted);
    } else {
      add_pairs<false, false>(objective, x, from_lifted);
    }
  }

  /// The flags leave out, at compile time, terms that are known to be absent.
  template <bool kHome, bool kSprings, class DerivativesOf>
  void add_pairs(const Objective<Real>& objective, const Column<Real>& x,
                 const DerivativesOf& derivatives_of) {
    if (hessian.is_brief()) {
      add_pairs_to<kHome, kSprings>(hessian.brief_coupling.data(), objective, x, derivatives_of);
    } else {
      add_pairs_to<kHome, kSprings>(hessian.coupling.data(), objective, x, derivatives_of);
    }
  }

  template <bool kHome, bool kSprings, class Coupling, class DerivativesOf>
  void add_pairs_to(Coupling* coupling, const Objective<Real>& objective, const Column<Real>& x,
                    const DerivativesOf& derivatives_of) {
    constexpr bool kBrief = !std::is_same_v<Coupling, Real>;
    // Brief lanes are so rough that the diagonal must be the sum of what the couplings will hold.
    constexpr auto kAsStored = [](Real value) {
      if constexpr (kBrief && !Scalar<Real>) {
        return rounded(value);
      }
      return value;
    };
    const Graph& graph = *hessian.graph;
    const std::array sides{splat<Real>(-1), Real{}, splat<Real>(1)};
    const Real* const side = sides.data();
    const Node* const opponent = graph.opponent.data();
    const std::int8_t* const home = graph.home.data();
    const Real* const rating = x.data();
    const Real* const weight = objective.weight->data();
    const Real* const spring = objective.spring != nullptr ? objective.spring->data() : nullptr;
    const Real* const lifted = lifted_.data();
    Real* const downhill = descent.data();
    Real* const diagonal = hessian.diagonal.data();
    // Without a home term, what is added to its border is zero, and may go anywhere.
    Real* const border = graph.has_home ? hessian.borders[0].data() : diagonal;

    const auto home_sums = graph.template sum_rows<Totals<Real, 2>>(team_, [=](const Row& row) {
      Real own_slope{};
      Real own_curvature{};
      Real own_border{};
      Totals<Real, 2> for_home;
      for (const Pair pair : row.pairs) {
        if constexpr (kBrief && Scalar<Real>) {  // The graph is large.
          const Node later = opponent[pair + kLookAhead];
          __builtin_prefetch(&lifted[later]);
          __builtin_prefetch(&downhill[later]);
          __builtin_prefetch(&diagonal[later]);
        }
        const Node other = opponent[pair];
        const auto venue = static_cast<std::size_t>(kHome ? home[pair] + 1 : 1);
        const auto [mean, variance] = derivatives_of(row.node, pair, other, venue);
        Real slope = weight[pair] * mean;
        Real curvature = kAsStored(weight[pair] * variance);
        if constexpr (kHome) {
          const Real cross = curvature * side[venue];
          for_home.sum[0] += slope * side[venue];
          for_home.sum[1] += cross * side[venue];
          own_border += cross;
          border[other] -= cross;
        }
        if (kSprings && spring != nullptr) {
          slope += spring[pair] * (rating[row.node] - rating[other]);
          curvature = kAsStored(curvature + spring[pair]);
        }
        own_slope += slope;
        own_curvature += curvature;
        downhill[other] += slope;
        diagonal[other] += curvature;
        if constexpr (kBrief) {
          coupling[pair] = shorten(-curvature);
        } else {
          coupling[pair] = -curvature;
        }
      }
      downhill[row.node] -= own_slope;
      diagonal[row.node] += own_curvature;
      if constexpr (kHome) {
        border[row.node] += own_border;
      }
      return for_home;
    });
    if (graph.has_home) {
      descent[graph.nodes] -= home_sums.sum[0];
      hessian.diagonal[graph.nodes] += home_sums.sum[1];
    }
  }

  /// Adds the pairs, and then fills in each covariate's row of the gradient and the Hessian.
  void add_covariates(const Objective<Real>& objective, const Column<Real>& x) {
    const Graph& graph = *hessian.graph;
    add_pairs<true, true>(objective, x, [&](Node node, Pair pair, Node, std::size_t) {
      const Derivatives<Real> found = at(difference(graph, x, node, pair));
      slope_[pair] = (*objective.weight)[pair] * found.mean;
      curvature_[pair] = (*objective.weight)[pair] * found.variance;
      return found;
    });
    for (std::size_t c = 0; c < graph.covariates.size(); ++c) {
      const std::size_t unknown = graph.unknown_of_covariate(c);
      const Buffer<double>& value = graph.covariates[c].values;
      const auto cross = [&](Pair pair) { return curvature_[pair] * splat<Real>(value[pair]); };
      Column<Real>& border = hessian.borders[unknown - graph.nodes];
      add_to_unknowns(graph, team_, cross, border);
      // Its last entries are with itself and later covariates, which hold them in their own.
      hessian.diagonal[unknown] += border[unknown];
      std::fill(border.data() + unknown, border.data() + border.size(), Real{});
      descent[unknown] -=
          along_covariate<Real>(graph, c, team_, [&](Pair pair) { return slope_[pair]; });
    }
  }

  Team team_;
  Column<Real> lifted_;
  Column<Real> slope_;      ///< By pair, where there are covariates.
  Column<Real> curvature_;  ///< The same, without the springs.
};

}  // namespace formbook::FORMBOOK_ISA
