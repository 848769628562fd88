// Finds the loudest of many samples, by a reduction over several work-groups, and
// smooths blocks of them in hierarchical kernels whose phases share global memory.
#include <sycl/sycl.hpp>

#include <algorithm>
#include <cstdio>

class Loudest;
class Smooth;

int main() {
  constexpr size_t block = 32, blocks = 150, n = block * blocks;
  sycl::queue q{sycl::property::queue::in_order{}};
  int *samples = sycl::malloc_shared<int>(3 * n + 2, q), *scaled = samples + n, *smooth = scaled + n, *peaks = smooth + n;
  for (size_t i = 0; i < n; i++)
    samples[i] = int(i * 37 % 1009);
  peaks[0] = peaks[1] = 0;

  q.parallel_for<Loudest>(sycl::range<1>{n}, sycl::reduction(peaks, sycl::maximum<>{}),
                          [=](sycl::id<1> i, auto &peak) { peak.combine(samples[i]); });
  q.submit([&](sycl::handler &h) {
    h.parallel_for_work_group<Smooth>(sycl::range<1>{blocks}, sycl::range<1>{block}, [=](sycl::group<1> g) {
      g.parallel_for_work_item([&](sycl::h_item<1> it) { scaled[it.get_global_id(0)] = peaks[0] - samples[it.get_global_id(0)]; });
      g.parallel_for_work_item([&](sycl::h_item<1> it) {
        size_t i = it.get_global_id(0);
        smooth[i] = (scaled[i] + scaled[i ^ 1]) / 2;
      });
    });
  });
  q.parallel_for(sycl::range<1>{n}, sycl::reduction(peaks + 1, sycl::maximum<>{}),
                 [=](sycl::id<1> i, auto &peak) { peak.combine(smooth[i]); })
      .wait();

  bool right = peaks[0] == 1008 && peaks[1] == *std::max_element(smooth, smooth + n);
  for (size_t i = 0; i < n; i++)
    right &= smooth[i] == (2 * 1008 - samples[i] - samples[i ^ 1]) / 2;
  sycl::free(samples, q);
  std::puts(right ? "ok levels" : "FAIL");
  return !right;
}
