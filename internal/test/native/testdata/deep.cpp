// deep DEPTH leaks once, and uses a device_global, below DEPTH calls.
#include <sycl/sycl.hpp>

#include <cstdlib>

sycl::ext::oneapi::experimental::device_global<int> counter;
volatile int returns;

__attribute__((noinline)) void descend(sycl::queue &q, int depth) {
  if (depth > 0) {
    descend(q, depth - 1);
  } else {
    q.single_task([] { counter = 1; }).wait();
    sycl::malloc_device<int>(1, q);
  }
  returns = returns + 1;
}

int main(int, char **argv) {
  // The runtime keeps a device_global's memory for as long as a queue lives.
  descend(*new sycl::queue, std::atoi(argv[1]));
}
