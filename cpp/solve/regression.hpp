// One weighted regression on the schedule graph, for any loss with a canonical link.
//
// With d = r_i - r_j + gamma home for the pair (i, j), it is the objective
//
//     sum over pairs of  weight A(d) - lead d + spring (r_i - r_j)^2 / 2
//     + ridge |r - prior|^2 / 2 + coefficient_ridge gamma^2 / 2.
//
// The term in `lead` is linear, so it is kept as one number for each unknown.
#pragma once

#include "solve/hessian.hpp"

namespace formbook::FORMBOOK_ISA {

/// A'(d) and A''(d).
template <class Real>
struct Derivatives {
  Real mean, variance;
};

// A loss sees d = own + home - other through `lift` of each term, so that whatever is slow to
// compute is computed once for a node and not once for a pair.

/// A(d) = d^2 / 2.
struct SquaredLoss {
  static constexpr bool kQuadratic = true;
  template <class V>
  static V lift(V term) {
    return term;
  }
  template <class Real>
  static Derivatives<Real> at(Real own, Real home, Real other) {
    return {.mean = own + home - other, .variance = splat<Real>(1)};
  }
};

/// A(d) = log cosh(d / 2): the log loss of a result that is measured from one half.
struct LogisticLoss {
  static constexpr bool kQuadratic = false;
  template <class V>
  static V lift(V term) {
    return exp(term);
  }
  template <class Real>
  static Derivatives<Real> at(Real own, Real home, Real other) {
    const Real strength = own * home;
    const Real inverse_total = 1 / (strength + other);
    const Real win = strength * inverse_total;
    return {.mean = win - splat<Real>(0.5), .variance = win * (other * inverse_total)};
  }
};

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
  Regression(const Graph& graph, Column<Real>& pair_scratch, const Team& team)
      : hessian(graph, pair_scratch, team),
        descent(hessian.diagonal.size(), team),
        team_(team),
        lifted_(descent.size(), team) {}

  Hessian<Real> hessian;
  Column<Real> descent;  ///< Minus the gradient.

  /// Returns max |x|.
  Real linearise(const Objective<Real>& objective, const Column<Real>& x) {
    const Graph& graph = *hessian.graph;
    const Real largest = start_from_penalty(objective, x);
    if (!Loss::kQuadratic && any(largest > splat<Real>(kExpLimit<Real> / 2))) {
      add_pairs<Path::kGeneral>(objective, x);  // Lifted ratings would overflow.
    } else if (objective.spring != nullptr) {
      add_pairs<Path::kSprings>(objective, x);
    } else {
      add_pairs<Path::kPlain>(objective, x);
    }
    if (graph.has_home) {
      Real& curvature = hessian.diagonal[graph.nodes];
      curvature = objective.home_is_fixed ? Real{} : curvature;
    }
    return largest;
  }

 private:
  enum class Path : std::uint8_t { kPlain, kSprings, kGeneral };

  Real start_from_penalty(const Objective<Real>& objective, const Column<Real>& x) {
    const Pack<Real> ridge = packed(objective.ridge);
    const auto totals = total_packs<Real, 0>(team_, x.packs(), [&](std::size_t k, auto& seen) {
      const Pack<Real> prior = objective.prior != nullptr ? objective.prior->pack(k) : Pack<Real>{};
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

  template <Path kPath>
  void add_pairs(const Objective<Real>& objective, const Column<Real>& x) {
    if (hessian.graph->has_home) {
      add_pairs<kPath, true>(objective, x);
    } else {
      add_pairs<kPath, false>(objective, x);
    }
  }

  template <Path kPath, bool kHome>
  void add_pairs(const Objective<Real>& objective, const Column<Real>& x) {
    const Graph& graph = *hessian.graph;
    const Real gamma = kHome ? x[graph.nodes] : Real{};
    const std::array side{splat<Real>(-1), Real{}, splat<Real>(1)};
    const std::array home_term{Loss::lift(-gamma), Loss::lift(Real{}), Loss::lift(gamma)};
    const Real* const weight = objective.weight->data();
    Real* const coupling = hessian.coupling->data();
    Real* const border = kHome ? hessian.borders[0].data() : nullptr;

    const auto home_sums = graph.template sum_rows<Totals<Real, 2>>(team_, [&](const Row& row) {
      const Real own = lifted_[row.node];
      Real own_slope{};
      Real own_curvature{};
      Real own_border{};
      Totals<Real, 2> for_home;
      for (const Pair pair : row.pairs) {
        const Node other = graph.opponent[pair];
        const auto venue = static_cast<std::size_t>(kHome ? graph.home[pair] + 1 : 1);
        const auto [mean, variance] =
            kPath == Path::kGeneral
                ? Loss::at(Loss::lift(x[row.node] - x[other] + side[venue] * gamma), home_term[1],
                           home_term[1])
                : Loss::at(own, home_term[venue], lifted_[other]);
        Real slope = weight[pair] * mean;
        Real curvature = weight[pair] * variance;
        if constexpr (kHome) {
          const Real cross = curvature * side[venue];
          for_home.sum[0] += slope * side[venue];
          for_home.sum[1] += cross * side[venue];
          own_border += cross;
          border[other] -= cross;
        }
        if (kPath != Path::kPlain && objective.spring != nullptr) {
          slope += (*objective.spring)[pair] * (x[row.node] - x[other]);
          curvature += (*objective.spring)[pair];
        }
        own_slope += slope;
        own_curvature += curvature;
        descent[other] += slope;
        hessian.diagonal[other] += curvature;
        coupling[pair] = -curvature;
      }
      descent[row.node] -= own_slope;
      hessian.diagonal[row.node] += own_curvature;
      if constexpr (kHome) {
        border[row.node] += own_border;
      }
      return for_home;
    });
    if constexpr (kHome) {
      descent[graph.nodes] -= home_sums.sum[0];
      hessian.diagonal[graph.nodes] += home_sums.sum[1];
    }
  }

  Team team_;
  Column<Real> lifted_;
};

}  // namespace formbook::FORMBOOK_ISA
