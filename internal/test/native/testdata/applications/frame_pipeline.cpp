// Processes frames in stages on two queues: host tasks decode and check them, and
// kernels work on sub-buffers, with fills, copies and a reinterpreted view between.
#include <sycl/sycl.hpp>

#include <atomic>
#include <cstdio>
#include <vector>

int main() {
  constexpr size_t pixels = 1024, frames = 4;
  sycl::queue upload, compute{upload.get_context(), upload.get_device()};
  std::atomic<int> wrong{0};
  std::vector<uint32_t> film(pixels * frames);
  std::vector<uint8_t> thumbnail(16);
  {
    sycl::buffer<uint32_t> all{film.data(), film.size()};
    std::vector<sycl::buffer<uint32_t>> parts;
    for (size_t f = 0; f < frames; f++)
      parts.emplace_back(all, sycl::id<1>{f * pixels}, sycl::range<1>{pixels});
    upload.submit([&](sycl::handler &h) {
      sycl::accessor a{all, h, sycl::write_only, sycl::no_init};
      h.fill(a, 0xff000000u);
    });
    for (size_t f = 0; f < frames; f++) {
      sycl::buffer<uint32_t> raw{sycl::range<1>{pixels}};
      upload.submit([&](sycl::handler &h) {
        sycl::accessor a{raw, h, sycl::write_only_host_task, sycl::no_init};
        h.host_task([=] {
          for (size_t i = 0; i < pixels; i++)
            a[i] = uint32_t(i + f);
        });
      });
      compute.submit([&](sycl::handler &h) {
        sycl::accessor in{raw, h, sycl::read_only};
        sycl::accessor out{parts[f], h};
        h.parallel_for(pixels, [=](sycl::id<1> i) { out[i] |= 2 * in[i]; });
      });
    }
    upload.submit([&](sycl::handler &h) {
      sycl::accessor a{all, h, sycl::read_only_host_task};
      h.host_task([=, &wrong] {
        for (size_t i = 0; i < pixels * frames; i++)
          wrong += a[i] != (0xff000000u | 2 * (i % pixels + i / pixels));
      });
    });
    auto bytes = all.reinterpret<uint8_t>(sycl::range<1>{4 * pixels * frames});
    compute.submit([&](sycl::handler &h) {
      sycl::accessor a{bytes, h, sycl::range<1>{16}, sycl::id<1>{8}, sycl::read_only};
      h.copy(a, thumbnail.data());
    });
    upload.wait();
    compute.wait();
  }
  if (wrong || thumbnail[0] != 4 || thumbnail[3] != 0xff || film.back() != (0xff000000u | 2 * (pixels + frames - 2)))
    return std::printf("FAIL %d pixels\n", wrong.load()), 1;
  std::puts("ok frame_pipeline");
}
