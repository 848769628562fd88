// Prepares kernels ahead of use, as a library does: it compiles and links a bundle,
// asks the kernels for their limits, and sizes the launches by the answers.
#include <sycl/sycl.hpp>

#include <algorithm>
#include <cstdio>

class Scale;
class Shift;

SYCL_EXTERNAL int affine(int x, int a, int b) { return a * x + b; }

int main() {
  namespace specific = sycl::info::kernel_device_specific;
  sycl::queue q{sycl::property::queue::in_order{}};
  auto device = q.get_device();
  std::vector ids{sycl::get_kernel_id<Scale>(), sycl::get_kernel_id<Shift>()};
  if (!sycl::is_compatible(ids, device))
    return std::puts("FAIL incompatible"), 1;
  auto input = sycl::get_kernel_bundle<sycl::bundle_state::input>(q.get_context(), {device}, ids);
  auto bundle = sycl::link(sycl::compile(input));

  sycl::kernel scale = bundle.get_kernel(ids[0]), shift = bundle.get_kernel(ids[1]);
  size_t group = std::min<size_t>(scale.get_info<specific::work_group_size>(device), 32);
  size_t multiple = scale.get_info<specific::preferred_work_group_size_multiple>(device);
  auto fixed = shift.get_info<specific::compile_work_group_size>(device);
  if (multiple == 0 || fixed[0] * std::max<size_t>(fixed[1], 1) * std::max<size_t>(fixed[2], 1) != 16 ||
      scale.get_context() != q.get_context())
    return std::puts("FAIL kernel info"), 1;

  size_t n = 16 * group;
  int *data = sycl::malloc_host<int>(n, q);
  q.submit([&](sycl::handler &h) {
    h.use_kernel_bundle(bundle);
    h.parallel_for<Scale>(sycl::nd_range<1>{n, group}, [=](sycl::nd_item<1> it) {
      data[it.get_global_id(0)] = affine(int(it.get_global_id(0)), 3, 0);
    });
  });
  q.submit([&](sycl::handler &h) {
     h.use_kernel_bundle(bundle);
     h.parallel_for<Shift>(sycl::nd_range<1>{n, 16}, [=](sycl::nd_item<1> it) [[sycl::reqd_work_group_size(16)]] {
       int &x = data[it.get_global_id(0)];
       x = affine(x, 1, 5);
     });
   }).wait();

  bool right = true;
  for (size_t i = 0; i < n; i++)
    right &= data[i] == int(3 * i + 5);
  sycl::free(data, q);
  std::puts(right ? "ok kernel_bundles" : "FAIL");
  return !right;
}
