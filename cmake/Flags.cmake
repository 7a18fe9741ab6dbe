# The compiler flags of every target.
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/lib/include)
add_compile_definitions(_GNU_SOURCE LOCKSTEP_VERSION="${PROJECT_VERSION}")

# A switch over ops or shape rules has no default, so that one which misses a case stops the build.
add_compile_options(-Werror=switch)
if(LOCKSTEP_WERROR)
  add_compile_options(-Werror)
endif()

# These come after the user's flags, and so override them: every step must round as the ops say.
add_compile_options(-fno-fast-math -ffp-contract=off)
add_link_options(-fno-fast-math -fno-unsafe-math-optimizations)
# gcc 12 drops the rounding when it vectorises two neighbouring `(double)(float)x`.
if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
  add_compile_options(-fno-tree-slp-vectorize)
endif()
string(TOUPPER "CMAKE_C_FLAGS_${CMAKE_BUILD_TYPE}" flags_of_type)
foreach(flags CMAKE_C_FLAGS ${flags_of_type})
  string(REPLACE -Ofast -O3 ${flags} "${${flags}}")
endforeach()

if(LOCKSTEP_SANITIZER STREQUAL "address")
  set(sanitize -fsanitize=address,undefined -fno-sanitize-recover=all)
elseif(LOCKSTEP_SANITIZER STREQUAL "thread")
  set(sanitize -fsanitize=thread)
elseif(NOT LOCKSTEP_SANITIZER STREQUAL "none")
  message(FATAL_ERROR "LOCKSTEP_SANITIZER is none, address or thread")
endif()
if(sanitize)
  # Assertions stay on, and reports get file names and lines.
  add_compile_options(${sanitize} -fno-omit-frame-pointer -gline-tables-only -UNDEBUG)
  add_link_options(${sanitize} LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/no-cxx-exports.map)
endif()
