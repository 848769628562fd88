// Moves particles from several host threads, each with its own queue, using vec
// swizzles, marray, 2D copies, barriers between queues, prefetches and polling.
#include <sycl/sycl.hpp>

#include <atomic>
#include <cstdio>
#include <thread>
#include <vector>

constexpr size_t n = 48, pitch = 64, rows = 2;

struct Particle {
  sycl::float3 position;
  sycl::marray<short, 3> velocity;
};

static bool simulate(const sycl::context &context, const sycl::device &device, int steps) {
  sycl::queue q{context, device}, reader{context, device};
  auto *particles = sycl::malloc_shared<Particle>(n, q);
  auto *heights = sycl::malloc_device<float>(rows * pitch, q);
  bool right = sycl::get_pointer_type(heights + 3, context) == sycl::usm::alloc::device &&
               sycl::get_pointer_type(&steps, context) == sycl::usm::alloc::unknown &&
               sycl::get_pointer_device(particles, context) == device;
  for (size_t i = 0; i < n; i++)
    particles[i] = {{float(i), 0, 1}, {0, short(i), 2}};
  q.prefetch(particles, n * sizeof(Particle));
  q.memset(heights, 0, rows * pitch * sizeof(float));
  for (int step = 0; step < steps; step++) {
    q.ext_oneapi_submit_barrier();
    q.parallel_for(n, [=](sycl::id<1> i) {
      Particle p = particles[i];
      p.position.swizzle<2, 1, 0>() += sycl::int3{p.velocity[2], p.velocity[1], p.velocity[0]}.convert<float>();
      particles[i] = p;
      heights[i] = p.position.y();
      heights[pitch + i] = p.position.z();
    });
  }
  std::vector<float> got(rows * n);
  sycl::event read = reader.ext_oneapi_copy2d(heights, pitch, got.data(), n, n, rows, q.ext_oneapi_submit_barrier());
  while (read.get_info<sycl::info::event::command_execution_status>() != sycl::info::event_command_status::complete)
    std::this_thread::yield();
  for (size_t i = 0; i < n; i++)
    right &= got[i] == float(i * steps) && got[n + i] == float(1 + 2 * steps);
  sycl::free(particles, q);
  sycl::free(heights, q);
  return right;
}

int main() {
  sycl::device device;
  sycl::context context{device};
  std::atomic<int> wrong{0};
  std::vector<std::thread> threads;
  for (int steps = 3; steps < 7; steps++)
    threads.emplace_back([&, steps] { wrong += !simulate(context, device, steps); });
  for (auto &t : threads)
    t.join();
  std::puts(wrong ? "FAIL" : "ok threaded_particles");
  return wrong;
}
