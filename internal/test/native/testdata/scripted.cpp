// What unit tests of a SYCL runtime do on a mock whose answers they script. The argument picks one.
#include <sycl/ext/oneapi/backend/level_zero.hpp>
#include <sycl/sycl.hpp>

#include <iostream>
#include <string>

namespace ext = sycl::ext::oneapi::experimental;

static void work() {
  sycl::queue q;
  int *data = sycl::malloc_shared<int>(4, q);
  data[0] = 1;
  q.parallel_for(4, [=](sycl::id<1> i) { data[i] = 7; }).wait();
  std::cout << "usm " << data[0];
  sycl::free(data, q);

  sycl::buffer<int> buffer(4);
  q.submit([&](sycl::handler &h) {
    sycl::accessor all(buffer, h, sycl::write_only, sycl::no_init);
    h.single_task([=] { all[0] = 7; });
  });
  std::cout << ", buffer " << sycl::host_accessor(buffer, sycl::read_only)[0];
}

static void make_kernel() {
  sycl::queue q;
  static int dummy;
  sycl::kernel kernel = sycl::make_kernel<sycl::backend::opencl>(reinterpret_cast<cl_kernel>(&dummy), q.get_context());
  q.submit([&](sycl::handler &h) {
     h.set_arg(0, sycl::local_accessor<float>(128, h));
     h.parallel_for(sycl::nd_range<1>(4, 4), kernel);
   }).wait();
  std::cout << "in context " << (kernel.get_context() == q.get_context());
}

static void composite() {
  std::vector<sycl::device> roots = sycl::device::get_devices(), wholes = ext::get_composite_devices();
  std::cout << roots.size() << " roots, " << wholes.size() << " composite";
  for (const sycl::device &whole : wholes) {
    auto parts = whole.get_info<ext::info::device::component_devices>();
    std::cout << " of " << parts.size() << ", agreeing " << (parts == roots && parts[1].get_info<ext::info::device::composite_device>() == whole);
    for (sycl::queue q : {sycl::queue(whole), sycl::queue(parts[1]), sycl::queue(sycl::context(whole), parts[0])}) {
      int *data = sycl::malloc_shared<int>(1, q);
      q.single_task([=] { *data = 7; }).wait();
      std::cout << ", " << *data;
      sycl::free(data, q);
    }
  }
}

int main(int, char **argv) {
  std::string what = argv[1];
  if (what == "work") work();
  if (what == "make_kernel") make_kernel();
  if (what == "composite") composite();
  if (what == "backend") std::cout << sycl::queue().get_backend();
}
