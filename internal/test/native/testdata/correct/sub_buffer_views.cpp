// Sub-buffers whose accessors' arguments say little: kernels that use the raw pointer and
// have a zero of their own, and views of one place with elements of different sizes.
#include <sycl/sycl.hpp>

#include <cstdio>
#include <numeric>
#include <vector>

int main(int argc, char **) {
  std::vector<int> line(1024), grid(32 * 32), views(1024);
  const size_t zero = argc - 1;
  {
    sycl::queue q;
    sycl::buffer<int> whole{line}, part{whole, 256, 256};
    q.submit([&](sycl::handler &h) {
      sycl::accessor window{part, h, sycl::range{16}, sycl::id{64}};
      h.parallel_for<class Window>(sycl::nd_range<1>{16, 16}, [=](sycl::nd_item<1> i) {
        int *base = window.get_multi_ptr<sycl::access::decorated::no>().get();
        base[64 + i.get_global_id(0)] = 1 + zero;
      });
    });

    sycl::buffer<int, 2> plane{grid.data(), {32, 32}}, rows{plane, {8, 0}, {8, 32}};
    q.submit([&](sycl::handler &h) {
      sycl::accessor corner{rows, h, sycl::range{4, 4}};
      h.parallel_for<class Corner>(sycl::nd_range<1>{4, 4}, [=](sycl::nd_item<1> i) {
        int *base = corner.get_multi_ptr<sycl::access::decorated::no>().get();
        base[32 * i.get_global_id(0)] = 1 + zero;
      });
    });

    sycl::buffer<int> all{views}, words{all, 256, 64};
    auto bytes = words.reinterpret<char>(sycl::range{256});
    q.submit([&](sycl::handler &h) {
      sycl::accessor header{bytes, h, sycl::range{64}};
      h.parallel_for<class Bytes>(64, [=](sycl::id<1> i) { header[i] = 0; });
    });
    q.submit([&](sycl::handler &h) {
      sycl::accessor body{words, h};
      h.parallel_for<class Words>(64, [=](sycl::id<1> i) { body[i] += 1; });
    });
  }
  auto sum = [](auto &v) { return std::accumulate(v.begin(), v.end(), 0); };
  if (sum(line) != 16 || sum(grid) != 4 || sum(views) != 64)
    return 1;
  std::puts("ok sub_buffer_views");
}
