// Kernels with each kind of thing that a lambda can capture, for the debugger to print.

#include <sycl/sycl.hpp>

#include <cstdio>
#include <numeric>
#include <vector>

struct Setting {
  float scale;
  int low : 3, high : 5;
};
enum class Mode { Sum, Max };

static int twice(int x) {
  return 2 * x;
}

int main() {
  sycl::queue q;
  std::vector<int> line(8), grid(4 * 6);
  std::iota(line.begin(), line.end(), 1);
  std::iota(grid.begin(), grid.end(), 0);
  Setting setting{1.5f, -1, 9};
  Mode mode = Mode::Max;
  float *results = sycl::malloc_shared<float>(100, q);
  {
    sycl::buffer<int> lines{line};
    sycl::buffer<int, 2> grids{grid.data(), {4, 6}};
    q.submit([&](sycl::handler &h) {
      sycl::accessor tail{lines, h, sycl::range<1>{6}, sycl::id<1>{2}, sycl::read_only};
      sycl::accessor box{grids, h, sycl::range<2>{2, 3}, sycl::id<2>{1, 2}, sycl::read_only};
      sycl::local_accessor<int, 2> tile{{2, 3}, h};
      h.parallel_for<class Mix>(sycl::nd_range<2>{{2, 3}, {2, 3}}, [=](sycl::nd_item<2> it) {
        int y = it.get_local_id(0), x = it.get_local_id(1);
        tile[y][x] = twice(box[y][x]) + tail[3 * y + x];
        sycl::group_barrier(it.get_group());
        int other = tile[1 - y][x];
        results[3 * y + x] = other * setting.scale + setting.low + (mode == Mode::Max); // stores
      });
    });
  }
  int overrun = 95;
  // The runtime rounds this range up, in a kernel of its own that holds the lambda.
  q.parallel_for(sycl::range<1>{2053}, [=](sycl::id<1> i) {
    if (i < 6)
      results[overrun + i] = 0; // overruns
  }).wait();
  std::printf("result %g\n", results[0]);
  sycl::free(results, q);
}
