cmake_minimum_required(VERSION 3.24)
project(formbook VERSION ${SKBUILD_PROJECT_VERSION} LANGUAGES CXX)

option(FORMBOOK_OPENMP "Use several cores" ON)
option(FORMBOOK_WERROR "Treat compiler warnings as errors" OFF)
option(FORMBOOK_SANITIZE "Check memory use and undefined behaviour at run time" OFF)
set(FORMBOOK_WIDE_ISAS "avx2;avx512" CACHE STRING "Instruction sets beside the baseline, on x86-64")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)

include_directories(cpp)
# Vectors never cross between instruction sets, so the notes about their ABI do not apply.
add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wno-psabi -fno-math-errno -ffp-contract=fast)
if(FORMBOOK_WERROR)
  add_compile_options(-Werror)
endif()
if(FORMBOOK_SANITIZE)
  add_compile_options(-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()

file(GLOB plain_sources CONFIGURE_DEPENDS cpp/bindings/*.cpp cpp/core/*.cpp)
list(FILTER plain_sources EXCLUDE REGEX "core/scan.cpp$")
# NO_EXTRAS leaves out link-time optimisation, which could mix the instruction sets.
pybind11_add_module(_core MODULE NO_EXTRAS ${plain_sources}
  cpp/tune/climb.cpp cpp/tune/climber.cpp cpp/tune/dispatch.cpp cpp/tune/neighbours.cpp)
target_compile_definitions(_core PRIVATE
  FORMBOOK_VERSION="${SKBUILD_PROJECT_VERSION_FULL}"
  FORMBOOK_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
include(cmake/OpenMP.cmake)
include(cmake/InstructionSets.cmake)
install(TARGETS _core DESTINATION formbook)
