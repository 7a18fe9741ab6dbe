# Each file in targets/ becomes, under LOCKSTEP_LIBEXEC:
#   libfuzzer/NAME and afl/NAME   from the AddressSanitizer build
#   afl/NAME-mutator.so           from the plain build, since afl-fuzz itself loads it
file(GLOB generator CONFIGURE_DEPENDS generate/*.c)

# The generator holds the text of each model that it cuts motifs from.
file(GLOB models CONFIGURE_DEPENDS generate/models/*.case)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${models})
list(LENGTH models model_count)
foreach(model IN LISTS models)
  file(READ ${model} bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes ${bytes})
  string(APPEND model_texts "(const char[]){${bytes}0},\n")
endforeach()
file(CONFIGURE OUTPUT model_texts.c CONTENT [[
#include <stddef.h>
const char *const model_texts[] = {@model_texts@};
const size_t model_text_count = @model_count@;
]] @ONLY)
list(APPEND generator ${CMAKE_CURRENT_BINARY_DIR}/model_texts.c)

add_library(fuzz_generate STATIC ${generator})
target_link_libraries(fuzz_generate PRIVATE oracle_check)

file(GLOB target_sources CONFIGURE_DEPENDS targets/*.c)
foreach(source IN LISTS target_sources)
  cmake_path(GET source STEM name)
  list(APPEND targets ${name})
endforeach()
set(structured_targets ${targets})
list(REMOVE_ITEM structured_targets reader onnx npy)
set(LOCKSTEP_TARGETS ${targets} PARENT_SCOPE)
set(LOCKSTEP_STRUCTURED_TARGETS ${structured_targets} PARENT_SCOPE)

list(TRANSFORM targets REPLACE "(.+)" "X(\\1)" OUTPUT_VARIABLE each_target)
list(JOIN each_target " " each_target)
add_library(fuzz_targets STATIC ${target_sources})
target_compile_options(fuzz_targets PUBLIC "-DEACH_TARGET(X)=${each_target}")
target_link_libraries(fuzz_targets PUBLIC fuzz_generate)

# Makes `program` one that is about the target `name`.
function(lockstep_choose_target program name)
  target_sources(${program} PRIVATE ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/engine/this_target.c)
  target_compile_definitions(${program} PRIVATE THIS_TARGET=${name}_target)
endfunction()

file(GLOB sources CONFIGURE_DEPENDS shared/*.c)
add_library(fuzz_shared STATIC ${sources})
target_link_libraries(fuzz_shared PRIVATE fuzz_generate triage)

file(GLOB sources CONFIGURE_DEPENDS harness/*.c)
add_library(fuzz_harness STATIC ${sources})
target_link_libraries(fuzz_harness PUBLIC fuzz_generate oracle_check PRIVATE OpenMP::OpenMP_C)

if(LOCKSTEP_SANITIZER STREQUAL "none")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS campaign/*.c cluster/*.c)
  add_library(fuzz_campaign STATIC ${sources})
  target_link_libraries(fuzz_campaign PUBLIC fuzz_targets fuzz_shared triage oracle_backends OpenMP::OpenMP_C)
endif()

if(LOCKSTEP_SANITIZED_BUILDS)
  foreach(name IN LISTS structured_targets)
    add_library(${name}_mutator MODULE engine/afl_mutator.c)
    lockstep_choose_target(${name}_mutator ${name})
    target_link_libraries(${name}_mutator PRIVATE fuzz_shared fuzz_targets fuzz_generate oracle_check oracle_case lockstep)
    target_link_options(${name}_mutator PRIVATE LINKER:--no-undefined)
    set_target_properties(${name}_mutator PROPERTIES PREFIX "" OUTPUT_NAME ${name}-mutator
                          LIBRARY_OUTPUT_DIRECTORY ${LOCKSTEP_LIBEXEC}/afl)
  endforeach()
endif()

# The flags of the whole build give the sanitizer and the coverage here.
if(LOCKSTEP_FUZZING_ENGINE)
  add_library(fuzz_entry OBJECT engine/entry.c engine/guard.c engine/libfuzzer.c)
  target_link_libraries(fuzz_entry PUBLIC fuzz_targets fuzz_shared oracle_backends)
  add_custom_target(fuzzers)
  separate_arguments(engine UNIX_COMMAND "${LOCKSTEP_FUZZING_ENGINE}")
  foreach(name IN LISTS targets)
    add_executable(${name}_fuzzer)
    lockstep_choose_target(${name}_fuzzer ${name})
    if(name IN_LIST structured_targets)
      target_sources(${name}_fuzzer PRIVATE engine/libfuzzer_mutator.c)
    endif()
    target_link_libraries(${name}_fuzzer PRIVATE fuzz_entry fuzz_targets fuzz_shared oracle_backends triage oracle_all ${engine})
    set_target_properties(${name}_fuzzer PROPERTIES LINKER_LANGUAGE CXX)
    add_dependencies(fuzzers ${name}_fuzzer)
  endforeach()
endif()

if(NOT LOCKSTEP_SANITIZER STREQUAL "address")
  return()
endif()

# Comparison tracing helps only a mutator that works on bytes, and is slow.
set(libfuzzer_coverage -fsanitize-coverage=inline-8bit-counters,pc-table)
set(libfuzzer_reader_coverage -fsanitize=fuzzer-no-link)
# libFuzzer is C++. Its runtime is private, so that a plugin can load a libstdc++ of any version.
set(libfuzzer_runtime -fsanitize=fuzzer -static-libstdc++ -Wl,--exclude-libs,libstdc++.a)
set(engines libfuzzer)

# AFL++'s runtime takes clang's own instrumentation, so one compiler serves both engines.
find_library(AFL_DRIVER AFLDriver PATH_SUFFIXES afl HINTS ENV AFL_PATH)
if(AFL_DRIVER)
  cmake_path(REPLACE_FILENAME AFL_DRIVER afl-compiler-rt.o OUTPUT_VARIABLE afl_object)
  set(afl_coverage -fsanitize-coverage=trace-pc-guard)
  set(afl_reader_coverage ${afl_coverage})
  set(afl_runtime ${AFL_DRIVER} ${afl_object})
  list(APPEND engines afl)
else()
  message(WARNING "The AFL++ targets are left out: libAFLDriver.a was not found")
endif()

# In a structured target, the case text's way in and out is not under test and takes a third of the
# time when sanitized. The raw targets and the unit tests run it with the sanitizers.
lockstep_add_case_library(oracle_case_quick -fno-sanitize=all)
add_library(fuzz_generate_quick OBJECT ${generator})
target_compile_options(fuzz_generate_quick PRIVATE -fno-sanitize=all)
set_source_files_properties(shared/features.c PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)

add_library(fuzz_entry OBJECT engine/entry.c engine/guard.c)
target_link_libraries(fuzz_entry PUBLIC fuzz_targets fuzz_shared oracle_backends)
foreach(engine IN LISTS engines)
  lockstep_add_library(lockstep_${engine} ${${engine}_coverage})
  lockstep_add_case_library(oracle_case_${engine} ${${engine}_reader_coverage})
  foreach(name IN LISTS targets)
    set(program ${engine}_${name})
    add_executable(${program} engine/${engine}.c)
    lockstep_choose_target(${program} ${name})
    set(case_library oracle_case_quick)
    if(NOT name IN_LIST structured_targets)
      set(case_library oracle_case_${engine})
    elseif(engine STREQUAL "libfuzzer")
      target_sources(${program} PRIVATE engine/libfuzzer_mutator.c)
    endif()
    target_link_libraries(${program} PRIVATE fuzz_entry fuzz_generate_quick fuzz_targets fuzz_shared
                          oracle_backends triage oracle_check ${case_library} lockstep_${engine}
                          ${${engine}_runtime})
    set_target_properties(${program} PROPERTIES ENABLE_EXPORTS ON OUTPUT_NAME ${name}
                          RUNTIME_OUTPUT_DIRECTORY ${LOCKSTEP_LIBEXEC}/${engine})
  endforeach()
endforeach()
