# These name no build of the library: each program picks its own.

file(GLOB sources CONFIGURE_DEPENDS support/*.c)
add_library(oracle_support STATIC ${sources})
target_link_libraries(oracle_support PRIVATE m)

cmake_path(GET ONNX_PROTO PARENT_PATH onnx_folder)
add_custom_command(OUTPUT onnx.pb-c.c onnx.pb-c.h DEPENDS ${ONNX_PROTO}
                   COMMAND ${PROTOC_C} --proto_path=${onnx_folder} --c_out=. onnx.proto)
add_library(onnx_messages STATIC onnx.pb-c.c)
target_include_directories(onnx_messages SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(onnx_messages PUBLIC PkgConfig::PROTOBUF_C)

# Makes a build of the code for cases and other formats, with any further arguments as compile options.
function(lockstep_add_case_library name)
  set(here ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${here}/case/*.c ${here}/formats/*.c)
  add_library(${name} STATIC ${sources})
  target_compile_options(${name} PRIVATE ${ARGN})
  target_link_libraries(${name} PRIVATE oracle_support onnx_messages PkgConfig::XXHASH PkgConfig::JANSSON m)
endfunction()

lockstep_add_case_library(oracle_case)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS backends/*.c contract/*.c check/*.c sweep/block/*.c worker/*.c)
list(FILTER sources EXCLUDE REGEX "/(sanitizers|registry)\\.c$|/(faulty|liberal)/")
add_library(oracle_check STATIC ${sources})
target_link_libraries(oracle_check PUBLIC PkgConfig::JANSSON onnx_messages PRIVATE oracle_support OpenMP::OpenMP_C m ${CMAKE_DL_LIBS})
target_sources(oracle_check INTERFACE ${CMAKE_CURRENT_SOURCE_DIR}/check/sanitizers.c)

add_library(oracle_all INTERFACE)
target_link_libraries(oracle_all INTERFACE oracle_check oracle_case lockstep)

# No build of the planted faults has coverage, and their arithmetic is a copy that has none either.
file(GLOB sources CONFIGURE_DEPENDS backends/registry.c backends/faulty/*.c backends/liberal/*.c)
set(ref ${PROJECT_SOURCE_DIR}/lib/ref)
add_library(oracle_backends STATIC ${sources} ${ref}/scalar.c ${ref}/convert.c ${ref}/integers.c
            ${ref}/power.c)
foreach(name elementwise round wrap cast integer_cell power)
  target_compile_definitions(oracle_backends PRIVATE ls_ref_${name}=faulty_${name})
endforeach()

# What the command alone needs.
if(LOCKSTEP_SANITIZER STREQUAL "none")
  file(GLOB sources CONFIGURE_DEPENDS choice/*.c probe/*.c sweep/run/*.c)
  add_library(oracle_commands STATIC ${sources})
  target_link_libraries(oracle_commands PUBLIC oracle_backends oracle_check OpenMP::OpenMP_C)
endif()
