// Copies into host USM, which with an argument belongs to another context. A buffer may use that as
// it would any memory of the host's.
#include <sycl/sycl.hpp>

#include <cstdio>

int main(int argc, char **) {
  sycl::device device;
  sycl::queue q{sycl::context{device}, device}, other{sycl::context{device}, device};
  int *own = sycl::malloc_host<int>(1, q), *foreign = sycl::malloc_host<int>(1, other), *result = sycl::malloc_device<int>(1, q);
  q.fill(result, 7, 1).wait();
  q.copy(result, argc > 1 ? foreign : own, 1).wait();
  {
    *foreign = 1;
    sycl::buffer<int> over{foreign, 1};
    q.submit([&](sycl::handler &h) { h.single_task([v = sycl::accessor{over, h}] { v[0]++; }); });
  }
  sycl::free(own, q);
  sycl::free(result, q);
  sycl::free(foreign, other);
  std::puts("ok pinned_elsewhere");
}
