// Columns of text, read in place through Arrow's C stream interface.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>

#include "bindings/arrays.hpp"

namespace formbook::bindings {

// The layouts of these three are fixed by the interface.
struct ArrowSchema {
  const char *format, *name, *metadata;
  std::int64_t flags, n_children;
  ArrowSchema **children, *dictionary;
  void (*release)(ArrowSchema*);
  void* private_data;
};

struct ArrowArray {
  std::int64_t length, null_count, offset, n_buffers, n_children;
  const void** buffers;
  ArrowArray **children, *dictionary;
  void (*release)(ArrowArray*);
  void* private_data;
};

struct ArrowArrayStream {
  int (*get_schema)(ArrowArrayStream*, ArrowSchema*);
  int (*get_next)(ArrowArrayStream*, ArrowArray*);
  const char* (*get_last_error)(ArrowArrayStream*);
  void (*release)(ArrowArrayStream*);
  void* private_data;
};

/// Releases what a producer has filled in.
template <class Part>
struct Borrowed : Part {
  Borrowed() : Part{} {}
  Borrowed(const Borrowed&) = delete;
  Borrowed(Borrowed&&) = delete;
  Borrowed& operator=(const Borrowed&) = delete;
  Borrowed& operator=(Borrowed&&) = delete;
  ~Borrowed() {
    if (this->release != nullptr) {
      this->release(this);
    }
  }
};

/// The chunks of anything whose `__arrow_c_stream__` gives strings.
class TextColumn {
 public:
  explicit TextColumn(const py::object& column) : capsule_(column.attr("__arrow_c_stream__")()) {
    auto* stream =
        static_cast<ArrowArrayStream*>(PyCapsule_GetPointer(capsule_.ptr(), "arrow_array_stream"));
    if (stream == nullptr) {
      throw py::error_already_set();
    }
    Borrowed<ArrowSchema> schema;
    require(stream->get_schema(stream, &schema) == 0, "the column has no type");
    format_ = schema.format;
    require(format_ == "vu" || format_ == "U" || format_ == "u", "the column must hold strings");
    while (chunks_.empty() || chunks_.back().release != nullptr) {
      require(stream->get_next(stream, &chunks_.emplace_back()) == 0, "the column cannot be read");
    }
    chunks_.pop_back();
    for (const ArrowArray& chunk : chunks_) {
      size_ += chunk.length;
    }
  }

  [[nodiscard]] std::int64_t size() const { return size_; }

  /// Calls visit(size, text_at) for each chunk in order. A null is the empty text.
  template <class Visit>
  void for_chunks(const Visit& visit) const {
    for (const ArrowArray& chunk : chunks_) {
      if (format_ == "vu") {
        with_nulls(chunk, Views{chunk.buffers}, visit);
      } else if (format_ == "U") {
        with_nulls(chunk, Offsets<std::int64_t>{chunk.buffers}, visit);
      } else {
        with_nulls(chunk, Offsets<std::int32_t>{chunk.buffers}, visit);
      }
    }
  }

 private:
  template <class Offset>
  struct Offsets {
    const void** buffers;

    std::string_view operator()(std::size_t i) const {
      const auto* starts = static_cast<const Offset*>(buffers[1]);
      const auto* characters = static_cast<const char*>(buffers[2]);
      return {characters + starts[i], characters + starts[i + 1]};
    }
  };

  struct Views {
    /// A text of up to 12 bytes takes the place of the last three fields.
    struct View {
      std::uint32_t size, prefix, buffer, start;
    };
    const void** buffers;

    std::string_view operator()(std::size_t i) const {
      const View& view = static_cast<const View*>(buffers[1])[i];
      if (view.size <= sizeof view - sizeof view.size) {
        return {static_cast<const char*>(buffers[1]) + (i * sizeof view) + sizeof view.size,
                view.size};
      }
      return {static_cast<const char*>(buffers[2 + view.buffer]) + view.start, view.size};
    }
  };

  template <class Layout, class Visit>
  static void with_nulls(const ArrowArray& chunk, Layout layout, const Visit& visit) {
    const auto* valid =
        chunk.null_count == 0 ? nullptr : static_cast<const std::uint8_t*>(chunk.buffers[0]);
    const auto offset = static_cast<std::size_t>(chunk.offset);
    visit(static_cast<std::size_t>(chunk.length), [=](std::size_t row) {
      const std::size_t i = offset + row;
      const bool is_null = valid != nullptr && (valid[i / 8] & (1U << (i % 8))) == 0;
      return is_null ? std::string_view() : layout(i);
    });
  }

  py::object capsule_;
  std::string format_;
  std::deque<Borrowed<ArrowArray>> chunks_;
  std::int64_t size_ = 0;
};

}  // namespace formbook::bindings
