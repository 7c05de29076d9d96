// Every model's kernel, by the name that its Python class has.
#pragma once

#include <map>
#include <string>

#include "models/kernel.hpp"

namespace formbook::FORMBOOK_ISA {

Kernel bradley_terry();
Kernel colley();
Kernel elo();
Kernel ferreira();
Kernel glicko2();
Kernel kalman();
Kernel massey();
Kernel poisson();
Kernel trueskill();
Kernel whole_history();

inline Kernel kernel_named(const std::string& name) {
  const std::map<std::string, Kernel (*)()> kernels{
      {"bradley-terry", bradley_terry},
      {"colley", colley},
      {"elo", elo},
      {"ferreira", ferreira},
      {"glicko2", glicko2},
      {"kalman", kalman},
      {"massey", massey},
      {"poisson", poisson},
      {"trueskill", trueskill},
      {"whole-history", whole_history},
  };
  return kernels.at(name)();
}

}  // namespace formbook::FORMBOOK_ISA
