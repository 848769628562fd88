// Summarises samples with a reduction over a struct, an array reduction, a group
// sort in group-local memory, and a last group that adds up what the others left.
#include <sycl/sycl.hpp>

#include <sycl/ext/oneapi/experimental/group_helpers_sorters.hpp>

#include <algorithm>
#include <cstdio>
#include <numeric>
#include <vector>

namespace ext = sycl::ext::oneapi;

struct Best {
  float value;
  short index;
};

struct Better {
  Best operator()(Best a, Best b) const { return a.value > b.value || (a.value == b.value && a.index < b.index) ? a : b; }
};

int main() {
  constexpr size_t group = 32, groups = 6, n = group * groups, bins = 4;
  sycl::queue q{sycl::property::queue::in_order{}};
  std::vector<int> samples(n);
  for (size_t i = 0; i < n; i++)
    samples[i] = int(i * 37 % 101);
  int *data = sycl::malloc_device<int>(n, q), *medians = sycl::malloc_device<int>(groups, q);
  int *out = sycl::malloc_shared<int>(bins + 2, q), *finished = out + bins, *sum = finished + 1;
  Best *best = sycl::malloc_shared<Best>(1, q);
  std::fill_n(out, bins + 2, 0);
  *best = {-1, 0};
  q.copy(samples.data(), data, n);

  q.parallel_for(sycl::range<1>{n}, sycl::reduction(best, Best{-1, 0}, Better{}),
                 [=](sycl::id<1> i, auto &b) { b.combine({float(data[i]), short(i)}); });
  q.parallel_for(sycl::nd_range<1>{n, group}, sycl::reduction(sycl::span<int, bins>{out, bins}, 0, sycl::plus<>{}),
                 [=](sycl::nd_item<1> it, auto &counts) { counts[data[it.get_global_id(0)] % bins] += 1; });
  q.parallel_for(sycl::nd_range<1>{n, group}, [=](sycl::nd_item<1> it) {
     auto g = it.get_group();
     auto &scratch = *ext::group_local_memory_for_overwrite<int[4 * group]>(g);
     ext::experimental::group_with_scratchpad sorter{g, sycl::span{reinterpret_cast<std::byte *>(scratch), sizeof scratch}};
     int sorted = ext::experimental::sort_over_group(sorter, data[it.get_global_id(0)]);
     int median = sycl::group_broadcast(g, sorted, group / 2);
     bool last = false;
     if (g.leader()) {
       medians[g.get_group_linear_id()] = median;
       sycl::atomic_fence(sycl::memory_order::release, sycl::memory_scope::device);
       last = sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device>{*finished}++ == groups - 1;
       sycl::atomic_fence(sycl::memory_order::acquire, sycl::memory_scope::device);
     }
     sycl::group_barrier(g);
     if (sycl::any_of_group(g, last)) {
       int total = sycl::joint_reduce(g, medians, medians + groups, sycl::plus<>{});
       if (g.leader())
         *sum = total;
     }
   }).wait();

  bool right = best->index == std::max_element(samples.begin(), samples.end()) - samples.begin();
  for (size_t b = 0; b < bins; b++)
    right &= out[b] == std::count_if(samples.begin(), samples.end(), [&](int x) { return x % bins == b; });
  int want = 0;
  for (auto first = samples.begin(); first != samples.end(); first += group) {
    std::sort(first, first + group);
    want += first[group / 2];
  }
  right &= *sum == want;
  for (void *p : std::initializer_list<void *>{data, medians, out, best})
    sycl::free(p, q);
  std::puts(right ? "ok statistics" : "FAIL");
  return !right;
}
