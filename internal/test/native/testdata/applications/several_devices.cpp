// Splits a sum over every device and tile, then passes one buffer from queue to
// queue across contexts, so that the runtime has to move it.
#include <sycl/sycl.hpp>

#include <cstdio>
#include <numeric>
#include <vector>

static std::vector<sycl::device> workers() {
  using namespace sycl::info;
  std::vector<sycl::device> all;
  for (const auto &d : sycl::device::get_devices()) {
    all.push_back(d);
    for (auto way : d.get_info<device::partition_properties>())
      if (way == partition_property::partition_by_affinity_domain &&
          d.get_info<device::partition_max_sub_devices>() > 1)
        for (auto &tile : d.create_sub_devices<partition_property::partition_by_affinity_domain>(
                 partition_affinity_domain::next_partitionable))
          all.push_back(tile);
  }
  return all;
}

int main() {
  constexpr size_t share = 256;
  std::vector<sycl::queue> queues;
  for (const auto &d : workers()) {
    sycl::context own{d};
    queues.emplace_back(own, d);
    queues.emplace_back(d, sycl::property::queue::in_order{});
  }

  if (queues.empty())
    return std::puts("FAIL no device"), 1;

  std::vector<int> input(share * queues.size());
  std::iota(input.begin(), input.end(), 0);
  std::vector<int *> parts;
  std::vector<long> sums(queues.size());
  for (size_t k = 0; k < queues.size(); k++) {
    sycl::queue &q = queues[k];
    int *part = parts.emplace_back(sycl::malloc_device<int>(share + 2, q));
    long *sum = reinterpret_cast<long *>(part + share);
    auto copied = q.copy(input.data() + k * share, part, share);
    auto added = q.single_task(copied, [=] { *sum = std::accumulate(part, part + share, 0L); });
    q.copy(sum, &sums[k], 1, added);
  }
  for (size_t k = 0; k < queues.size(); k++) {
    queues[k].wait_and_throw();
    sycl::free(parts[k], queues[k]);
  }
  long n = input.size();
  if (std::accumulate(sums.begin(), sums.end(), 0L) != n * (n - 1) / 2)
    return std::puts("FAIL sum"), 1;

  std::vector<int> relay(64, 0);
  {
    sycl::buffer baton{relay};
    for (auto &q : queues)
      q.submit([&](sycl::handler &h) {
        sycl::accessor a{baton, h};
        h.parallel_for(64, [=](sycl::id<1> i) { a[i] += int(i); });
      });
  }
  for (size_t i = 0; i < relay.size(); i++)
    if (relay[i] != int(i * queues.size()))
      return std::printf("FAIL relay[%zu] = %d\n", i, relay[i]), 1;
  std::puts("ok several_devices");
}
