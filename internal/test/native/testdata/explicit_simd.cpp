// Launches an explicit SIMD kernel on a buffer.
#include <sycl/ext/intel/esimd.hpp>
#include <sycl/sycl.hpp>

int main() {
  sycl::queue q;
  sycl::buffer<int> numbers{16};
  q.submit([&](sycl::handler &h) {
    sycl::accessor out{numbers, h, sycl::write_only};
    h.single_task([=]() SYCL_ESIMD_KERNEL { sycl::ext::intel::esimd::simd<int, 16>{0, 1}.copy_to(out, 0); });
  });
}
