# lockstep_add_plugin(NAME SOURCES file... [LIBRARIES library...])
#
# Makes NAME.so as an ordinary MODULE target, which takes target_compile_options and the like, and
# then, with the same sources and flags, the builds for the sanitizers and the engines beside it.
# Only SOURCES are instrumented, so the code under test belongs there and not in LIBRARIES.
function(lockstep_add_plugin name)
  cmake_parse_arguments(PARSE_ARGV 1 plugin "" "" "SOURCES;LIBRARIES")
  if(NOT plugin_SOURCES OR plugin_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "Usage: lockstep_add_plugin(NAME SOURCES file... [LIBRARIES library...])")
  endif()
  set(here ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  add_library(${name} MODULE ${plugin_SOURCES})
  set_target_properties(${name} PROPERTIES PREFIX "")
  target_include_directories(${name} PRIVATE ${here}/include)
  target_link_libraries(${name} PRIVATE ${plugin_LIBRARIES} m)

  set(flags)
  foreach(library IN LISTS plugin_LIBRARIES)
    if(NOT TARGET ${library})
      if(NOT library MATCHES "^[-/]")
        set(library -l${library})
      endif()
      list(APPEND flags ${library})
      continue()
    endif()
    get_target_property(type ${library} TYPE)
    if(NOT type STREQUAL "INTERFACE_LIBRARY")
      list(APPEND flags $<TARGET_LINKER_FILE:${library}>
           -Wl,-rpath,$<TARGET_LINKER_FILE_DIR:${library}>)
    endif()
  endforeach()
  separate_arguments(common UNIX_COMMAND "${CMAKE_C_FLAGS} ${CMAKE_CXX_FLAGS}")
  set(includes $<TARGET_PROPERTY:${name},INCLUDE_DIRECTORIES>)
  set(definitions $<TARGET_PROPERTY:${name},COMPILE_DEFINITIONS>)
  list(FILTER plugin_SOURCES EXCLUDE REGEX "\\.(h|hh|hpp|inc)$")
  add_custom_command(TARGET ${name} POST_BUILD
    COMMAND ${here}/../../bin/oracle plugin build ${plugin_SOURCES} --keep-plain
            --out $<TARGET_FILE:${name}> -- ${common}
            "-I$<JOIN:${includes},;-I>" "$<$<BOOL:${definitions}>:-D$<JOIN:${definitions},;-D>>"
            "$<TARGET_PROPERTY:${name},COMPILE_OPTIONS>" ${flags}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMAND_EXPAND_LISTS VERBATIM)
endfunction()

# lockstep_add_test(NAME PLUGIN target CORPUS folder... [OPTIONS option...])
#
# A ctest that runs `oracle diff` on the cases, with a plugin from lockstep_add_plugin as the backend.
# Relative paths, also among the OPTIONS, start from the current source folder.
function(lockstep_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" PLUGIN "CORPUS;OPTIONS")
  if(NOT test_PLUGIN OR NOT test_CORPUS OR test_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "Usage: lockstep_add_test(NAME PLUGIN target CORPUS folder... [OPTIONS option...])")
  endif()
  add_test(NAME ${name}
    COMMAND ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../bin/oracle diff
            --backend $<TARGET_FILE:${test_PLUGIN}> ${test_OPTIONS} -- ${test_CORPUS}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
endfunction()
