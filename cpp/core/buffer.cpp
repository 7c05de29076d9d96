#include "core/buffer.hpp"

#include <sys/mman.h>

#include <new>

namespace formbook {
namespace {

constexpr std::size_t kCacheLine = 64;
constexpr std::size_t kHugePage = std::size_t{2} << 20U;

std::align_val_t alignment_for(std::size_t bytes) {
  return std::align_val_t{bytes >= kHugePage ? kHugePage : kCacheLine};
}

}  // namespace

void* allocate(std::size_t bytes) {
  void* block = ::operator new(bytes, alignment_for(bytes));
#ifdef MADV_HUGEPAGE
  if (bytes >= kHugePage) {
    madvise(block, bytes, MADV_HUGEPAGE);  // Fewer page faults, and fewer TLB misses in gathers.
  }
#endif
  return block;
}

void Release::operator()(void* block) const { ::operator delete(block, alignment_for(bytes)); }

}  // namespace formbook
