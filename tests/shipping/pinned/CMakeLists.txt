# The corpus check with no library but the C one, so that any compiler for any CPU can build it.
cmake_minimum_required(VERSION 3.22)
project(Pinned C)
cmake_path(SET root NORMALIZE ${CMAKE_CURRENT_SOURCE_DIR}/../../..)
add_subdirectory(${root} lockstep EXCLUDE_FROM_ALL)

file(GLOB sources ${root}/oracle/support/*.c ${root}/oracle/case/*.c ${root}/oracle/backends/*.c
     ${root}/oracle/contract/*.c ${root}/oracle/check/*.c ${root}/oracle/check/model/*.c)
list(FILTER sources EXCLUDE REGEX "/(timing|record|registry)\\.c$")
add_executable(pinned ${root}/tests/replay/main.c ${root}/tests/replay/misuse.c ${sources})
target_include_directories(pinned PRIVATE ${root})
target_compile_definitions(pinned PRIVATE _GNU_SOURCE XXH_INLINE_ALL LOCKSTEP_VERSION="")
set_target_properties(pinned PROPERTIES C_STANDARD 11 C_EXTENSIONS OFF)
# Only the library is to meet the flags under test.
target_compile_options(pinned PRIVATE -O1 -fno-fast-math -ffp-contract=off -idirafter /usr/include)
# A few functions that it never calls need the code for other file formats.
target_compile_options(pinned PRIVATE -ffunction-sections)
target_link_options(pinned PRIVATE LINKER:--gc-sections)
find_package(OpenMP REQUIRED)
target_link_libraries(pinned PRIVATE Lockstep::lockstep OpenMP::OpenMP_C m)
include(${root}/tests/replay/Wrap.cmake)
wrap_allocators(pinned)
