#include "core/buffer.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <deque>
#include <mutex>
#include <new>

namespace formbook {
namespace {

constexpr std::size_t kCacheLine = 64;
constexpr std::size_t kHugePage = std::size_t{2} << 20U;
constexpr std::size_t kSmallestSpare = std::size_t{16} << 10U;
#ifdef __SANITIZE_ADDRESS__
constexpr std::size_t kMostSpareBytes = 0;  // Reuse would hide a stale pointer.
#else
constexpr std::size_t kMostSpareBytes = std::size_t{128} << 20U;
#endif

std::align_val_t alignment_for(std::size_t bytes) {
  return std::align_val_t{bytes >= kHugePage ? kHugePage : kCacheLine};
}

bool is_worth_keeping(std::size_t bytes) {
  return bytes >= kSmallestSpare && bytes <= kMostSpareBytes / 4;
}

/// Rounds up by a quarter at most, so that fits of about one size can share blocks.
std::size_t size_class(std::size_t bytes) {
  const std::size_t step = is_worth_keeping(bytes) ? std::bit_floor(bytes) / 4 : 1;
  return (bytes + step - 1) / step * step;
}

/// Blocks from recent fits. Faulting in fresh pages would take a third of a small fit's time.
///
/// Nobody waits long for its lock, so neither a busy server nor a fork can be held up by it.
class Spares {
 public:
  void* take(std::size_t bytes) {
    const std::unique_lock lock = brief_lock();
    if (!lock) {
      return nullptr;
    }
    const auto found = std::ranges::find(blocks_, bytes, &Block::bytes);
    if (found == blocks_.end()) {
      return nullptr;
    }
    void* const start = found->start;
    blocks_.erase(found);
    total_ -= bytes;
    return start;
  }

  bool keep(void* start, std::size_t bytes) {
    const std::unique_lock lock = brief_lock();
    if (!lock) {
      return false;
    }
    blocks_.push_front({.start = start, .bytes = bytes});
    total_ += bytes;
    shrink_to(kMostSpareBytes);
    return true;
  }

  void clear() {
    if (const std::unique_lock lock = brief_lock()) {
      shrink_to(0);
    }
  }

 private:
  void shrink_to(std::size_t bytes) {
    for (; total_ > bytes || blocks_.size() > 256; blocks_.pop_back()) {
      total_ -= blocks_.back().bytes;
      ::operator delete(blocks_.back().start, alignment_for(blocks_.back().bytes));
    }
  }

  /// Each miss adds a block to the spares, so a long sweep would creep up to their limit.
  std::unique_lock<std::mutex> brief_lock() {
    std::unique_lock lock(mutex_, std::defer_lock);
    for (int tries = 0; tries < 20'000 && !lock.try_lock(); ++tries) {
    }
    return lock;
  }

  struct Block {
    void* start;
    std::size_t bytes;
  };
  std::mutex mutex_;
  std::deque<Block> blocks_;  ///< The latest first, since it may still be in cache.
  std::size_t total_ = 0;
};

Spares& spares() {
  static auto& all = *new Spares;  // Never destroyed: a daemon thread may outlive the statics.
  return all;
}

}  // namespace

void* allocate(std::size_t bytes) {
  bytes = size_class(bytes);
  if (void* const spare = is_worth_keeping(bytes) ? spares().take(bytes) : nullptr) {
    return spare;
  }
  void* block = ::operator new(bytes, alignment_for(bytes));
#ifdef MADV_HUGEPAGE
  if (bytes >= kHugePage) {
    madvise(block, bytes, MADV_HUGEPAGE);  // Fewer page faults, and fewer TLB misses in gathers.
  }
#endif
  return block;
}

void release_spares() { spares().clear(); }

void Release::operator()(void* block) const {
  const std::size_t whole = size_class(bytes);
  if (!is_worth_keeping(whole) || !spares().keep(block, whole)) {
    ::operator delete(block, alignment_for(whole));
  }
}

}  // namespace formbook
