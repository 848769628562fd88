// Each mode launches a kernel with one mistake that only SYCL can spell. With a second
// argument, it launches the nearest correct kernel.
#include <sycl/sycl.hpp>

#include <string>
#include <vector>

using sycl::memory_order;
using sycl::memory_scope;
using sycl::access::address_space;

constexpr int items = 64;
const sycl::nd_range<1> two_groups{items, items / 2};

template <memory_scope Scope> void count(sycl::queue &q, int *total) {
  q.parallel_for(two_groups, [=](sycl::nd_item<1>) {
    sycl::atomic_ref<int, memory_order::relaxed, Scope>(*total) += 1; // scope
  });
}

// The compiler would refuse the wrong space if it could see where the word lies.
template <address_space Space> [[gnu::noinline]] void set(int &word) {
  sycl::atomic_ref<int, memory_order::relaxed, memory_scope::device, Space>(word).store(1); // space
}

template <address_space Space> void set_locally(sycl::queue &q) {
  q.submit([&](sycl::handler &h) {
    sycl::local_accessor<int> flag{1, h};
    h.parallel_for(two_groups, [=](sycl::nd_item<1>) { set<Space>(flag[0]); });
  });
}

int main(int argc, char **argv) {
  std::string mode = argv[1];
  bool correct = argc > 2;
  sycl::queue q;
  int *data = sycl::malloc_shared<int>(items, q);
  std::fill_n(data, mode == "unwritten" && !correct ? items - 1 : items, 0xCDCDCDCD);
  std::vector<int> ordinary(items);

  if (mode == "shift") {
    q.parallel_for(two_groups, [=](sycl::nd_item<1> it) {
      unsigned i = it.get_global_id(0), n = i % 32, x = data[i];
      data[i] = correct ? x << n | x >> (-n & 31) : 1u << i; // shift
    });
  } else if (mode == "scope") {
    correct ? count<memory_scope::device>(q, data) : count<memory_scope::work_group>(q, data);
  } else if (mode == "space") {
    correct ? set_locally<address_space::local_space>(q) : set_locally<address_space::global_space>(q);
  } else if (mode == "shuffle") {
    q.parallel_for(two_groups, [=](sycl::nd_item<1> it) {
      auto lanes = it.get_sub_group();
      if (correct ? lanes.get_group_linear_id() == 0 : lanes.get_local_linear_id() < 4)
        data[it.get_global_id(0)] = sycl::select_from_group(lanes, data[it.get_global_id(0)], 1); // shuffle
    });
  } else if (mode == "unwritten") {
    q.parallel_for(two_groups, [=](sycl::nd_item<1> it) { data[it.get_global_id(0)] *= 3; }); // unwritten
  } else if (mode == "host") {
    int *source = correct ? data : ordinary.data();
    q.parallel_for(two_groups, [=](sycl::nd_item<1> it) { data[it.get_global_id(0)] = source[it.get_global_id(0)] + 1; }); // host
  }
  q.wait();
  sycl::free(data, q);
}
