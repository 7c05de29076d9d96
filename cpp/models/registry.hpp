// Every model's kernel, by the name that its Python class has.
#pragma once

#include <map>
#include <string>

#include "models/kernel.hpp"

namespace formbook::FORMBOOK_ISA {

Kernel bradley_terry();
Kernel ferreira();
Kernel massey();

inline Kernel kernel_named(const std::string& name) {
  const std::map<std::string, Kernel (*)()> kernels{
      {"bradley-terry", bradley_terry},
      {"ferreira", ferreira},
      {"massey", massey},
  };
  return kernels.at(name)();
}

}  // namespace formbook::FORMBOOK_ISA
