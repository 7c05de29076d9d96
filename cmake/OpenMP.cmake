# A Linux build without OpenMP fails unless the user opts out: it would be slow without a word.
if(FORMBOOK_OPENMP)
  find_package(OpenMP COMPONENTS CXX)
  if(NOT OpenMP_CXX_FOUND AND NOT APPLE)
    message(FATAL_ERROR "OpenMP was not found. Install it, or build for one thread with "
                        "pip install . -C cmake.define.FORMBOOK_OPENMP=OFF")
  endif()
endif()
if(FORMBOOK_OPENMP AND OpenMP_CXX_FOUND)
  target_link_libraries(_core PRIVATE OpenMP::OpenMP_CXX)
else()
  target_compile_options(_core PRIVATE -Wno-unknown-pragmas)
endif()
