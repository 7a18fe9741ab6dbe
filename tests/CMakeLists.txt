# Every build runs the corpus and the C tests. The command line and the engines are tested once.
set(build ${LOCKSTEP_SANITIZER})
if(build STREQUAL "none")
  string(TOLOWER ${CMAKE_C_COMPILER_ID} build)
endif()

if(NOT LOCKSTEP_SANITIZER STREQUAL "none")
  set(launcher ${PROJECT_SOURCE_DIR}/ci/fixed-addresses)
endif()

set(corpus ${PROJECT_SOURCE_DIR}/corpus)
if(LOCKSTEP_SANITIZER STREQUAL "none")
  add_test(NAME ${build}.corpus COMMAND oracle diff --sanitizer none ${corpus})
endif()
if(LOCKSTEP_SANITIZED_BUILDS)
  foreach(sanitizer address thread)
    add_test(NAME ${sanitizer}.corpus COMMAND oracle diff --sanitizer ${sanitizer} ${corpus})
  endforeach()
endif()

# ONNX's own node tests are not part of the project.
set(LOCKSTEP_ONNX_TESTS ${PROJECT_SOURCE_DIR}/../shared/onnx-node CACHE PATH
    "ONNX test folders to run, if they are there")
if(LOCKSTEP_SANITIZED_BUILDS)
  add_test(NAME onnx-node COMMAND oracle diff ${LOCKSTEP_ONNX_TESTS})
  if(NOT IS_DIRECTORY ${LOCKSTEP_ONNX_TESTS})
    set_property(TEST onnx-node PROPERTY DISABLED ON)
  endif()
endif()

pkg_check_modules(TESTING IMPORTED_TARGET cmocka mpfr)
if(NOT TESTING_FOUND)
  message(STATUS "The C tests need cmocka and MPFR, which `ci/setup --tests` installs")
  return()
endif()

add_compile_options(-Wno-unused-parameter)
add_compile_definitions(LOCKSTEP_SOURCE="${PROJECT_SOURCE_DIR}")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_subdirectory(formats/release-1)

add_library(test_support STATIC support/support.c support/edges.c support/exact.c support/fused.c)
target_link_libraries(test_support PUBLIC fuzz_harness fuzz_shared fuzz_targets fuzz_generate oracle_backends triage oracle_all
                      PkgConfig::TESTING)

function(add_c_test name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE test_support)
  add_test(NAME ${build}.${name} COMMAND ${launcher} $<TARGET_FILE:${name}>)
  set_property(TEST ${build}.${name} PROPERTY ENVIRONMENT OMP_WAIT_POLICY=passive KMP_BLOCKTIME=0)
