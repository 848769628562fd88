// A program whose kernels have known coverage. With an argument, it crashes at the end.

#include <sycl/sycl.hpp>

#include <cstdlib>

template <class T> T twice(T x) { return x + x; }

static inline __attribute__((always_inline)) int sign(int x) {
  if (x < 0)
    return -1; // negative
  return 1;    // positive
}

int main(int argc, char **) {
  sycl::queue queue{sycl::property::queue::in_order{}};
  int *data = sycl::malloc_device<int>(64, queue);
  for (int round = 0; round < 3; round++) {
    queue.parallel_for(64, [=](sycl::id<1> i) { data[i] = i; }); // one line
  }
  queue.parallel_for(sycl::nd_range<1>(64, 16), [=](sycl::nd_item<1> item) {
    int i = item.get_global_id(0);
    int sum = sign(data[i] - 4) + sign(i - 10);
    sycl::group_barrier(item.get_group());
    data[i] = sum + twice(1) + twice(1.f);
  });
  if (argc > 2) {
    queue.single_task<class Never>([=] {
      data[0] = 1; // never
    });
  }
  queue.wait();
  if (argc > 1) {
    std::abort();
  }
  sycl::free(data, queue);
}
