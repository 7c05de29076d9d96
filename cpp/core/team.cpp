#include "core/team.hpp"

#include <pthread.h>

#include <mutex>

#ifdef _OPENMP
#include <omp.h>
#endif

namespace formbook {
namespace {

using namespace std::chrono_literals;

std::atomic<bool> threads_usable = true;  // NOLINT(*-non-const-global-variables): set by fork

/// The calling thread must keep polling while the others finish, or Ctrl-C would go unseen.
void wait_for(const std::atomic<std::size_t>& finished, std::size_t count, Interrupt& interrupt) {
  const auto start = std::chrono::steady_clock::now();
  while (finished.load(std::memory_order_relaxed) < count) {
    interrupt.poll();
    if (std::chrono::steady_clock::now() - start > 1ms) {
      std::this_thread::sleep_for(50us);
    }
  }
}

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
  std::atomic<std::size_t> next = 0;
  std::atomic<std::size_t> finished = 0;
  std::exception_ptr failure;
  std::once_flag first_failure;
  const auto caller = std::this_thread::get_id();

  // The whole team joins even a short loop: libgomp ends the threads that a region leaves out.
  [[maybe_unused]] const int threads = threads_usable ? threads_ : 1;
#pragma omp parallel num_threads(threads)
  try {
    for (std::size_t item = next++; item < count; item = next++) {
      poll();
      body(item);
      ++finished;
    }
    if (std::this_thread::get_id() == caller) {
      wait_for(finished, count, *interrupt_);
    }
  } catch (...) {
    std::call_once(first_failure, [&] { failure = std::current_exception(); });
    interrupt_->cancel();
  }
  if (failure) {
    std::rethrow_exception(failure);
  }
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
