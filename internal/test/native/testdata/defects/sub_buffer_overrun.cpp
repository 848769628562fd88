// defect: out-of-bounds
// Writes one element past a sub-buffer that ends where its parent does.
#include <sycl/sycl.hpp>

int main() {
  sycl::queue q;
  sycl::buffer<int> whole{2048};
  sycl::buffer<int> part{whole, 1024, 1024};
  q.submit([&](sycl::handler &h) {
    sycl::accessor v{part, h, sycl::range<1>{16}, sycl::id<1>{1008}, sycl::write_only};
    h.parallel_for(sycl::nd_range<1>{17, 17}, [=](sycl::nd_item<1> it) { v[it.get_global_id(0)] = 1; });
  });
  q.wait();
}
