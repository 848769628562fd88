// defect: use-after-free
// Scratch memory is freed while the kernel that reads it is still queued.
#include <sycl/sycl.hpp>

int main() {
  constexpr size_t n = 64;
  sycl::queue q{sycl::property::queue::in_order{}};
  int *scratch = sycl::malloc_device<int>(n, q), *out = sycl::malloc_device<int>(n, q);
  q.fill(scratch, 3, n).wait();
  q.parallel_for(n, [=](sycl::id<1> i) { out[i] = scratch[i]; });
  sycl::free(scratch, q); // the defect: SYCL's free waits for nothing
  q.wait();
  sycl::free(out, q);
}
