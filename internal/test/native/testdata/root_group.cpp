// Barriers across all work-groups, in as many as the device reports. The argument picks a mistake.

#include <sycl/sycl.hpp>

#include <cstdio>
#include <string>

namespace ext = sycl::ext::oneapi::experimental;

constexpr int rounds = 5;

struct Rotate {
  int *data;
  bool second_barrier, last_group_leaves;
  void operator()(sycl::nd_item<1> item) const {
    auto root = item.ext_oneapi_get_root_group();
    size_t me = item.get_global_id(0), n = item.get_global_range(0);
    if (last_group_leaves && item.get_group(0) == item.get_group_range(0) - 1)
      return;
    data[me] = me;
    for (int round = 0; round < rounds; round++) {
      sycl::group_barrier(root);
      int next = data[(me + 17) % n];
      if (second_barrier)
        sycl::group_barrier(root);
      data[me] = next;
    }
  }
};

struct Cooperative : Rotate {
  auto get(ext::properties_tag) const { return ext::properties{ext::use_root_sync}; }
};

int main(int argc, char **argv) {
  std::string mistake = argc > 1 ? argv[1] : "";
  constexpr size_t width = 16;
  sycl::queue queue;
  auto kernel = sycl::get_kernel_bundle<sycl::bundle_state::executable>(queue.get_context()).get_kernel<Cooperative>();
  size_t groups = kernel.ext_oneapi_get_info<ext::info::kernel_queue_specific::max_num_work_groups>(queue, sycl::range<1>(width), 0);
  size_t n = width * (groups + (mistake == "too-many" || mistake == "plain-too-many"));
  int *data = sycl::malloc_shared<int>(n, queue);
  Rotate rotate{data, mistake != "race", mistake == "leaves"};
  try {
    if (mistake.rfind("plain", 0) == 0) {
      queue.parallel_for(sycl::nd_range<1>(n, width), rotate).wait();
    } else {
      queue.parallel_for<Cooperative>(sycl::nd_range<1>(n, width), Cooperative{rotate}).wait();
    }
    int wrong = 0;
    for (size_t i = 0; i < n; i++)
      wrong += data[i] != int((i + 17 * rounds) % n);
    std::printf("%s groups, %d wrong\n", groups > 1 ? "many" : "too few", wrong);
  } catch (const sycl::exception &) {
    std::puts("failed");
  }
  sycl::free(data, queue);
}
