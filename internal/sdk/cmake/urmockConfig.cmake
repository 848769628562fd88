# The CMake package of urmock, for find_package(urmock). It finds its files from its own place, so
# the folder that holds them all can be moved.
#
#   urmock::urmock           the library and its headers, for tests that hook calls
#   urmock::command          the urmock command
#   urmock_add_test          registers one test that runs under "urmock run"
#   urmock_discover_tests    registers each case of a GoogleTest binary as such a test
#   urmock_wrap_all_tests    has every test that is registered later run in that way
if(CMAKE_VERSION VERSION_LESS 3.18)
  set(urmock_FOUND FALSE)
  set(urmock_NOT_FOUND_MESSAGE "urmock needs CMake 3.18 or later")
  return()
endif()
cmake_policy(VERSION 3.18...3.22)

if(NOT TARGET urmock::urmock)
  get_filename_component(_urmock_prefix "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
  get_filename_component(_urmock_prefix "${_urmock_prefix}/../../.." ABSOLUTE)
  add_library(urmock::urmock SHARED IMPORTED)
  set_target_properties(urmock::urmock PROPERTIES
    IMPORTED_LOCATION "${_urmock_prefix}/lib/liburmock.so"
    IMPORTED_SONAME liburmock.so
    INTERFACE_INCLUDE_DIRECTORIES "${_urmock_prefix}/include"
    INTERFACE_LINK_LIBRARIES "${CMAKE_DL_LIBS}")
  get_property(_urmock_languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  if(CXX IN_LIST _urmock_languages)
    set_property(TARGET urmock::urmock PROPERTY INTERFACE_COMPILE_FEATURES cxx_std_17)
  endif()

  # The library in lib is a link to the one that lies beside the command.
  get_filename_component(_urmock_bin "${_urmock_prefix}/lib/liburmock.so" REALPATH)
  get_filename_component(_urmock_bin "${_urmock_bin}" DIRECTORY)
  add_executable(urmock::command IMPORTED)
  set_property(TARGET urmock::command PROPERTY IMPORTED_LOCATION "${_urmock_bin}/urmock")
  # An imported target is seen only in its own folder, and the functions may be called from any.
  set_property(GLOBAL PROPERTY _URMOCK_COMMAND "${_urmock_bin}/urmock")
  unset(_urmock_prefix)
  unset(_urmock_languages)
  unset(_urmock_bin)
endif()

# Sets the variable result to the words that start a program under urmock, with the other
# arguments as flags.
function(_urmock_launcher result)
  get_property(command GLOBAL PROPERTY _URMOCK_COMMAND)
  set(${result} "${command}" run ${ARGN} -- PARENT_SCOPE)
endfunction()

# Sets the variable result to the name of the property through which gtest_discover_tests starts a target.
function(_urmock_launcher_property result)
  if(CMAKE_VERSION VERSION_LESS 3.29)
    set(${result} CROSSCOMPILING_EMULATOR PARENT_SCOPE)
  else()
    set(${result} TEST_LAUNCHER PARENT_SCOPE)
  endif()
endfunction()

# Sets the variable result to code for the arguments of add_test. They are in the caller's
# variables word0, word1 and so on, and its variable launcher goes in front of the command. The code
# quotes a variable for each, which passes on any argument as it is, also an empty one or a list.
function(_urmock_test_arguments result count)
  set(code "")
  set(previous "")
  set(launched FALSE)
  math(EXPR last "${count} - 1")
  foreach(i RANGE ${last})
    set(word "${word${i}}")
    if(previous STREQUAL "COMMAND" AND NOT launched)
      string(APPEND code [[ ${launcher}]])
      set(launched TRUE)
      # A name may be that of a target, which may be added after its test.
      if(word MATCHES "^[A-Za-z0-9_.:+-]+$")
        set(exists "$<TARGET_EXISTS:${word}>")
        set(word${i} "$<${exists}:$<TARGET_FILE:${word}>>$<$<NOT:${exists}>:${word}>" PARENT_SCOPE)
      endif()
    endif()
    string(APPEND code " \"\${word${i}}\"")
    set(previous "${word}")
  endforeach()
  set(${result} "${code}" PARENT_SCOPE)
endfunction()

# urmock_add_test(NAME name COMMAND command [arg...] [option of add_test...] [FLAGS flag...])
function(urmock_add_test)
  if(NOT ARGV0 STREQUAL "NAME" OR NOT "COMMAND" IN_LIST ARGV)
    message(FATAL_ERROR "usage: urmock_add_test(NAME name COMMAND command [arg...] [FLAGS flag...])")
  endif()
  set(end ${ARGC})
  set(flags "")
  math(EXPR last "${ARGC} - 1")
  foreach(i RANGE ${last})
    set(word${i} "${ARGV${i}}")
    if(i GREATER end)
      list(APPEND flags "${ARGV${i}}")
    elseif(word${i} STREQUAL "FLAGS")
      set(end ${i})
    endif()
  endforeach()
  _urmock_launcher(launcher ${flags})
  _urmock_test_arguments(arguments ${end})
  get_property(wrapping GLOBAL PROPERTY _URMOCK_LAUNCHER SET)
  if(wrapping)
    cmake_language(EVAL CODE "_add_test(${arguments})")
  else()
    cmake_language(EVAL CODE "add_test(${arguments})")
  endif()
endfunction()

# urmock_discover_tests(target [option of gtest_discover_tests...] [FLAGS flag...])
function(urmock_discover_tests target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" FLAGS)
  # Listing the cases does not use the device, and neither do some of them.
  _urmock_launcher(launcher --allow-unused ${arg_FLAGS})
  _urmock_launcher_property(property)
  set_property(TARGET ${target} PROPERTY ${property} ${launcher})
  include(GoogleTest)
  # Loading a SYCL runtime on a busy machine can take longer than CMake's five seconds.
  if(NOT "DISCOVERY_TIMEOUT" IN_LIST arg_UNPARSED_ARGUMENTS)
    list(APPEND arg_UNPARSED_ARGUMENTS DISCOVERY_TIMEOUT 300)
  endif()
  gtest_discover_tests(${target} ${arg_UNPARSED_ARGUMENTS})
endfunction()

# urmock_wrap_all_tests([FLAGS flag...]), once, in the top folder and before any target or test
function(urmock_wrap_all_tests)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "" FLAGS)
  get_property(wrapping GLOBAL PROPERTY _URMOCK_LAUNCHER SET)
  if(wrapping OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "usage, once: urmock_wrap_all_tests([FLAGS flag...])")
  endif()
  _urmock_launcher(launcher --allow-unused ${arg_FLAGS})
  set_property(GLOBAL PROPERTY _URMOCK_LAUNCHER ${launcher})
  _urmock_launcher_property(property)
  set(CMAKE_${property} ${launcher} PARENT_SCOPE)

  # CMake's add_test uses that property only if the command is the bare name of a target. This
  # one also covers $<TARGET_FILE:t>, a path, and a script that starts the program.
  function(add_test)
    set(words 0)
    math(EXPR last "${ARGC} - 1")
    foreach(i RANGE ${last})
      # The short form, add_test(name command arg...), is turned into the long one.
      if(NOT ARGV0 STREQUAL "NAME" AND i LESS 2)
        set(keywords NAME COMMAND)
        list(GET keywords ${i} word${words})
        math(EXPR words "${words} + 1")
      endif()
      set(word${words} "${ARGV${i}}")
      math(EXPR words "${words} + 1")
    endforeach()
    get_property(launcher GLOBAL PROPERTY _URMOCK_LAUNCHER)
    _urmock_test_arguments(arguments ${words})
    cmake_language(EVAL CODE "_add_test(${arguments})")
  endfunction()
endfunction()
