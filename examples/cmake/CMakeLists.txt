# SYCL tests under ctest, with no GPU:
#
#   cmake -B build -DCMAKE_CXX_COMPILER=icpx -DCMAKE_BUILD_TYPE=RelWithDebInfo
#   cmake --build build && ctest --test-dir build --output-on-failure
cmake_minimum_required(VERSION 3.22)
project(vectors CXX)

option(PLANT_BUGS "Add tests that pass on hardware and fail under urmock" OFF)

find_package(GTest REQUIRED)
find_program(URMOCK urmock REQUIRED)
include(GoogleTest)
enable_testing()

add_executable(vectors_test vectors_test.cpp urmock_listener.cpp)
target_compile_options(vectors_test PRIVATE -fsycl)
target_link_options(vectors_test PRIVATE -fsycl)
target_link_libraries(vectors_test PRIVATE GTest::gtest_main ${CMAKE_DL_LIBS})
target_compile_definitions(vectors_test PRIVATE PLANT_BUGS=$<BOOL:${PLANT_BUGS}>)

# ctest starts the target through this command. Listing the tests does not touch the
# device, and neither do some of them, hence --allow-unused.
set_property(TARGET vectors_test PROPERTY CROSSCOMPILING_EMULATOR
  ${URMOCK} run --allow-unused --timeout 5m
  --report ${CMAKE_BINARY_DIR}/urmock/%e.%p.json
  --trace ${CMAKE_BINARY_DIR}/urmock/%e.%p.jsonl
  --)
gtest_discover_tests(vectors_test DISCOVERY_TIMEOUT 300)
