// Fills a window of a pitched grid, and copies part of it to another.
#include <sycl/sycl.hpp>

#include <cstdio>
#include <vector>

int main() {
  constexpr size_t pitch = 8, rows = 4;
  sycl::queue q{sycl::property::queue::in_order{}};
  int *grid = sycl::malloc_device<int>(pitch * rows, q), *copy = sycl::malloc_device<int>(pitch * rows, q);
  q.fill(grid, 0, pitch * rows);
  q.fill(copy, -1, pitch * rows);
  q.ext_oneapi_fill2d(grid, pitch, 7, 4, 2);
  q.ext_oneapi_copy2d(grid, pitch, copy, pitch, 6, 3);
  std::vector<int> got(pitch * rows);
  q.copy(copy, got.data(), got.size()).wait();
  sycl::free(grid, q);
  sycl::free(copy, q);
  for (size_t i = 0; i < got.size(); i++) {
    size_t x = i % pitch, y = i / pitch;
    if (got[i] != (x < 4 && y < 2 ? 7 : x < 6 && y < 3 ? 0 : -1))
      return std::printf("FAIL cell %zu\n", i), 1;
  }
  std::puts("ok pitched_grid");
}
