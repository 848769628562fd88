// defect: data-race
// Neighbours exchange values through global memory, across a barrier that orders
// local memory only.
#include <sycl/sycl.hpp>

#include <cstdio>

int main() {
  constexpr size_t n = 32;
  sycl::queue q;
  int *data = sycl::malloc_device<int>(2 * n, q);
  q.parallel_for(sycl::nd_range<1>{n, n}, [=](sycl::nd_item<1> it) {
     size_t i = it.get_global_id(0);
     data[i] = int(i);
     it.barrier(sycl::access::fence_space::local_space); // the defect
     data[n + i] = data[i ^ 1];
   }).wait();
  sycl::free(data, q);
  std::puts("done local_fence");
}
