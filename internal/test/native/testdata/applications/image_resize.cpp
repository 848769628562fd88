// Halves an image by sampling it between texels, and brightens the result.
#include <sycl/sycl.hpp>

#include <cmath>
#include <cstdio>
#include <vector>

int main() {
  constexpr size_t side = 16, half = side / 2;
  std::vector<sycl::float4> large(side * side), small(half * half);
  for (size_t i = 0; i < large.size(); i++)
    large[i] = {float(i % side), float(i / side), 0, 1};
  {
    sycl::queue q;
    constexpr auto rgba = sycl::image_channel_order::rgba;
    constexpr auto fp32 = sycl::image_channel_type::fp32;
    sycl::image<2> from{large.data(), rgba, fp32, sycl::range<2>{side, side}};
    sycl::image<2> to{small.data(), rgba, fp32, sycl::range<2>{half, half}};
    sycl::sampler linear{sycl::coordinate_normalization_mode::unnormalized, sycl::addressing_mode::clamp_to_edge,
                         sycl::filtering_mode::linear};
    q.submit([&](sycl::handler &h) {
      auto in = from.get_access<sycl::float4, sycl::access::mode::read>(h);
      auto out = to.get_access<sycl::float4, sycl::access::mode::write>(h);
      h.parallel_for(sycl::range<2>{half, half}, [=](sycl::item<2> it) {
        sycl::int2 at{int(it[0]), int(it[1])};
        out.write(at, 2 * in.read(2 * at.convert<float>() + 1, linear));
      });
    });
  }
  for (size_t i = 0; i < small.size(); i++)
    if (std::fabs(small[i].x() - float(4 * (i % half) + 1)) > 1e-2f ||
        std::fabs(small[i].y() - float(4 * (i / half) + 1)) > 1e-2f)
      return std::printf("FAIL texel %zu\n", i), 1;
  std::puts("ok image_resize");
}
