// Records two steps of heat diffusion as a graph and replays it, then builds a
// second graph node by node to read the result back.
#include <sycl/sycl.hpp>

#include <cmath>
#include <cstdio>
#include <vector>

namespace ext = sycl::ext::oneapi::experimental;

constexpr size_t side = 24, cells = side * side;

static float relax(const float *t, size_t y, size_t x) {
  size_t i = y * side + x;
  if (y == 0 || x == 0 || y == side - 1 || x == side - 1)
    return t[i];
  return 0.25f * (t[i - 1] + t[i + 1] + t[i - side] + t[i + side]);
}

int main() {
  constexpr int replays = 5;
  sycl::queue q{sycl::property::queue::in_order{}};
  float *a = sycl::malloc_device<float>(cells, q), *b = sycl::malloc_device<float>(cells, q);
  q.fill(a, 0.0f, cells);
  q.fill(a, 100.0f, side).wait();

  std::vector<float> got(cells);
  {
    auto step = [&](const float *from, float *to) {
      q.parallel_for(sycl::range<2>{side, side},
                     [=](sycl::item<2> it) { to[it.get_linear_id()] = relax(from, it[0], it[1]); });
    };
    ext::command_graph steps{q};
    steps.begin_recording(q);
    step(a, b);
    step(b, a);
    steps.end_recording();
    auto replay = steps.finalize();
    for (int i = 0; i < replays; i++)
      q.ext_oneapi_graph(replay);

    ext::command_graph finish{q};
    auto halve = finish.add([&](sycl::handler &h) { h.parallel_for(cells, [=](sycl::id<1> i) { b[i] = a[i] / 2; }); });
    finish.add([&](sycl::handler &h) { h.memcpy(got.data(), b, cells * sizeof(float)); },
               {ext::property::node::depends_on(halve)});
    auto read = finish.finalize();
    q.ext_oneapi_graph(read).wait();
  }
  sycl::free(a, q);
  sycl::free(b, q);

  std::vector<float> want(cells), next(cells);
  std::fill_n(want.begin(), side, 100.0f);
  for (int i = 0; i < 2 * replays; i++, want.swap(next))
    for (size_t c = 0; c < cells; c++)
      next[c] = relax(want.data(), c / side, c % side);
  for (size_t c = 0; c < cells; c++)
    if (std::fabs(2 * got[c] - want[c]) > 1e-3f)
      return std::printf("FAIL cell %zu = %g, want %g\n", c, 2 * got[c], want[c]), 1;
  std::puts("ok heat_graph");
}
