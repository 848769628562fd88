// Writes through ranged accessors on sub-buffers: one with an offset, and one whose
// rows are narrower than the buffer's.
#include <sycl/sycl.hpp>

#include <cstdio>
#include <vector>

int main() {
  constexpr size_t side = 64, half = side * side / 2;
  std::vector<int> line(side * side, -1), grid(side * side, -1);
  {
    sycl::queue q;
    sycl::buffer<int> whole{line.data(), line.size()};
    sycl::buffer<int> part{whole, half, 256};
    q.submit([&](sycl::handler &h) {
      sycl::accessor v{part, h, sycl::range<1>{16}, sycl::id<1>{100}};
      h.parallel_for(16, [=](sycl::id<1> i) { v[i] += 2 + i; });
    });
    sycl::buffer<int, 2> plane{grid.data(), {side, side}};
    sycl::buffer<int, 2> rows{plane, {side / 2, 0}, {8, side}};
    q.submit([&](sycl::handler &h) {
      sycl::accessor v{rows, h, sycl::range<2>{4, 4}};
      h.parallel_for(sycl::range<2>{4, 4}, [=](sycl::id<2> i) { v[i] += 8; });
    });
  }
  int bad = 0;
  for (size_t i = 0; i < side * side; i++) {
    size_t along = i - half - 100, row = i / side - side / 2;
    bad += line[i] != (along < 16 ? 1 + int(along) : -1);
    bad += grid[i] != (row < 4 && i % side < 4 ? 7 : -1);
  }
  std::puts(bad ? "FAIL sub_buffer_ranges" : "ok sub_buffer_ranges");
  return bad != 0;
}
