add_executable(worker worker/main.c)
target_compile_definitions(worker PRIVATE LOCKSTEP_SANITIZER="${LOCKSTEP_SANITIZER}"
                           LOCKSTEP_COMPILER="${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}")
target_link_libraries(worker PRIVATE oracle_backends oracle_all)
set_target_properties(worker PROPERTIES ENABLE_EXPORTS ON OUTPUT_NAME worker-${LOCKSTEP_SANITIZER}
                                        RUNTIME_OUTPUT_DIRECTORY ${LOCKSTEP_LIBEXEC})

# The command runs no backend itself, so it has no sanitized builds.
if(LOCKSTEP_SANITIZER STREQUAL "none")
  file(GLOB sources CONFIGURE_DEPENDS *.c model/*.c)
  add_executable(oracle ${sources})
  target_link_libraries(oracle PRIVATE fuzz_campaign oracle_commands triage oracle_all)
  add_dependencies(oracle worker)
endif()
