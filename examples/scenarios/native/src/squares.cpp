// Sums the squares of 0 to 999 on the device. If memory is short, it works in smaller
// batches. With --impatient it reads each batch without waiting for the kernel.
#include <sycl/sycl.hpp>

#include <cstdio>
#include <numeric>
#include <string>
#include <vector>

int main(int argc, char **argv) try {
  constexpr size_t total = 1000;
  const bool impatient = argc > 1 && argv[1] == std::string("--impatient");
  sycl::queue q;
  std::printf("on %s\n", q.get_device().get_info<sycl::info::device::name>().c_str());

  size_t batch = total;
  int *squares;
  while (!(squares = sycl::malloc_device<int>(batch, q)))
    if ((batch /= 2) < total / 8) {
      std::fputs("out of memory\n", stderr);
      return 1;
    }

  std::vector<int> all(total);
  for (size_t first = 0; first < total; first += batch) {
    sycl::event done = q.parallel_for(batch, [=](sycl::id<1> i) { squares[i] = int((first + i) * (first + i)); });
    q.copy(squares, &all[first], batch, impatient ? sycl::event{} : done);
    q.wait();
  }
  sycl::free(squares, q);
  std::printf("sum %ld in batches of %zu\n", std::accumulate(all.begin(), all.end(), 0L), batch);
} catch (const sycl::exception &e) {
  std::fprintf(stderr, "%s\n", e.what());
  return 2;
}
