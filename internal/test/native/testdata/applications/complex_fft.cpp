// Transforms a batch of signals with std::complex and <cmath>, one work-group each,
// staging them in local memory with async_work_group_copy.
#include <sycl/sycl.hpp>

#include <cmath>
#include <complex>
#include <cstdio>
#include <vector>

using complex = std::complex<float>;

int main() {
  constexpr size_t bits = 6, n = 1 << bits, batch = 3;
  constexpr float pi = 3.14159265f;
  std::vector<float> signal(n * batch);
  for (size_t i = 0; i < signal.size(); i++)
    signal[i] = std::sin(0.3f * i) + float(i % 5);
  std::vector<complex> spectrum(signal.size());
  std::vector<float> power(signal.size());
  {
    sycl::queue q;
    sycl::buffer in{signal};
    sycl::buffer out{spectrum};
    sycl::buffer magnitudes{power};
    q.submit([&](sycl::handler &h) {
      sycl::accessor from{in, h, sycl::read_only};
      sycl::accessor to{out, h, sycl::write_only, sycl::no_init};
      sycl::accessor size{magnitudes, h, sycl::write_only, sycl::no_init};
      sycl::local_accessor<float> staged{n, h};
      sycl::local_accessor<complex> work{n, h};
      h.parallel_for(sycl::nd_range<1>{n * batch, n}, [=](sycl::nd_item<1> it) {
        constexpr auto decorated = sycl::access::decorated::yes;
        size_t i = it.get_local_id(0), reversed = 0;
        it.wait_for(it.async_work_group_copy(staged.get_multi_ptr<decorated>(),
                                             from.get_multi_ptr<decorated>() + it.get_group(0) * n, n));
        for (size_t b = 0; b < bits; b++)
          reversed |= (i >> b & 1) << (bits - 1 - b);
        work[i] = staged[reversed];
        for (size_t half = 1; half < n; half *= 2) {
          sycl::group_barrier(it.get_group());
          if (i & half)
            continue;
          complex odd = work[i + half] / std::exp(complex{0, pi * float(i % half) / float(half)});
          work[i + half] = work[i] - odd;
          work[i] += odd;
        }
        sycl::group_barrier(it.get_group());
        to[it.get_global_id()] = work[i];
        size[it.get_global_id()] = std::log1p(std::abs(work[i]));
      });
    });
  }
  for (size_t k = 0; k < spectrum.size(); k++) {
    complex want;
    for (size_t j = 0; j < n; j++)
      want += signal[k / n * n + j] * std::polar(1.0f, -2 * pi * float(j * k % n) / n);
    if (std::abs(spectrum[k] - want) > 1e-2f || std::fabs(power[k] - std::log1p(std::abs(want))) > 1e-2f)
      return std::printf("FAIL bin %zu\n", k), 1;
  }
  std::puts("ok complex_fft");
}
