// A pipeline whose calls come in another order in each run: several threads submit to
// in-order and out-of-order queues, with buffers, USM and host tasks. An argument names
// one thing to change about the work.
#include <sycl/sycl.hpp>

#include <atomic>
#include <cstdio>
#include <string>
#include <thread>
#include <vector>

constexpr size_t n = 256;
constexpr int rounds = 4;
std::string change;
std::atomic<int> wrong{0};

// Every round gives the device the same commands, on memory of its own.
void with_events(sycl::queue q, const int *table) {
  int *total = sycl::malloc_shared<int>(n, q);
  sycl::event last = q.fill(total, 0, n);
  std::vector<int *> memory{total};
  for (int round = 0; round < rounds; round++) {
    int *staged = sycl::malloc_host<int>(n, q), *frame = sycl::malloc_device<int>(n, q);
    memory.insert(memory.end(), {staged, frame});
    sycl::event decoded = q.submit([&](sycl::handler &h) { h.host_task([=] { std::fill_n(staged, n, 1); }); });
    sycl::event copied = q.copy(staged, frame, n, decoded);
    last = q.parallel_for<class Add>(n, {copied, last}, [=](sycl::id<1> i) { total[i] += frame[i] * table[i]; });
  }
  q.submit([&](sycl::handler &h) {
     h.depends_on(last);
     h.host_task([=] { wrong += total[n - 1] != 3 * rounds; });
   }).wait();
  q.wait();
  for (int *p : memory)
    sycl::free(p, q);
}

void in_order(sycl::queue shared, const int *table) {
  sycl::queue q{shared.get_context(), shared.get_device(), sycl::property::queue::in_order{}};
  int *values = sycl::malloc_shared<int>(n, q);
  q.fill(values, 0, n);
  for (int round = 0; round < rounds; round++) {
    int step = change == "argument" && round == 2 ? 2 : 1;
    q.parallel_for<class Step>(n, [=](sycl::id<1> i) { values[i] += step * table[i]; });
    q.submit([&](sycl::handler &h) { h.host_task([=] { wrong += values[0] < 3 * (round + 1); }); });
  }
  q.wait();
  sycl::free(values, q);
}

void with_buffers(sycl::queue q) {
  std::vector<int> result(n);
  {
    sycl::buffer<int> sum{result};
    std::vector<sycl::buffer<int>> frames;
    for (int round = 0; round < rounds; round++) {
      sycl::buffer<int> &frame = frames.emplace_back(sycl::range<1>{n});
      q.submit([&](sycl::handler &h) {
        sycl::accessor out{frame, h, sycl::write_only_host_task, sycl::no_init};
        h.host_task([=] { std::fill_n(&out[0], n, round); });
      });
      q.submit([&](sycl::handler &h) {
        sycl::accessor in{frame, h, sycl::read_only};
        sycl::accessor out{sum, h};
        h.parallel_for<class Sum>(n, [=](sycl::id<1> i) { out[i] += in[i]; });
      });
    }
  }
  wrong += result[0] != rounds * (rounds - 1) / 2;
}

int main(int argc, char **argv) {
  change = argc > 1 ? argv[1] : "";
  sycl::queue q;
  int *table = sycl::malloc_device<int>(n, q), *spare = sycl::malloc_device<int>(n, q);
  sycl::event filled = q.fill(table, 3, n);
  // Nothing but the dependency orders these two, as they share no memory.
  std::vector<sycl::event> dependencies;
  if (change != "dependency")
    dependencies.push_back(filled);
  q.fill(spare, 0, n, dependencies);
  q.wait();
  q.parallel_for<class Raise>(change == "size" ? n / 2 : n, [=](sycl::id<1> i) { spare[i] += 1; });
  if (change != "wait")
    q.wait();
  q.parallel_for<class Double>(n, [=](sycl::id<1> i) { spare[i] *= 2; }).wait();

  // Only the host orders each of these pairs: by a wait, and by a host task.
  auto square = [&](sycl::event after) { return q.parallel_for<class Square>(n / 2, after, [=](sycl::id<1> i) { spare[i] *= spare[i]; }); };
  auto negate = [&](sycl::event after) { return q.parallel_for<class Negate>(n / 4, after, [=](sycl::id<1> i) { spare[i] = -spare[i]; }); };
  auto task = [&](sycl::event after) { return q.submit([&](sycl::handler &h) { h.depends_on(after); h.host_task([] {}); }); };
  if (change == "swap") {
    negate({}).wait();
    square({}).wait();
  } else {
    square({}).wait();
    negate({}).wait();
  }
  (change == "task" ? square(task(negate({}))) : negate(task(square({})))).wait();

  std::vector<std::thread> threads;
  for (int twin = 0; twin < 2; twin++) {
    threads.emplace_back(with_events, q, table);
    threads.emplace_back(in_order, q, table);
    threads.emplace_back(with_buffers, q);
  }
  for (std::thread &thread : threads)
    thread.join();
  sycl::free(table, q);
  sycl::free(spare, q);
  std::puts(wrong ? "FAIL pipeline" : "ok pipeline");
  return wrong != 0;
}
