// Writes three rows of a sub-buffer that has two, in the middle of its parent.
#include <sycl/sycl.hpp>

int main() {
  sycl::queue q;
  sycl::buffer<float, 2> whole{sycl::range<2>{8, 256}};
  sycl::buffer<float, 2> band{whole, sycl::id<2>{2, 0}, sycl::range<2>{2, 256}};
  q.submit([&](sycl::handler &h) {
    sycl::accessor v{band, h, sycl::write_only};
    h.parallel_for(sycl::nd_range<2>{{3, 256}, {1, 64}}, [=](sycl::nd_item<2> it) { v[it.get_global_id()] = 1; });
  });
  q.wait();
}
