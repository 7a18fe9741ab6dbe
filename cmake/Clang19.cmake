# A toolchain file for clang-19 with the OpenMP of the default clang. Debian's libomp packages
# conflict with each other, and the sanitized builds need the default one.
set(CMAKE_C_COMPILER clang-19)
execute_process(COMMAND clang -print-file-name=include/omp.h OUTPUT_VARIABLE openmp_header
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)

# The header gets a folder of its own, since those beside it belong to the other compiler.
file(COPY ${openmp_header} DESTINATION ${CMAKE_BINARY_DIR}/openmp)
set(CMAKE_C_STANDARD_INCLUDE_DIRECTORIES ${CMAKE_BINARY_DIR}/openmp)

# Debian puts libomp on the linker's path only under this name.
set(OpenMP_C_FLAG -fopenmp=libiomp5)

# The older libomp lacks one function that clang 19 calls.
set(CMAKE_EXE_LINKER_FLAGS_INIT "\"${CMAKE_CURRENT_LIST_DIR}/older_libomp.c\"")
