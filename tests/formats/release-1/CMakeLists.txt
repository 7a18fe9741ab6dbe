# What users built for release 1, compiled with that release's headers and run on this build.
function(use_released_headers target)
  target_include_directories(${target} BEFORE PRIVATE include)
endfunction()

function(add_program name library)
  add_executable(${name} program.c)
  target_link_libraries(${name} PRIVATE ${library})
  add_test(NAME ${build}.${name} COMMAND ${launcher} $<TARGET_FILE:${name}>)
endfunction()

add_program(release-1.static lockstep)
use_released_headers(release-1.static)
if(NOT TARGET lockstep_shared)
  return()
endif()
add_program(release-1.shared lockstep_shared)
use_released_headers(release-1.shared)
# The same source must also compile with the current headers.
add_program(release-1.recompiled lockstep)

add_executable(release-1.abi abi.c)
use_released_headers(release-1.abi)
add_executable(release-1.current-abi abi.c)
add_test(NAME ${build}.release-1.abi
         COMMAND bash -c "diff <(\"$0\") <(\"$1\")" $<TARGET_FILE:release-1.abi>
                 $<TARGET_FILE:release-1.current-abi>)

# tests/shipping/released.sh runs these.
add_library(kernel_plugin MODULE kernel_plugin.c compute.c)
add_library(graph_plugin MODULE graph_plugin.c compute.c)
add_library(narrow_plugin MODULE narrow_plugin.c)
foreach(plugin kernel_plugin graph_plugin narrow_plugin)
  use_released_headers(${plugin})
  target_link_libraries(${plugin} PRIVATE m)
  set_target_properties(${plugin} PROPERTIES PREFIX "")
endforeach()
