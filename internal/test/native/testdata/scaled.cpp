// scaled WORK SCALE does one kind of work, SCALE times as much as a test usually does.
#include <sycl/sycl.hpp>

#include <cstdlib>
#include <string>
#include <vector>

int main(int, char **argv) {
  const std::string work = argv[1];
  const int scale = std::atoi(argv[2]);
  const int size = work == "items" ? 65536 * scale : work == "copies" ? (1 << 20) * scale : 64;
  const int rounds = work == "items" ? 2 : work == "copies" ? 0 : 500 * scale;
  std::vector<int> host(size, 1);
  sycl::queue q{sycl::property::queue::in_order{}};
  if (work == "buffers") {
    sycl::buffer<int> buffer{host};
    for (int round = 0; round < rounds; round++)
      q.submit([&](sycl::handler &h) {
        sycl::accessor v{buffer, h};
        h.parallel_for(size, [=](sycl::id<1> i) { v[i]++; });
      });
  } else {
    int *data = sycl::malloc_device<int>(size, q);
    q.copy(host.data(), data, size);
    for (int round = 0; round < rounds; round++)
      q.parallel_for(size, [=](sycl::id<1> i) { data[i]++; });
    q.copy(data, host.data(), size).wait();
    sycl::free(data, q);
  }
  return host.back() != 1 + rounds;
}
