// One missing wait leaves several pairs of commands unordered, and another leaves one more.
// The kernels are unnamed, and the runtime rounds up the range of the second.
// Given an argument, the program goes on to a launch that the device refuses.
#include <sycl/sycl.hpp>

#include <vector>

int main(int argc, char **) {
  constexpr size_t n = 16, large = 100003;
  sycl::queue upload{sycl::property::queue::in_order{}};
  sycl::queue compute{upload.get_context(), upload.get_device(), sycl::property::queue::in_order{}};
  int *x = sycl::malloc_shared<int>(n, upload), *y = sycl::malloc_shared<int>(large, upload);
  std::vector<int> in(n, 1), out(n);
  for (size_t i = 0; i < n; i++)
    x[i] = y[i] = 0;

  upload.copy(in.data(), x, n);
  upload.copy(in.data(), y, n);
  compute.submit([&](sycl::handler &h) { h.parallel_for(n, [=](sycl::id<1> i) { y[i] += x[i]; }); });
  compute.copy(y, out.data(), n).wait();
  upload.wait();

  upload.memset(y, 0, sizeof(int));
  compute.parallel_for(large, [=](sycl::id<1> i) { y[i] = 2; }).wait();
  upload.wait();
  sycl::free(x, upload);
  sycl::free(y, upload);

  if (argc > 1)
    compute.submit([&](sycl::handler &h) {
      sycl::local_accessor<int> tile{1 << 24, h};
      h.parallel_for(sycl::nd_range<1>{1, 1}, [=](sycl::nd_item<1>) { tile[0] = 0; });
    });
}