endfunction()

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
     lib/*.c properties/*.c oracle/*.c contract/*.c triage/*.c harness/*.c)
foreach(source IN LISTS sources)
  string(REGEX REPLACE "(.*)/(.*)\\.c" "\\1.\\2" name ${source})
  add_c_test(${name} ${source})
endforeach()

foreach(allocator malloc calloc realloc aligned_alloc)
  target_link_options(lib.memory PRIVATE LINKER:--wrap=${allocator})
endforeach()

target_link_options(harness.examine PRIVATE LINKER:--wrap=calloc)

add_executable(replay replay/main.c replay/misuse.c)
if(TARGET lockstep_libfuzzer)
  # So that bench/mutants compiles each mutant once.
  target_link_libraries(replay PRIVATE oracle_check oracle_case lockstep_libfuzzer)
else()
  target_link_libraries(replay PRIVATE oracle_all)
endif()
include(replay/Wrap.cmake)
wrap_allocators(replay)
if(LOCKSTEP_SANITIZER STREQUAL "address")
  add_test(NAME ${build}.harassed-corpus COMMAND ${launcher} $<TARGET_FILE:replay> --harass ${corpus})
  set_property(TEST ${build}.harassed-corpus
               PROPERTY ENVIRONMENT OMP_WAIT_POLICY=passive KMP_BLOCKTIME=0)
endif()

foreach(target IN LISTS LOCKSTEP_STRUCTURED_TARGETS)
  add_c_test(mutator.${target} fuzz/mutator.c)
  lockstep_choose_target(mutator.${target} ${target})
endforeach()

add_c_test(fuzz.packs fuzz/packs.c)
add_c_test(fuzz.sampler fuzz/sampler.c)
add_c_test(mutator.types fuzz/types.c fuzz/mutants.c)
add_c_test(mutator.layers fuzz/layers.c fuzz/mutants.c)
add_c_test(mutator.plan fuzz/motifs.c fuzz/mutants.c)
add_c_test(mutator.spellings fuzz/spellings.c fuzz/mutants.c)
add_c_test(mutator.hazards fuzz/reach.c fuzz/hazards.c fuzz/mutants.c)

if(NOT LOCKSTEP_SANITIZED_BUILDS)
  return()
endif()

foreach(name casts functions huge_sum)
  string(REPLACE _ - program exhaustive-${name})
  add_executable(${program} exhaustive/${name}.c)
  target_link_libraries(${program} PRIVATE test_support OpenMP::OpenMP_C m)
endforeach()

file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} cli/*.sh shipping/*.sh)
list(FILTER scripts EXCLUDE REGEX "/(harness|oldest-cmake|pip)\\.sh$")
function(add_script_test name script)
  add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script} $<TARGET_FILE:oracle> ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 1200)
endfunction()
foreach(script IN LISTS scripts)
  string(REGEX REPLACE "(.*)/(.*)\\.sh" "\\1.\\2" name ${script})
  add_script_test(${name} ${script})
endforeach()

foreach(name triage verdicts)
  add_script_test(cli.${name}-browser cli/${name}.sh)
  set_property(TEST cli.${name} PROPERTY ENVIRONMENT EXCEPT=in_a_browser)
  set_property(TEST cli.${name}-browser PROPERTY ENVIRONMENT ONLY=in_a_browser)
endforeach()

# ci/test leaves the tests with these two labels to --peers. A `peers` test needs a tool that only
# that flag installs.
set_property(TEST cli.all-clear cli.sizes shipping.oss-fuzz PROPERTY LABELS slow)
set_property(TEST cli.plugin-build cli.slurm cli.triage-browser cli.verdicts-browser
             shipping.install shipping.same-bits PROPERTY LABELS peers)

if(LOCKSTEP_PEERS)
  foreach(peer numpy torch torch-compile onnxruntime jax ggml)
    add_script_test(peers.${peer} peers/backend.sh ${LOCKSTEP_PEERS} ${peer})
    set_property(TEST peers.${peer} PROPERTY LABELS peers)
  endforeach()
  foreach(peer openvino onednn)
    add_script_test(peers.${peer} peers/${peer}.sh ${LOCKSTEP_PEERS})
    set_property(TEST peers.${peer} PROPERTY LABELS peers)
  endforeach()
  foreach(peer openvino onednn onednn-blocked xnnpack torch-compile)
    add_script_test(peers.${peer}-found peers/found.sh ${LOCKSTEP_PEERS} ${peer})
    set_property(TEST peers.${peer}-found PROPERTY LABELS peers)
  endforeach()
  foreach(peer torch torch-compile onnxruntime jax)
    add_script_test(peers.${peer}-reports peers/reports.sh ${LOCKSTEP_PEERS} ${peer})
    set_property(TEST peers.${peer}-reports PROPERTY LABELS peers)
  endforeach()
  add_script_test(peers.onnx peers/onnx.sh ${LOCKSTEP_PEERS})
  set_property(TEST peers.onnx PROPERTY LABELS peers)
  add_script_test(peers.xnnpack peers/xnnpack.sh)
  add_script_test(peers.mlx peers/mlx.sh ${LOCKSTEP_PEERS}/mlx ${LOCKSTEP_PEERS}/mlx-compiler)
  add_script_test(peers.mlx-found peers/found.sh ${LOCKSTEP_PEERS}/mlx mlx)
  set_property(TEST peers.xnnpack peers.mlx peers.mlx-found PROPERTY LABELS peers)
  add_script_test(peers.first-steps peers/first-steps.sh ${LOCKSTEP_PEERS})
  add_script_test(peers.first-campaigns peers/first-steps.sh ${LOCKSTEP_PEERS})
  set_tests_properties(peers.first-steps PROPERTIES LABELS peers ENVIRONMENT EXCEPT=fuzzing)
  set_tests_properties(peers.first-campaigns PROPERTIES LABELS peers ENVIRONMENT ONLY=fuzzing)
  add_script_test(peers.own-file peers/own-file.sh ${LOCKSTEP_PEERS})
  set_property(TEST peers.own-file PROPERTY LABELS peers)
  set(references ${CMAKE_CURRENT_SOURCE_DIR}/peers/references)
  add_test(NAME peers.references
           COMMAND ${LOCKSTEP_PEERS}/bin/python -B -m pytest -q -p no:cacheprovider ${references})
  add_test(NAME peers.traced-values
           COMMAND ${LOCKSTEP_PEERS}/bin/python -B ${references}/agree_with_eager.py $<TARGET_FILE:oracle>)
  add_test(NAME peers.python COMMAND ${LOCKSTEP_PEERS}/bin/python -B -m pytest -q -p no:cacheprovider
                                     ${CMAKE_CURRENT_SOURCE_DIR}/python)
  set_tests_properties(peers.python peers.references peers.traced-values
                       PROPERTIES LABELS peers ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
  add_script_test(peers.ggml-products peers/ggml-products.sh ${LOCKSTEP_PEERS})
  set_property(TEST peers.ggml-products PROPERTY LABELS peers)
  foreach(peer numpy torch torch-compile jax)
    add_script_test(peers.${peer}-types peers/types.sh ${LOCKSTEP_PEERS} ${peer})
    set_property(TEST peers.${peer}-types PROPERTY LABELS peers)
  endforeach()
  add_test(NAME peers.witnesses
           COMMAND ${LOCKSTEP_PEERS}/bin/python -B ${PROJECT_SOURCE_DIR}/bench/functions/witnesses.py)
  set_property(TEST peers.witnesses PROPERTY LABELS peers)
  foreach(peer torch torch-compile jax)
    add_script_test(peers.${peer}-gradients peers/gradients.sh ${LOCKSTEP_PEERS} ${peer})
    set_property(TEST peers.${peer}-gradients PROPERTY LABELS peers)
  endforeach()
  add_script_test(shipping.oldest-cmake shipping/oldest-cmake.sh ${LOCKSTEP_PEERS}/oldest-cmake)
  set_property(TEST shipping.oldest-cmake PROPERTY LABELS peers)
  add_script_test(shipping.pip shipping/pip.sh ${LOCKSTEP_PEERS}/oldest-python ${LOCKSTEP_PEERS})
  set_tests_properties(shipping.pip PROPERTIES LABELS peers PROCESSORS 2)
endif()

foreach(engine libfuzzer afl)
  foreach(target IN LISTS LOCKSTEP_TARGETS)
    add_test(NAME ${engine}.${target}
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/fuzz/engine.sh $<TARGET_FILE:oracle> ${engine} ${target})
  endforeach()
endforeach()
add_test(NAME faults-give-no-coverage
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/fuzz/no-hints.sh
                 ${PROJECT_BINARY_DIR}/address/oracle/liboracle_backends.a)
