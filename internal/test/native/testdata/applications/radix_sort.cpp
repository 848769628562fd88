// Sorts keys four bits at a time: hierarchical kernels count and scatter, and a
// joint scan turns the counts into offsets.
#include <sycl/sycl.hpp>

#include <algorithm>
#include <cstdio>
#include <vector>

int main() {
  constexpr size_t blocks = 8, block = 64, n = blocks * block, digits = 16;
  std::vector<uint16_t> keys(n);
  for (size_t i = 0; i < n; i++)
    keys[i] = uint16_t(i * 40503 + 17);

  sycl::queue q{sycl::property::queue::in_order{}};
  auto *from = sycl::malloc_device<uint16_t>(n, q), *to = sycl::malloc_device<uint16_t>(n, q);
  auto *counts = sycl::malloc_device<unsigned>(digits * blocks, q);
  auto *offsets = sycl::malloc_device<unsigned>(digits * blocks, q);
  q.copy(keys.data(), from, n);
  for (int shift = 0; shift < 16; shift += 4, std::swap(from, to)) {
    q.submit([&](sycl::handler &h) {
      h.parallel_for_work_group(sycl::range<1>{blocks}, sycl::range<1>{digits}, [=](sycl::group<1> g) {
        uint8_t staged[block];
        size_t b = g.get_group_id(0);
        g.parallel_for_work_item(sycl::range<1>{block}, [&](sycl::h_item<1> it) {
          size_t i = it.get_logical_local_id(0);
          staged[i] = from[b * block + i] >> shift & 15;
        });
        g.parallel_for_work_item([&](sycl::h_item<1> it) {
          size_t digit = it.get_local_id(0);
          counts[digit * blocks + b] = unsigned(std::count(staged, staged + block, digit));
        });
      });
    });
    q.parallel_for(sycl::nd_range<1>{32, 32}, [=](sycl::nd_item<1> it) {
      sycl::joint_exclusive_scan(it.get_group(), counts, counts + digits * blocks, offsets, sycl::plus<unsigned>{});
    });
    q.parallel_for(blocks, [=](sycl::id<1> b) {
      for (size_t i = b * block; i < (b + 1) * block; i++)
        to[offsets[(from[i] >> shift & 15) * blocks + b]++] = from[i];
    });
  }
  std::vector<uint16_t> sorted(n);
  q.copy(from, sorted.data(), n).wait();
  for (void *p : std::initializer_list<void *>{from, to, counts, offsets})
    sycl::free(p, q);

  std::sort(keys.begin(), keys.end());
  std::puts(sorted == keys ? "ok radix_sort" : "FAIL");
  return sorted != keys;
}
