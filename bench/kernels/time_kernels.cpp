// Times the passes that a batch fit is made of, and the machine's own limits. See __main__.py.
//
// It prints lines of: name | seconds | bytes that must move | arithmetic operations | the bandwidth
// for that many bytes.
#include <fstream>
#include <iostream>
#include <string>

#include "core/evidence.hpp"
#include "solve/anderson.hpp"
#include "solve/regression.hpp"

namespace formbook::FORMBOOK_ISA {
namespace {

/// The median time of some runs, which take half a second in all.
template <class Work>
double seconds_of(const Work& work) {
  using Time = std::chrono::steady_clock;
  std::vector<double> times;
  for (const auto begin = Time::now();
       times.size() < 3 || Time::now() - begin < std::chrono::milliseconds(500);) {
    const auto start = Time::now();
    work();
    times.push_back(std::chrono::duration<double>(Time::now() - start).count());
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

/// Bytes a second, in a loop that reads two arrays and writes one of them back.
double bandwidth(double bytes, const Team& team) {
  Column<Lanes> x(static_cast<std::size_t>(bytes) / (3 * sizeof(Lanes)), team);
  const Column<Lanes> y(x.size(), team);
  return bytes / seconds_of([&] {
           team.for_items(x.size(),
                          [to = x.data(), from = y.data()](std::size_t i) { to[i] += from[i]; });
         });
}

/// Single-precision operations a second on one core, with a multiply-add as two.
double arithmetic_rate() {
  constexpr std::size_t kChains = 12;
  constexpr std::size_t kSteps = 100'000;
  volatile float outside = 0.5;  // Keeps the compiler from working the answer out.
  return 2.0 * kChains * kSteps * kWidth<Lanes> / seconds_of([&] {
           std::array<Lanes, kChains> chains{};
           for (Lanes& chain : chains) {
             chain = splat<Lanes>(outside);
           }
           const auto half = splat<Lanes>(outside);
           for (std::size_t step = 0; step < kSteps; ++step) {
             for (Lanes& chain : chains) {
               chain = chain * half + half;
             }
           }
           for (const Lanes& chain : chains) {
             outside = chain[0] / 2;
           }
         });
}

void print(const std::string& name, double seconds, double bytes, double operations,
           const Team& team) {
  std::cout << name << '|' << seconds << '|' << bytes << '|' << operations << '|'
            << bandwidth(bytes, team) << '\n';
}

/// Each array that a pass touches counts once, or twice if it is both read and written.
template <class Real>
void time_passes(const Schedule& schedule, const Team& team) {
  const Graph& graph = schedule.graph;
  const auto count = [](std::size_t items) { return static_cast<double>(items); };
  const double number = sizeof(Real);
  const double games = count(schedule.games.size());
  const double pairs = count(graph.pairs());
  const double column = count(graph.nodes) * number;
  double structure = pairs * sizeof(Node);
  for (const Tile& tile : graph.tiles) {
    structure += count(tile.rows.size() * sizeof(Tile::RowEnd));
  }
  const auto report = [&](const std::string& name, double seconds, double bytes,
                          double operations) {
    print(name + (Scalar<Real> ? "" : ", in lanes"), seconds, bytes, operations * kWidth<Real>,
          team);
  };

  Column<Real> weight(graph.pairs(), team);
  Column<Real> observed(graph.unknowns(), team);
  const auto evidence_of = [result = schedule.games.result](std::size_t g) {
    return Evidence<Real>{.weight = splat<Real>(1), .lead = splat<Real>(result[g] - 0.5)};
  };
  report("gather the games", seconds_of([&] {
           sum_evidence(schedule.games, graph, team, evidence_of, weight, observed);
         }),
         (16 * games) + (pairs * number) + (3 * column), 3 * games);

  Regression<Real, LogisticLoss> regression(schedule, team);
  const Objective<Real> objective{
      .weight = &weight, .observed = &observed, .ridge = splat<Real>(1)};
  regression.hessian.keep_brief(regression.suits_brief(objective));
  const double couplings = pairs * number / (regression.hessian.is_brief() ? 2 : 1);
  const Column<Real> x(graph.unknowns(), team);
  report("gradient and Hessian", seconds_of([&] { regression.linearise(objective, x); }),
         structure + (pairs * number) + couplings + (10 * column), 13 * pairs);

  Column<Real> product(graph.unknowns(), team);
  report("Hessian times a vector",
         seconds_of([&] { regression.hessian.add_off_diagonal(team, observed, product); }),
         structure + couplings + (3 * column), 4 * pairs);

  // Residuals that shrink slowly whatever is done, so that every step is a full one.
  Anderson<Real> anderson(graph.unknowns(), team);
  int steps = 0;
  const double seconds = seconds_of([&] {
    float shrink = 1;
    const auto residuals = [&] {
      return [by = shrink *= 0.9F, of = &observed.pack(0)](std::size_t k) { return of[k] * by; };
    };
    const auto move = [to = &product.pack(0)](std::size_t k, Pack<Real> by) { to[k] += by; };
    steps = anderson.solve(residuals, move, 1e9, splat<Real>(1e-3)).steps;
  });
  report("Anderson mixing", seconds / steps, (3 + (Scalar<Real> ? 16 : 8)) * column,
         38 * count(graph.nodes));
}

template <class T>
std::vector<T> read_column(std::istream& file, std::size_t size) {
  std::vector<T> column(size);
  // NOLINTNEXTLINE(*-reinterpret-cast)
  file.read(reinterpret_cast<char*>(column.data()), static_cast<std::streamsize>(size * sizeof(T)));
  return column;
}

void run(const std::string& path, std::size_t size, std::size_t competitors, int threads,
         bool lanes) {
  std::ifstream file(path, std::ios::binary);
  const auto a = read_column<std::int32_t>(file, size);
  const auto b = read_column<std::int32_t>(file, size);
  const auto result = read_column<double>(file, size);
  Games games;
  games.competitors = competitors;
  games.a = a;
  games.b = b;
  games.result = result;

  Interrupt interrupt([] {});
  const Team team(threads, interrupt);
  std::cout << arithmetic_rate() * threads << '\n';
  // Three passes over the sides, 12 bytes written and read twice, 8 likewise, and 9 written.
  const double build_bytes = (24 + 48 + 32 + 9) * static_cast<double>(size);
  print("build the graph", seconds_of([&] { const Graph graph(games, team); }), build_bytes, 0,
        team);
  const Schedule schedule(games, team);
  time_passes<double>(schedule, team);
  if (lanes) {
    time_passes<Lanes>(schedule, team);
  }
}

}  // namespace
}  // namespace formbook::FORMBOOK_ISA

int main(int count, char** words) {
  const std::vector<std::string> given(words, words + count);
  formbook::FORMBOOK_ISA::run(given.at(1), std::stoul(given.at(2)), std::stoul(given.at(3)),
                              std::stoi(given.at(4)), given.at(5) == "True");
}
