// Two kernels need double precision and one does not. The argument says what the program does.
#include <cstdio>
#include <string>
#include <sycl/sycl.hpp>

static float tenth(float x) {
  return x * 0.1; // tenth
}

int main(int, char **argv) {
  std::string what = argv[1];
  sycl::queue q;
  float *data = sycl::malloc_shared<float>(4, q);
  q.fill(data, 1.0f, 4).wait();
  if (what == "first" || (what == "guarded" && q.get_device().has(sycl::aspect::fp64))) {
    q.parallel_for<class Shrink>(4, [=](sycl::id<1> i) { // submits first
      data[i] = tenth(data[i]);
    }).wait();
  }
  sycl::device chosenLater(sycl::default_selector_v);
  bool refused = false;
  if (what == "caught") {
    try {
      q.submit([&](sycl::handler &h) { // submits second
        h.single_task<class Wave>([=] {
          data[0] = sycl::sin(double(data[1]) + 0.3); // wave
        });
      }).wait();
    } catch (const sycl::exception &e) {
      refused = e.code() == sycl::errc::kernel_not_supported;
    }
  }
  q.single_task<class Plain>([=] { data[3] *= 0.1f; }).wait();
  q.single_task<class Again>([=] { data[2] *= 0.1f; }).wait();
  sycl::free(data, q);
  return refused || what == "guarded" ? 3 : 0;
}
