# SYCL tests under ctest, with no GPU:
#
#   cmake -B build -DCMAKE_CXX_COMPILER=icpx -DCMAKE_BUILD_TYPE=RelWithDebInfo
#   cmake --build build && ctest --test-dir build --output-on-failure
cmake_minimum_required(VERSION 3.22)
project(vectors CXX)

option(PLANT_BUGS "Add tests that pass on hardware and fail under urmock" OFF)

find_package(GTest REQUIRED)
include(urmock.cmake)
include(GoogleTest)
enable_testing()

add_executable(vectors_test vectors_test.cpp urmock_listener.cpp)
target_compile_options(vectors_test PRIVATE -fsycl)
target_link_options(vectors_test PRIVATE -fsycl)
target_link_libraries(vectors_test PRIVATE GTest::gtest_main ${CMAKE_DL_LIBS})
target_compile_definitions(vectors_test PRIVATE PLANT_BUGS=$<BOOL:${PLANT_BUGS}>)

gtest_discover_tests(vectors_test DISCOVERY_TIMEOUT 300)
