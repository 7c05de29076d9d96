# Compiles the kernels once for each instruction set, each in a namespace of that name.
#
# Inline functions from outside that namespace, such as std::vector's, are compiled several times
# under one symbol, and the linker keeps the first. So the plainest objects are linked first, and
# no code ever calls a copy that needs more than its own instruction set.
set(avx2_flags -mavx2 -mfma -mbmi2)
set(avx512_flags ${avx2_flags} -mavx512f -mavx512dq -mavx512bw -mavx512vl)

set(isas baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND NOT CMAKE_OSX_ARCHITECTURES MATCHES "arm64")
  list(APPEND isas ${FORMBOOK_WIDE_ISAS})
endif()

file(GLOB kernel_sources CONFIGURE_DEPENDS cpp/models/*.cpp)
# Packing their scalar steps into vectors makes loads wait on stores, and costs an eighth of the time.
set_source_files_properties(cpp/models/elo.cpp cpp/models/kalman.cpp
  PROPERTIES COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-fno-tree-slp-vectorize>)
foreach(isa IN LISTS isas)
  add_library(kernels_${isa} OBJECT ${kernel_sources} cpp/core/scan.cpp cpp/tune/engine.cpp)
  target_compile_definitions(kernels_${isa} PRIVATE FORMBOOK_ISA=${isa})
  target_compile_options(kernels_${isa} PRIVATE ${${isa}_flags})
  target_compile_definitions(_core PRIVATE FORMBOOK_HAS_${isa})
  target_link_libraries(_core PRIVATE $<TARGET_OBJECTS:kernels_${isa}>)
  add_dependencies(_core kernels_${isa})
endforeach()
