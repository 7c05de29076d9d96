// Uninitialised, cache-aligned storage.
#pragma once

#include <cstddef>
#include <memory>
#include <span>

namespace formbook {

/// Gives back a block that `allocate` made.
struct Release {
  std::size_t bytes = 0;
  void operator()(void* block) const;
};

/// Throws std::bad_alloc on failure.
void* allocate(std::size_t bytes);

/// Frees the blocks that are kept for reuse.
void release_spares();

template <class T>
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(std::size_t size)
      : items_(static_cast<T*>(allocate(size * sizeof(T))), Release{size * sizeof(T)}),
        size_(size) {}

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  T* data() { return items_.get(); }
  [[nodiscard]] const T* data() const { return items_.get(); }
  T& operator[](std::size_t i) { return data()[i]; }
  const T& operator[](std::size_t i) const { return data()[i]; }
  T* begin() { return data(); }
  T* end() { return data() + size_; }
  [[nodiscard]] const T* begin() const { return data(); }
  [[nodiscard]] const T* end() const { return data() + size_; }

 private:
  std::unique_ptr<T, Release> items_;
  std::size_t size_ = 0;
};

}  // namespace formbook
