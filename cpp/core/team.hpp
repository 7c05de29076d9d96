// The one parallel loop. No other file knows about OpenMP.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <exception>
#include <functional>
#include <thread>
#include <utility>
#include <vector>

namespace formbook {

/// Unwinds a worker once the call that it serves has failed or been interrupted.
struct Cancelled : std::exception {};

/// Lets the caller of a long computation stop it.
class Interrupt {
 public:
  /// `check` throws to stop the work. It runs on the constructing thread, ten times a second.
  explicit Interrupt(std::function<void()> check) : check_(std::move(check)) {}

  void poll();
  void cancel() { cancelled_.store(true, std::memory_order_relaxed); }

 private:
  using Time = std::chrono::steady_clock;
  std::function<void()> check_;
  std::thread::id caller_ = std::this_thread::get_id();
  Time::time_point last_check_ = Time::now();
  std::atomic<bool> cancelled_ = false;
};

/// How many slices of at least `grain` items to cut. It ignores the thread count, so that sums
/// over the slices have the same bits on any machine.
inline std::size_t slice_count(std::size_t count, std::size_t grain, std::size_t most = 256) {
  return std::clamp<std::size_t>(count / grain, 1, most);
}

/// Adds partial sums in their order, whichever thread finished first.
template <class Sum>
Sum add_up(const std::vector<Sum>& parts) {
  Sum whole{};
  for (const Sum& part : parts) {
    whole += part;
  }
  return whole;
}

/// The threads that one call may use.
class Team {
 public:
  Team(int threads, Interrupt& interrupt) : threads_(threads), interrupt_(&interrupt) {}

  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(threads_); }
  /// One thread, for work inside a parallel loop: there is one level of parallelism at a time.
  [[nodiscard]] Team solo() const { return {1, *interrupt_}; }
  void poll() const { interrupt_->poll(); }

  /// Calls body(0) ... body(count - 1) in any order, and rethrows the first exception.
  template <class Body>
  void for_each(std::size_t count, const Body& body) const {
    if (threads_ > 1 && count > 1) {
      run(count, std::cref(body));
      return;
    }
    for (std::size_t item = 0; item < count; ++item) {
      poll();
      body(item);
    }
  }

  /// Calls body(part, first, last) for `parts` even slices of [0, count).
  template <class Body>
  void for_slices(std::size_t count, std::size_t parts, const Body& body) const {
    for_each(parts, [&](std::size_t part) {
      body(part, count * part / parts, count * (part + 1) / parts);
    });
  }

  /// Adds up sum_of(first, last) over slices of [0, count) that have at least `grain` items.
  template <class Sum, class SumOf>
  [[nodiscard]] Sum sum_slices(std::size_t count, std::size_t grain, const SumOf& sum_of) const {
    std::vector<Sum> parts(slice_count(count, grain));
    for_slices(count, parts.size(), [&](std::size_t part, std::size_t first, std::size_t last) {
      parts[part] = sum_of(first, last);
    });
    return add_up(parts);
  }

  /// Calls add(item, sum) for each item of [0, count), and returns the whole sum.
  template <class Sum, class Add>
  [[nodiscard]] Sum sum(std::size_t count, const Add& add) const {
    return sum_slices<Sum>(count, kItemsInSlice, [&](std::size_t first, std::size_t last) {
      const Add own = add;  // The compiler can keep a copy's captures in registers.
      Sum slice{};
      for (std::size_t item = first; item < last; ++item) {
        own(item, slice);
      }
      return Sum(slice);  // Returned as it is, it would live in memory throughout.
    });
  }

  /// Calls body(item) for each item of [0, count). It suits items that take nanoseconds.
  template <class Body>
  void for_items(std::size_t count, const Body& body) const {
    for_slices(count, slice_count(count, kItemsInSlice),
               [&](std::size_t, std::size_t first, std::size_t last) {
                 const Body own = body;
                 for (std::size_t item = first; item < last; ++item) {
                   own(item);
                 }
               });
  }

  /// Calls body(first, size) for runs of [0, count) that are `run` long, but for the last.
  template <class Body>
  void for_runs(std::size_t count, std::size_t run, const Body& body) const {
    const std::size_t runs = (count + run - 1) / run;
    for_slices(runs, slice_count(count, kItemsInSlice),
               [&](std::size_t, std::size_t from, std::size_t to) {
                 for (std::size_t first = from * run; first < to * run; first += run) {
                   body(first, std::min(run, count - first));
                 }
               });
  }

 private:
  static constexpr std::size_t kItemsInSlice = 2048;

  void run(std::size_t count, const std::function<void(std::size_t)>& body) const;

  int threads_;
  Interrupt* interrupt_;
};

/// Keeps a forked child from hanging on its parent's threads. Call it once, at start-up.
void guard_against_fork();

/// False in a build that opted out of OpenMP.
bool has_threads();

/// The size that OpenMP would give a team of the calling thread. threadpoolctl changes it.
int thread_limit();

}  // namespace formbook
