// Solves a sparse system by conjugate gradients in double precision, with shared
// vectors from usm_allocator and a reduction for each dot product.
#include <sycl/sycl.hpp>

#include <cmath>
#include <cstdio>
#include <vector>

template <class T> using shared = std::vector<T, sycl::usm_allocator<T, sycl::usm::alloc::shared>>;

int main() {
  constexpr int n = 200;
  sycl::queue q{sycl::property::queue::in_order{}};
  shared<int> starts(1, 0, q), columns(q);
  shared<double> values(q), xs(n, 0.0, q), rs(n, 1.0, q), ps(n, 1.0, q), aps(n, q), scalar(1, q);
  for (int i = 0; i < n; i++) {
    for (int j = std::max(i - 1, 0); j <= std::min(i + 1, n - 1); j++) {
      columns.push_back(j);
      values.push_back(i == j ? 4 : -1);
    }
    starts.push_back(int(columns.size()));
  }
  const int *start = starts.data(), *column = columns.data();
  const double *value = values.data();
  double *x = xs.data(), *r = rs.data(), *p = ps.data(), *ap = aps.data();

  auto dot = [&](const double *a, const double *b) {
    auto sum = sycl::reduction(scalar.data(), sycl::plus<>{}, sycl::property::reduction::initialize_to_identity{});
    q.parallel_for(sycl::range<1>{n}, sum, [=](sycl::id<1> i, auto &s) { s += a[i] * b[i]; }).wait();
    return scalar[0];
  };
  auto combine = [&](double *out, const double *a, double factor, const double *b) {
    q.parallel_for(n, [=](sycl::id<1> i) { out[i] = sycl::fma(factor, b[i], a[i]); });
  };

  double residual = dot(r, r);
  for (int round = 0; round < 50 && residual > 1e-18; round++) {
    q.parallel_for(n, [=](sycl::id<1> i) {
      double sum = 0;
      for (int k = start[i]; k < start[i + 1]; k++)
        sum += value[k] * p[column[k]];
      ap[i] = sum;
    });
    double alpha = residual / dot(p, ap);
    combine(x, x, alpha, p);
    combine(r, r, -alpha, ap);
    double next = dot(r, r);
    combine(p, r, next / residual, p);
    residual = next;
  }
  q.wait();

  for (int i = 1; i < n - 1; i++)
    if (!(std::fabs(4 * x[i] - x[i - 1] - x[i + 1] - 1) < 1e-8))
      return std::printf("FAIL row %d\n", i), 1;
  std::puts("ok conjugate_gradient");
}
