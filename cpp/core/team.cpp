#include "core/team.hpp"

#include <pthread.h>

#include <ctime>
#include <mutex>

#ifdef _OPENMP
#include <omp.h>
#endif

namespace formbook {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

std::atomic<bool> threads_usable = true;  // NOLINT(*-non-const-global-variables): set by fork

/// The calling thread must keep polling while the others finish, or Ctrl-C would go unseen.
void wait_for(const std::atomic<std::size_t>& finished, std::size_t count, Interrupt& interrupt) {
  const auto start = Clock::now();
  while (finished.load(std::memory_order_relaxed) < count) {
    interrupt.poll();
    if (Clock::now() - start > 1ms) {
      std::this_thread::sleep_for(50us);
    }
  }
}

Clock::duration processor_time() {
  timespec used{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  return std::chrono::seconds(used.tv_sec) + std::chrono::nanoseconds(used.tv_nsec);
}

/// On a busy machine, a short loop spends most of its time waiting for a thread that has lost its
/// core. The caller then works alone for a while, which changes no result.
class Crowding {
 public:
  [[nodiscard]] bool advises_working_alone() const { return Clock::now() < alone_until_; }

  /// A loop of `count` items took `whole`. The caller did `done` of them, in the processor time
  /// `own`. Long items are too uneven to judge by. If it did none, it had lost its own core.
  void note(std::size_t count, Clock::duration whole, std::size_t done, Clock::duration own) {
    if (done == 0 ? whole / count > kShortItem : own / done > kShortItem) {
      return;
    }
    const Clock::duration lost = done == 0 ? whole : whole - Clock::duration(own * count / done);
    if (lost > 1ms) {
      alone_until_ = Clock::now() + std::min<Clock::duration>(16 * lost, 100ms);
    }
  }

 private:
  static constexpr auto kShortItem = 1ms;
  Clock::time_point alone_until_;
};

}  // namespace

void Interrupt::poll() {
  if (cancelled_.load(std::memory_order_relaxed)) {
    throw Cancelled();
  }
  if (std::this_thread::get_id() == caller_ && Time::now() - last_check_ > 100ms) {
    check_();
    last_check_ = Time::now();
  }
}

void Team::run(std::size_t count, const std::function<void(std::size_t)>& body) const {
  static thread_local Crowding crowding;
  std::size_t first = 0;
  for (; first < count && crowding.advises_working_alone(); ++first) {
    poll();
    body(first);
  }
  if (first == count) {
    return;
  }

  std::atomic<std::size_t> next = first;
  std::atomic<std::size_t> finished = first;
  std::exception_ptr failure;
  std::once_flag first_failure;
  const auto caller = std::this_thread::get_id();
  const auto start = Clock::now();
  const auto used_before = processor_time();
  Clock::duration own_time{};
  std::size_t own_items = 0;

  // The whole team joins even a short loop: libgomp ends the threads that a region leaves out.
  [[maybe_unused]] const int threads = threads_usable ? threads_ : 1;
#pragma omp parallel num_threads(threads)
  try {
    std::size_t done = 0;
    for (std::size_t item = next++; item < count; item = next++, ++done) {
      poll();
      body(item);
      ++finished;
    }
    if (std::this_thread::get_id() == caller) {
      own_time = processor_time() - used_before;
      own_items = done;
      wait_for(finished, count, *interrupt_);
    }
  } catch (...) {
    std::call_once(first_failure, [&] { failure = std::current_exception(); });
    interrupt_->cancel();
  }
  if (failure) {
    std::rethrow_exception(failure);
  }
  crowding.note(count - first, Clock::now() - start, own_items, own_time);
}

#if defined(_OPENMP) && defined(_LIBGOMP_OMP_LOCK_DEFINED)

// A child inherits libgomp's record of a thread pool but not its threads, so the pool is released
// before the fork. Where libgomp is too old for that, the child stays on one thread.
#pragma weak omp_pause_resource_all

void guard_against_fork() {
  static thread_local bool pool_released = false;
  pthread_atfork(
      [] {
        pool_released =
            omp_pause_resource_all != nullptr && omp_pause_resource_all(omp_pause_soft) == 0;
      },
      nullptr, [] { threads_usable = threads_usable && pool_released; });
}

#else

void guard_against_fork() {}  // LLVM's runtime has fork handlers of its own.

#endif

bool has_threads() {
#ifdef _OPENMP
  return threads_usable;
#else
  return false;
#endif
}

int thread_limit() {
#ifdef _OPENMP
  return omp_get_max_threads();
#else
  return 1;
#endif
}

}  // namespace formbook
