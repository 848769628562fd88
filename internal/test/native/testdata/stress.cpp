// What strains a device, or ends badly. Each argument names one habit, in order.
#include <sycl/sycl.hpp>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include <sys/wait.h>
#include <unistd.h>

// Each of 32 threads works on a queue of its own and on one that all share.
static void threads(sycl::queue &shared) {
  constexpr int count = 32, rounds = 10, size = 64;
  std::atomic<int> right = 0;
  std::vector<std::thread> all;
  for (int t = 0; t < count; t++)
    all.emplace_back([&, t] {
      sycl::queue own{shared.get_context(), shared.get_device()};
      for (int round = 0; round < rounds; round++) {
        sycl::queue &q = round % 2 ? own : shared;
        std::vector<int> result(size);
        int *data = sycl::malloc_device<int>(size, q);
        auto launched = q.parallel_for(size, q.fill(data, t, size), [=](sycl::id<1> i) { data[i] += round; });
        q.copy(data, result.data(), size, launched).wait();
        sycl::free(data, q);
        right += result == std::vector<int>(size, t + round);
      }
    });
  for (auto &thread : all)
    thread.join();
  std::printf("%d right\n", right.load());
}

// Gives up its vector when the wait fails, and then checks that nothing writes there.
static void abandon(sycl::queue &q) {
  constexpr int size = 256;
  int *data = sycl::malloc_device<int>(size, q);
  std::vector<int> result(size);
  try {
    q.copy(data, result.data(), size, q.fill(data, 7, size));
    q.wait();
  } catch (const sycl::exception &) {
    std::printf("gave up with %d\n", result[0]);
    result.assign(size, 1);
  }
  sycl::free(data, q);
  std::printf("ends with %d\n", result[0]);
}

// Runs a kernel over a sub-buffer in the middle of its parent.
static void window(sycl::queue &q, sycl::buffer<int> &part, size_t range, size_t offset, size_t items) {
  q.submit([&](sycl::handler &h) {
     sycl::accessor v{part, h, sycl::range<1>{range}, sycl::id<1>{offset}, sycl::write_only};
     h.parallel_for(sycl::nd_range<1>{items, 1}, [=](sycl::nd_item<1> it) { v[it.get_global_id(0)] = 1; }); // the window
   }).wait();
}

static void windows(sycl::queue &q, size_t surplus) {
  sycl::buffer<int> whole{4096};
  sycl::buffer<int> part{whole, 1024, 256};
  window(q, part, 16, 0, 16);
  window(q, part, 16, 100, 16);
  window(q, part, 16, 0, 16);
  window(q, part, 256, 0, 256 + surplus);
}

static void child(sycl::queue &, const std::function<void()> &act) {
  std::fflush(stdout);
  if (fork() == 0)
    act();
  int status;
  wait(&status);
  std::printf("child %d\n", status);
}

int main(int argc, char **argv) {
  auto again = [&] { execl(argv[0], argv[0], "outside", nullptr); };
  const std::map<std::string, std::function<void(sycl::queue &)>> habits{
      {"threads", threads},
      {"abandon", abandon},
      {"inside", [](sycl::queue &q) { windows(q, 0); }},
      {"outside", [](sycl::queue &q) { windows(q, 1); }},
      {"exec", [&](sycl::queue &) { again(); }},
      {"fork-exec", [&](sycl::queue &q) { child(q, again); }},
      {"fork-exit", [](sycl::queue &q) { child(q, [] { std::exit(0); }); }},
  };
  sycl::queue q;
  for (int i = 1; i < argc; i++)
    habits.at(argv[i])(q);
}
