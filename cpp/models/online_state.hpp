// Moves an online model's numbers to or from a `State`. A model lists them once, for both ways.
#pragma once

#include <algorithm>
#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

#include "core/fit.hpp"

namespace formbook::FORMBOOK_ISA::online {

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

  /// One field of each competitor's record. Records past the last saved one stay as they are.
  template <class Record, class Field = std::identity>
  void by_competitor(const std::string& name, std::vector<Record>& records, Field field = {}) {
    if (target_ != nullptr) {
      report(name, records, field);
      return;
    }
    const std::vector<double>& saved = source_->by_competitor.at(name);
    if (saved.size() > records.size()) {
      throw std::invalid_argument("the saved " + name + " does not match the competitors");
    }
    for (std::size_t i = 0; i < saved.size(); ++i) {
      std::invoke(field, records[i]) = saved[i];
    }
  }

  /// A number that follows from each record. It is written for tables, and never read back.
  template <class Record, class Derive>
  void report(const std::string& name, std::vector<Record>& records, Derive derive) {
    if (target_ != nullptr) {
      std::vector<double>& saved = target_->by_competitor[name];
      saved.resize(records.size());
      std::ranges::transform(records, saved.begin(), derive);
    }
  }

 private:
  Archive(const State* source, State* target) : source_(source), target_(target) {}

  const State* source_;
  State* target_;
};

}  // namespace formbook::FORMBOOK_ISA::online
