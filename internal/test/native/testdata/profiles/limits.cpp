// Tries what some GPUs refuse, and prints what this one does. With an argument, it uses an atomic on host USM.
#include <cstdio>
#include <sycl/sycl.hpp>

using namespace sycl;

template <class F> static void attempt(const char *what, F f) {
  try {
    f();
  } catch (const exception &) {
    std::printf("refuses %s\n", what);
  }
}

static void launch(queue &q, int *out, size_t items, size_t bytes) {
  q.submit([&](handler &h) {
    local_accessor<char> scratch(bytes, h);
    h.parallel_for(nd_range<1>(items, items), [=](nd_item<1> item) {
      if (item.get_local_id(0) == 0) *out = scratch[bytes - 1] = 1;
    });
  }).wait();
}

int main(int argc, char **) {
  queue q;
  if (argc > 1) {
    int *counter = malloc_host<int>(1, q);
    *counter = 0;
    q.single_task([=] { atomic_ref<int, memory_order::relaxed, memory_scope::device>(*counter)++; }).wait();
    free(counter, q);
    return 0;
  }
  int *out = malloc_device<int>(4, q);
  attempt("group-512", [&] { launch(q, out, 512, 1); });
  attempt("group-1024", [&] { launch(q, out, 1024, 1); });
  attempt("group-2048", [&] { launch(q, out, 2048, 1); });
  attempt("local-64K", [&] { launch(q, out, 1, 64 << 10); });
  attempt("local-128K", [&] { launch(q, out, 1, 128 << 10); });
  attempt("local-256K", [&] { launch(q, out, 1, 256 << 10); });
  attempt("sub-group-8", [&] {
    q.parallel_for(nd_range<1>(8, 8), [=](nd_item<1>) [[sycl::reqd_sub_group_size(8)]] {}).wait();
  });
  attempt("fp64", [&] { q.single_task([=] { *out = *out * 1.1; }).wait(); });
  attempt("fp16", [&] { q.single_task([=] { *out = half(*out) * half(2); }).wait(); });
  attempt("atomic64", [&] {
    long *wide = reinterpret_cast<long *>(out);
    q.single_task([=] { atomic_ref<long, memory_order::relaxed, memory_scope::device>(*wide).store(1); }).wait();
  });
  for (auto kind : {usm::alloc::device, usm::alloc::shared}) {
    void *large = malloc(size_t(4) << 30, q, kind);
    if (!large) std::printf("refuses %s-4G\n", kind == usm::alloc::device ? "device" : "shared");
    free(large, q);
  }
  free(out, q);
}
