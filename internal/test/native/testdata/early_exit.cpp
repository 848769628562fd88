// Ends by calling exit. With an argument it forgets to free some memory. With OWNED, a
// destructor has freed some memory and another would have freed the rest. With RESIZED, one
// would have done so through the function that allocates. With STAGED, one function allocates and
// another frees.
#include <sycl/sycl.hpp>

#include <cstdlib>
#include <memory>

#ifdef RESIZED
struct scratch {
  sycl::queue &q;
  int *data = nullptr;
  ~scratch() { resize(0); }
  __attribute__((noinline)) void resize(size_t count) {
    if (data)
      sycl::free(data, q);
    data = count ? sycl::malloc_device<int>(count, q) : nullptr;
  }
};
#elif defined(STAGED)
int *input, *output;
__attribute__((noinline)) void set_up(sycl::queue &q) {
  input = sycl::malloc_device<int>(4, q);
  output = sycl::malloc_device<int>(4, q);
}
__attribute__((noinline)) void tear_down(sycl::queue &q) {
  sycl::free(input, q);
  input = nullptr;
}
#elif !defined(OWNED)
__attribute__((noinline)) void work(sycl::queue &q, bool forget) {
  int *data = sycl::malloc_device<int>(4, q);
  q.memset(data, 0, 4).wait();
  if (!forget)
    sycl::free(data, q);
}
#endif

int main(int argc, char **) {
  sycl::queue q;
#ifdef OWNED
  auto release = [&](int *p) { sycl::free(p, q); };
  using owner = std::unique_ptr<int, decltype(release)>;
  owner{sycl::malloc_device<int>(4, q), release};
  owner kept{sycl::malloc_device<int>(4, q), release};
  q.memset(kept.get(), 0, 4).wait();
#elif defined(RESIZED)
  scratch room{q};
  room.resize(4);
  room.resize(8);
#elif defined(STAGED)
  set_up(q);
  tear_down(q);
#else
  for (int i = 0; i < 3; i++)
    work(q, argc > 1 && i == 1);
#endif
  std::exit(0);
}
