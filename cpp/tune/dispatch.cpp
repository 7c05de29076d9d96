#include <algorithm>
#include <stdexcept>

#include "tune/engine.hpp"

namespace formbook {

namespace baseline {
Engine engine();
}
namespace avx2 {
Engine engine();
}
namespace avx512 {
Engine engine();
}

namespace {

struct Choice {
  std::string name;
  Engine (*engine)();
};

std::vector<Choice> choices() {
  std::vector<Choice> usable{{.name = "baseline", .engine = baseline::engine}};
#ifdef FORMBOOK_HAS_avx2
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
      __builtin_cpu_supports("bmi2")) {
    usable.push_back({.name = "avx2", .engine = avx2::engine});
  }
#endif
#ifdef FORMBOOK_HAS_avx512
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl")) {
    usable.push_back({.name = "avx512", .engine = avx512::engine});
  }
#endif
  return usable;
}

}  // namespace

std::vector<std::string> instruction_sets() {
  std::vector<std::string> names;
  std::ranges::transform(choices(), std::back_inserter(names), &Choice::name);
  return names;
}

Engine engine_for(const std::string& instruction_set) {
  for (const Choice& choice : choices()) {
    if (choice.name == instruction_set) {
      return choice.engine();
    }
  }
  throw std::invalid_argument("this processor cannot run " + instruction_set);
}

}  // namespace formbook
