# SYCL tests under ctest, with no GPU. PREFIX is where urmock is installed, or the folder bin of a clone.
#
#   cmake -B build -DCMAKE_PREFIX_PATH=PREFIX -DCMAKE_CXX_COMPILER=icpx -DCMAKE_BUILD_TYPE=RelWithDebInfo
#   cmake --build build && ctest --test-dir build --output-on-failure
cmake_minimum_required(VERSION 3.22)
project(vectors CXX)

option(PLANT_BUGS "Add tests that pass on hardware and fail under urmock" OFF)

find_package(GTest REQUIRED)
find_package(urmock REQUIRED)
enable_testing()

add_executable(vectors_test vectors_test.cpp)
target_compile_options(vectors_test PRIVATE -fsycl)
target_link_options(vectors_test PRIVATE -fsycl)
target_link_libraries(vectors_test PRIVATE urmock::urmock GTest::gtest_main)
target_compile_definitions(vectors_test PRIVATE PLANT_BUGS=$<BOOL:${PLANT_BUGS}>)

urmock_discover_tests(vectors_test FLAGS
  --timeout 5m
  --report ${CMAKE_BINARY_DIR}/urmock/%e.%p.json
  --trace ${CMAKE_BINARY_DIR}/urmock/%e.%p.jsonl)
