// Random draws from the covariance of a regression's unknowns, with a draw in each lane.
//
// Unknowns are scaled to a curvature of 1, so single precision suits any weights. A draw that it
// cannot finish is redone in double.
#include <numeric>

#include "core/random_lanes.hpp"
#include "core/sparse_rows.hpp"
#include "solve/conjugate_gradients.hpp"

namespace formbook::FORMBOOK_ISA {
namespace {

constexpr std::size_t kAhead = 48;  // How many entries early an unknown is fetched.

std::vector<double> column_squares(const SparseRows& rows, std::size_t unknowns) {
  std::vector<double> sums(unknowns);
  for (std::size_t at = 0; at < rows.values.size(); ++at) {
    sums[static_cast<std::size_t>(rows.columns[at])] += rows.values[at] * rows.values[at];
  }
  return sums;
}

/// Some rows, with each column multiplied by its scale.
template <class Number>
class ScaledRows {
 public:
  ScaledRows(const SparseRows& rows, std::span<const double> scale, const Team& team)
      : starts_(rows.starts), entries_(rows.values.size() + kAhead) {
    std::fill_n(entries_.end() - kAhead, kAhead, Entry{});
    team.for_items(rows.values.size(), [&](std::size_t at) {
      constexpr double kNegligible = 1e-12;  // Keeps out subnormal numbers.
      const auto column = static_cast<std::uint32_t>(rows.columns[at]);
      const double value = rows.values[at] * scale[column];
      entries_[at] = {column, static_cast<Number>(abs(value) < kNegligible ? 0 : value)};
    });
  }

  /// Adds each row to the sums, times factor_of(row).
  template <class Real, class FactorOf>
  void add_to(Column<Real>& sums, FactorOf factor_of) const {
    Real* const out = sums.data();
    const Entry* const entries = entries_.data();
    const Entry* first = entries;
    for (const std::int64_t end : starts_.subspan(1)) {
      const std::span row(first, entries + end);
      const Real factor = factor_of(row);
      for (const Entry& entry : row) {
        __builtin_prefetch(out + (&entry)[kAhead].column);
        out[entry.column] += entry.value * factor;
      }
      first = entries + end;
    }
  }

 private:
  struct Entry {
    std::uint32_t column;
    Number value;
  };
  std::span<const std::int64_t> starts_;
  Buffer<Entry> entries_;
};

/// The scaled H, in the form that `ConjugateGradients` takes.
template <class Real>
class Gram {
 public:
  Gram(const RandomSolves& asked, std::span<const double> scale, const Team& team)
      : rows_(asked.hessian_rows, scale, team), stiffening_(scale.size()), team_(team.solo()) {
    for (std::size_t i = 0; i < scale.size(); ++i) {
      stiffening_[i] = static_cast<Element<Real>>(asked.stiffening[i] * scale[i] * scale[i]);
    }
  }

  [[nodiscard]] std::size_t nodes() const { return stiffening_.size(); }
  [[nodiscard]] std::size_t unknowns() const { return stiffening_.size(); }

  Real multiply(const Column<Real>& x, Column<Real>& product) const {
    team_.for_items(unknowns(), [&](std::size_t i) { product[i] = stiffening_[i] * x[i]; });
    rows_.add_to(product, [in = x.data()](auto row) {
      Real sum{};
      for (const auto& entry : row) {
        __builtin_prefetch(in + (&entry)[kAhead].column);
        sum += entry.value * in[entry.column];
      }
      return sum;
    });
    return dot(team_, x, product);
  }

  void precondition(const Column<Real>& residual, Column<Real>& z) const {
    std::copy_n(residual.data(), residual.size(), z.data());
  }

 private:
  ScaledRows<Element<Real>> rows_;
  std::vector<Element<Real>> stiffening_;
  Team team_;
};

class Solves {
 public:
  Solves(const RandomSolves& asked, const Team& team)
      : asked_(&asked),
        team_(team),
        scale_(column_squares(asked.hessian_rows, asked.missed.size())),
        seen_(asked.missed.size()) {
    for (std::size_t i = 0; i < scale_.size(); ++i) {
      scale_[i] = 1 / std::sqrt(scale_[i] + asked.stiffening[i]);
    }
  }

