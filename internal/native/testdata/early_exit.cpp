// Ends by calling exit. With an argument it forgets to free some memory. With OWNED, a
// destructor has freed some memory and another would have freed the rest.
#include <sycl/sycl.hpp>

#include <cstdlib>
#include <memory>

int main(int argc, char **) {
  sycl::queue q;
#ifdef OWNED
  auto release = [&](int *p) { sycl::free(p, q); };
  using owner = std::unique_ptr<int, decltype(release)>;
  owner{sycl::malloc_device<int>(4, q), release};
  owner kept{sycl::malloc_device<int>(4, q), release};
  q.memset(kept.get(), 0, 4).wait();
#else
  for (int i = 0; i < 3; i++) {
    int *data = sycl::malloc_device<int>(4, q);
    q.memset(data, 0, 4).wait();
    if (argc == 1 || i != 1)
      sycl::free(data, q);
  }
#endif
  std::exit(0);
}
