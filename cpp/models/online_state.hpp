// Holds an online model's numbers, and moves them to or from a `State`. A model lists them once,
// for both ways.
#pragma once

#include <algorithm>
#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

#include "core/buffer.hpp"
#include "core/fit.hpp"

namespace formbook::FORMBOOK_ISA::online {

/// Records by competitor. Games reach them at random, so they are on large pages.
template <class Record>
class Roster : public Buffer<Record> {
 public:
  explicit Roster(std::size_t size, const Record& first = Record{}) : Buffer<Record>(size) {
    std::ranges::fill(*this, first);
  }

  void prefetch(std::size_t first, std::size_t count = 1) const {
    constexpr std::size_t kLine = 64;
    const auto bytes = std::as_bytes(std::span(this->data() + first, count));
    for (std::size_t offset = 0; offset < bytes.size(); offset += kLine) {
      __builtin_prefetch(&bytes[offset]);
      asm volatile("");  // Without it GCC sees no effect, and drops every call that leads here.
    }
  }
};

class Archive {
 public:
  static Archive reading(const State& state) { return {&state, nullptr}; }
  static Archive writing(State& state) { return {nullptr, &state}; }

  /// Some numbers that all competitors share.
  template <class... Numbers>
  void shared(const std::string& name, Numbers&... numbers) {
    if (target_ != nullptr) {
      target_->shared[name] = {numbers...};
      return;
    }
    const std::vector<double>& saved = source_->shared.at(name);
    std::size_t next = 0;
    ((numbers = saved.at(next++)), ...);
  }

  /// `width` numbers for each competitor, which are place(code, i). Competitors past the last saved
  /// one stay as they are. A whole number is the code of a competitor.
  template <class Place>
  void by_competitor(const std::string& name, std::size_t competitors, std::size_t width,
                     const Place& place) {
    if (target_ != nullptr) {
      write(name, competitors, width, place);
      return;
    }
    const std::vector<double>& saved = source_->by_competitor.at(name);
    if (saved.size() > competitors * width) {
      throw std::invalid_argument("the saved " + name + " does not match the competitors");
    }
    using Number = std::remove_reference_t<decltype(place(0, 0))>;
    for (std::size_t code = 0; code < saved.size() / width; ++code) {
      for (std::size_t i = 0; i < width; ++i) {
        const double value = saved[(code * width) + i];
        if (std::integral<Number> && !(value >= 0 && value < static_cast<double>(competitors))) {
          throw std::invalid_argument("a saved opponent is not among the competitors");
        }
        place(code, i) = static_cast<Number>(value);
      }
    }
  }

  /// One field of each competitor's record.
  template <class Record, class Field>
  void by_competitor(const std::string& name, Roster<Record>& records, Field field) {
    by_competitor(name, records.size(), 1, [&](std::size_t code, std::size_t) -> auto& {
      return std::invoke(field, records[code]);
    });
  }

  /// A number that follows from each record. It is written for tables, and never read back.
  template <class Record, class Derive>
  void report(const std::string& name, const Roster<Record>& records, Derive derive) {
    if (target_ != nullptr) {
      write(name, records.size(), 1,
            [&](std::size_t code, std::size_t) { return derive(records[code]); });
    }
  }

 private:
  Archive(const State* source, State* target) : source_(source), target_(target) {}

  template <class ValueOf>
  void write(const std::string& name, std::size_t competitors, std::size_t width,
             const ValueOf& value_of) {
    std::vector<double>& saved = target_->by_competitor[name];
    saved.resize(competitors * width);
    for (std::size_t code = 0; code < competitors; ++code) {
      for (std::size_t i = 0; i < width; ++i) {
        saved[(code * width) + i] = value_of(code, i);
      }
    }
  }

  const State* source_;
  State* target_;
};

}  // namespace formbook::FORMBOOK_ISA::online
