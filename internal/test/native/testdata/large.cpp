// large KERNEL runs one kernel at the size of a real suite, and prints a checksum of its result. All
// arithmetic is exact, so every device prints the same.
#include <sycl/sycl.hpp>

#include <cstdint>
#include <cstdio>
#include <map>
#include <string>
#include <vector>

using sycl::id;
using sycl::nd_item;
using sycl::nd_range;
using sycl::queue;

template <class T> struct Array {
  queue &q;
  size_t size;
  T *data = sycl::malloc_device<T>(size, q);

  ~Array() {
    q.wait();
    sycl::free(data, q);
  }

  // Gives each element a number below a limit.
  T *scrambled(uint32_t limit) {
    q.parallel_for(size, [=, data = data](id<1> i) { data[i] = T((uint32_t(i[0]) * 2654435761u >> 8) % limit); });
    return data;
  }

  // Covers the middle of the array.
  uint64_t checksum() {
    std::vector<T> host(std::min<size_t>(size, 1 << 16));
    q.copy(data + (size - host.size()) / 2, host.data(), host.size()).wait();
    uint64_t sum = 0;
    for (T x : host) sum = sum * 31 + uint64_t(x);
    return sum;
  }
};

static uint64_t stream(queue &q) {
  const size_t n = 1 << 24;
  Array<float> xs{q, n}, ys{q, n};
  float *x = xs.scrambled(100), *y = ys.scrambled(7);
  for (int round = 0; round < 30; round++) q.parallel_for(n, [=](id<1> i) { y[i] += 3 * x[i]; });
  return ys.checksum();
}

static uint64_t product(queue &q) {
  constexpr size_t n = 1024, tile = 16;
  Array<float> as{q, n * n}, bs{q, n * n}, cs{q, n * n};
  float *a = as.scrambled(9), *b = bs.scrambled(5), *c = cs.data;
  q.submit([&](sycl::handler &h) {
    sycl::local_accessor<float> left(tile * tile, h), right(tile * tile, h);
    h.parallel_for(nd_range<2>({n, n}, {tile, tile}), [=](nd_item<2> item) {
      const size_t row = item.get_global_id(0), column = item.get_global_id(1), me = item.get_local_linear_id();
      float dot = 0;
      for (size_t start = 0; start < n; start += tile) {
        left[me] = a[row * n + start + me % tile];
        right[me] = b[(start + me / tile) * n + column];
        sycl::group_barrier(item.get_group());
        for (size_t k = 0; k < tile; k++) dot += left[me / tile * tile + k] * right[k * tile + me % tile];
        sycl::group_barrier(item.get_group());
      }
      c[row * n + column] = dot;
    });
  });
  return cs.checksum();
}

static uint64_t life(queue &q) {
  constexpr int n = 2048;
  Array<int> first{q, n * n}, second{q, n * n};
  int *now = first.scrambled(2), *next = second.data;
  for (int generation = 0; generation < 20; generation++, std::swap(now, next))
    q.parallel_for(nd_range<2>({n, n}, {8, 32}), [=](nd_item<2> item) {
      const int y = item.get_global_id(0), x = item.get_global_id(1);
      int alive = 0;
      for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++) alive += now[((y + dy) & (n - 1)) * n + ((x + dx) & (n - 1))];
      next[y * n + x] = alive == 3 || (alive == 4 && now[y * n + x]);
    });
  return first.checksum();
}

static uint64_t nearest(queue &q) {
  constexpr size_t points = 1 << 17, centres = 4096;
  Array<float> ps{q, 3 * points}, cs{q, 3 * centres};
  Array<int> best{q, points};
  float *p = ps.scrambled(1000), *c = cs.scrambled(997);
  q.parallel_for(points, [=, best = best.data](id<1> i) {
    float least = 1e9f;
    int which = 0;
    for (size_t j = 0; j < centres; j++) {
      const float dx = p[3 * i] - c[3 * j], dy = p[3 * i + 1] - c[3 * j + 1], dz = p[3 * i + 2] - c[3 * j + 2];
      const float distance = dx * dx + dy * dy + dz * dz;
      if (distance < least) least = distance, which = j;
    }
    best[i] = which;
  });
  return best.checksum();
}

static uint64_t histogram(queue &q) {
  const size_t n = 1 << 24;
  Array<uint32_t> samples{q, n}, bins{q, 1000};
  uint32_t *sample = samples.scrambled(1000), *bin = bins.scrambled(1);
  for (int round = 0; round < 4; round++)
    q.parallel_for(n, [=](id<1> i) {
      sycl::atomic_ref<uint32_t, sycl::memory_order::relaxed, sycl::memory_scope::device>(bin[sample[i]]) += 1;
    });
  return bins.checksum();
}

static uint64_t sums(queue &q) {
  constexpr size_t n = 1 << 23, group = 256;
  Array<int> inputs{q, n}, outputs{q, n / group};
  int *in = inputs.scrambled(1000), *out = outputs.data;
  for (int round = 0; round < 8; round++)
    q.submit([&](sycl::handler &h) {
      sycl::local_accessor<int> partial(group, h);
      h.parallel_for(nd_range<1>(n, group), [=](nd_item<1> item) {
        const size_t me = item.get_local_id(0);
        partial[me] = in[item.get_global_id(0)] + round;
        for (size_t half = group / 2; half > 0; half /= 2) {
          sycl::group_barrier(item.get_group());
          if (me < half) partial[me] += partial[me + half];
        }
        if (me == 0) out[item.get_group(0)] = partial[0];
      });
    });
  return outputs.checksum();
}

static uint64_t sparse(queue &q) {
  constexpr size_t rows = 1 << 19, width = 16;
  Array<int> columns{q, rows * width}, first{q, rows}, second{q, rows};
  int *column = columns.scrambled(rows), *x = first.scrambled(100), *y = second.data;
  for (int round = 0; round < 10; round++, std::swap(x, y))
    q.parallel_for(rows, [=](id<1> row) {
      int sum = 0;
      for (size_t k = 0; k < width - row[0] % 4; k++) sum += x[column[row * width + k]];
      y[row] = sum % 1000;
    });
  return first.checksum();
}

static uint64_t fields(queue &q) {
  struct Particle {
    int position, velocity, age, kind, charge;
  };
  const size_t n = 1 << 21;
  Array<int> words{q, 5 * n};
  auto *particles = reinterpret_cast<Particle *>(words.scrambled(50));
  for (int round = 0; round < 20; round++)
    q.parallel_for(n, [=](id<1> i) {
      particles[i].position += particles[i].velocity;
      if (particles[i].kind < 10) particles[i].age++;
    });
  return words.checksum();
}

int main(int, char **argv) {
  const std::map<std::string, uint64_t (*)(queue &)> kernels = {
      {"stream", stream},       {"product", product}, {"life", life},     {"nearest", nearest},
      {"histogram", histogram}, {"sums", sums},       {"sparse", sparse}, {"fields", fields}};
  queue q{sycl::property::queue::in_order{}};
  std::printf("%llx\n", static_cast<unsigned long long>(kernels.at(argv[1])(q)));
}
