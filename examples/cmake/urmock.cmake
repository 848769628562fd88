# Include this once, before any target or test, to run every test of a project under urmock.
include_guard(GLOBAL)
find_program(URMOCK urmock REQUIRED)

# Listing the tests does not touch the device, and neither do some of them, hence --allow-unused.
set(URMOCK_LAUNCHER
  ${URMOCK} run --allow-unused --timeout 5m
  --report ${CMAKE_BINARY_DIR}/urmock/%e.%p.json
  --trace ${CMAKE_BINARY_DIR}/urmock/%e.%p.jsonl
  --)
set_property(GLOBAL PROPERTY URMOCK_LAUNCHER ${URMOCK_LAUNCHER})

# gtest_discover_tests starts a target through the property that this variable gives it.
if(CMAKE_VERSION VERSION_LESS 3.29)
  set(CMAKE_CROSSCOMPILING_EMULATOR ${URMOCK_LAUNCHER})
else()
  set(CMAKE_TEST_LAUNCHER ${URMOCK_LAUNCHER})
endif()

# CMake's add_test uses that property only if the command is the bare name of a target. This
# one also covers $<TARGET_FILE:t>, a path, and a script that starts the program.
function(add_test)
  if(NOT ARGV0 STREQUAL "NAME")
    set(code [[NAME "${ARGV0}" COMMAND]])
    set(previous COMMAND)
  else()
    set(code NAME)
    set(previous NAME)
  endif()
  get_property(launcher GLOBAL PROPERTY URMOCK_LAUNCHER)
  set(launched FALSE)
  math(EXPR last "${ARGC} - 1")
  foreach(i RANGE 1 ${last})
    set(word "${ARGV${i}}")
    if(previous STREQUAL "COMMAND" AND NOT launched)
      string(APPEND code [[ ${launcher}]])
      set(launched TRUE)
      # The target may be added after its test.
      if(word MATCHES "^[A-Za-z0-9_.:+-]+$")
        set(exists "$<TARGET_EXISTS:${word}>")
        set(word "$<${exists}:$<TARGET_FILE:${word}>>$<$<NOT:${exists}>:${word}>")
      endif()
    endif()
    # A quoted variable passes any argument on as it is, also an empty one or a list.
    set(word${i} "${word}")
    string(APPEND code " \"\${word${i}}\"")
    set(previous "${word}")
  endforeach()
  cmake_language(EVAL CODE "_add_test(${code})")
endfunction()
