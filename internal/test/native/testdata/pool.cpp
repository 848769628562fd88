// A bump allocator that tells urmock of its blocks. The argument picks a mistake, or none.
#include <sycl/sycl.hpp>
#include <urmock/urmock.h>

#include <cstdio>
#include <string>

int main(int, char **argv) {
  constexpr size_t n = 64;
  const std::string mode = argv[1];
  sycl::queue q{sycl::property::queue::in_order{}};
  int *slab = sycl::malloc_device<int>(2 * n, q), *first = slab, *second = slab + n;
  urmock_name(slab, "arena");
  urmock_block_allocated(first, n * sizeof(int));
  urmock_block_allocated(second, n * sizeof(int));
  urmock_name(first, "weights");

  q.parallel_for(sycl::nd_range<1>{n + (mode == "overrun"), 1}, [=](sycl::nd_item<1> it) { first[it.get_global_id(0)] = 1; }); // overrun
  // The end of the first block is also the start of the second, and a kernel may go either way from there.
  q.parallel_for(n, [=](sycl::id<1> i) { second[i] = second[-1 - long(i)]; });
  if (mode == "early") {
    urmock_block_freed(first); // early
  } else {
    urmock_block_freed_on(first, nullptr);
  }
  if (mode != "stale") {
    urmock_block_allocated(first, n / 2 * sizeof(int));
  }
  if (mode != "stale" && mode != "fresh") {
    q.fill(first, 0, n / 2);
  }
  q.single_task([=] { second[0] = first[0] ? second[1] / first[0] : 0; }); // stale // fresh
  q.wait();
  sycl::free(slab, q);
  std::puts("ok pool");
}