  /// Makes these draws, and returns those that did not converge.
  template <class Real>
  std::vector<std::size_t> make(std::span<const std::size_t> draws, std::size_t most_iterations) {
    const Gram<Real> gram(*asked_, scale_, team_);
    const ScaledRows<Element<Real>> noise(asked_->noise_rows, scale_, team_);
    std::vector<std::vector<std::size_t>> failed((draws.size() + kWidth<Real> - 1) / kWidth<Real>);
    std::vector<std::vector<float>> squares(failed.size());
    team_.for_each(failed.size(), [&](std::size_t block) {
      const std::size_t first = block * kWidth<Real>;
      const auto own = draws.subspan(first, std::min(kWidth<Real>, draws.size() - first));
      failed[block] = make_block(gram, noise, own, most_iterations, squares[block]);
    });
    std::vector<std::size_t> left;
    for (std::size_t block = 0; block < failed.size(); ++block) {
      std::ranges::transform(seen_, squares[block], seen_.begin(), std::plus{});
      left.insert(left.end(), failed[block].begin(), failed[block].end());
    }
    return left;
  }

  void report_missed() const {
    const std::vector<double> known = column_squares(asked_->noise_rows, scale_.size());
    for (std::size_t i = 0; i < scale_.size(); ++i) {
      const double unit = scale_[i] * scale_[i];
      const double mean = seen_[i] / static_cast<double>(asked_->draws);
      asked_->missed[i] = ((known[i] * unit) - mean) * unit;
    }
  }

 private:
  /// Leaves in `squares` the sum of the scaled g^2 over the draws that converged.
  template <class Real>
  std::vector<std::size_t> make_block(const Gram<Real>& gram,
                                      const ScaledRows<Element<Real>>& noise,
                                      std::span<const std::size_t> draws,
                                      std::size_t most_iterations,
                                      std::vector<float>& squares) const {
    const Team solo = team_.solo();
    std::vector<Random> seeds;
    seeds.reserve(kWidth<Real>);
    for (std::size_t i = 0; i < kWidth<Real>; ++i) {
      seeds.emplace_back(0, draws[std::min(i, draws.size() - 1)]);
    }
    Column<Real> gradient(scale_.size(), solo);
    noise.add_to(gradient, [random = RandomLanes<Real>(seeds)](auto /*row*/) mutable {
      return random.sign();
    });
    Column<Real> residual(scale_.size(), solo);
    gram.precondition(gradient, residual);

    Column<Real> x(scale_.size(), solo);
    ConjugateGradients<Real, Gram<Real>> solver(gram, solo);
    const Real start = solver.begin(residual).energy;
    // A small cluster that is weakly tied to the rest would be lost in a norm of the whole
    // residual.
    const Real typical = sqrt(start / splat<Real>(static_cast<double>(x.size())));
    const auto solved =
        solver.solve(residual, x, start > 0,
                     {.reduction = Real{},
                      .error = Real{},
                      .noise = splat<Real>(asked_->reduction) * typical,
                      .floor_by_net = Real{},
                      .iterations = static_cast<int>(std::min<std::size_t>(most_iterations, 1e9))});
    // In single precision, the solver's own residual can drift away from the true one.
    gram.multiply(x, residual);
    solo.for_items(x.packs(), [&](std::size_t k) { residual.pack(k) -= gradient.pack(k); });
    const Mask<Real> converged = solved.reached_goal && is_finite(dot(solo, x, x)) &&
                                 largest_magnitude(solo, residual) <= typical / 100;

    squares.resize(scale_.size());
    for (std::size_t i = 0; i < scale_.size(); ++i) {
      const Real square = converged ? gradient[i] * gradient[i] : Real{};
      for (std::size_t at = 0; at < draws.size(); ++at) {
        squares[i] += static_cast<float>(lane(square, at));
        asked_->solutions[(i * asked_->draws) + draws[at]] =
            static_cast<float>(scale_[i] * lane(x[i], at));
      }
    }
    std::vector<std::size_t> failed;
    for (std::size_t at = 0; at < draws.size(); ++at) {
      if (!lane(converged, at)) {
        failed.push_back(draws[at]);
      }
    }
    return failed;
  }

  const RandomSolves* asked_;
  Team team_;
  std::vector<double> scale_;
  std::vector<double> seen_;
};

}  // namespace

bool solve_at_random(const RandomSolves& asked, const Team& team) {
  const std::size_t unknowns = asked.missed.size();
  Solves solves(asked, team);
  std::vector<std::size_t> left(asked.draws);
  std::iota(left.begin(), left.end(), std::size_t{0});
  left = solves.make<Lanes>(left, 2 * unknowns);
  if (!left.empty() && !solves.make<double>(left, 100 * unknowns).empty()) {
    return false;
  }
  solves.report_missed();
  return true;
}

}  // namespace formbook::FORMBOOK_ISA
