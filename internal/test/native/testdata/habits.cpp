// Does what programs do to a launcher. Each argument names one habit, in order.
#include <sycl/sycl.hpp>

#include <cassert>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
#include <memory>
#include <string>

#include <sys/wait.h>
#include <unistd.h>

class VendorGemm;
class Overrun;

static int *forgotten;
sycl::ext::oneapi::experimental::device_global<int> calls;

__attribute__((noinline)) static void leak(sycl::queue &q) {
  forgotten = sycl::malloc_device<int>(16, q); // the leak
  q.copy(std::array<int, 16>{}.data(), forgotten, 16).wait();
}

static void overrun(sycl::queue &q) {
  int *data = sycl::malloc_device<int>(4, q);
  q.parallel_for<Overrun>(sycl::nd_range<1>{5, 5}, [=](sycl::nd_item<1> it) { data[it.get_global_id(0)] = 1; }).wait();
  sycl::free(data, q);
}

static void vendor(sycl::queue &q) {
  int *data = sycl::malloc_device<int>(1, q);
  q.single_task<VendorGemm>([=] { data[1] = 1; }).wait();
  sycl::free(data, q);
}

static void failAssertion(sycl::queue &q) {
  int answer = 41;
  q.single_task([=] { assert(answer == 42); }).wait();
}

// Keeps a queue until exit, with a reduction and a variable whose memory is the runtime's.
static void immortal(sycl::queue &q) {
  auto *kept = new sycl::queue{sycl::context{q.get_device()}, q.get_device()};
  int *sum = sycl::malloc_shared<int>(1, *kept);
  *sum = 0;
  kept->parallel_for(sycl::range<1>{64}, sycl::reduction(sum, sycl::plus<>{}), [](sycl::id<1>, auto &s) { s += 1; });
  kept->wait();
  kept->single_task([=] { calls.get()++; }).wait();
  sycl::free(sum, *kept);
}

static void exitEarly(sycl::queue &q) {
  std::vector<int, sycl::usm_allocator<int, sycl::usm::alloc::shared>> owned(8, q);
  sycl::buffer<int> buffer{sycl::range<1>{8}};
  q.submit([&](sycl::handler &h) { h.fill(sycl::accessor{buffer, h, sycl::write_only}, 1); }).wait();
  std::exit(0);
}

static void touch(sycl::queue &q) {
  volatile int *data = sycl::malloc_device<int>(16, q);
  data[2] = 1; // the touch
}

static void spin(sycl::queue &q) {
  int *flag = sycl::malloc_shared<int>(1, q);
  *flag = 0;
  q.single_task([=] { *static_cast<volatile int *>(flag) = 1; });
  while (!*static_cast<volatile int *>(flag))
    usleep(1000);
  q.wait();
  sycl::free(flag, q);
}

// The host and a kernel take turns, and then both add to one word at once.
static void takeTurns(sycl::queue &q) {
  using Word = sycl::atomic_ref<int, sycl::memory_order::acq_rel, sycl::memory_scope::system>;
  constexpr int turns = 6, additions = 500000;
  int *words = sycl::malloc_shared<int>(2, q);
  words[0] = words[1] = 0;
  q.single_task([=] {
    for (int turn = 0; turn <= turns; turn += 2) {
      while (Word(words[0]).load() != turn) {
      }
      Word(words[0]).store(turn + 1);
    }
    for (int i = 0; i < additions; i++)
      Word(words[1])++;
    Word(words[0]).store(-1);
  });
  for (int turn = 1; turn < turns; turn += 2) {
    while (Word(words[0]).load() != turn) {
    }
    Word(words[0]).store(turn + 1);
  }
  int added = 0;
  for (; Word(words[0]).load() != -1; added++)
    Word(words[1])++;
  q.wait();
  std::printf("%d additions were lost\n", added + additions - words[1]);
  sycl::free(words, q);
}

static void forkChild(sycl::queue &q) {
  if (fork() == 0) {
    bool refused = true;
    try {
      refused = !sycl::malloc_device<int>(1, q);
    } catch (const sycl::exception &) {
    }
    std::puts(refused ? "child refused" : "child served");
    std::fflush(stdout);
    _exit(0);
  }
  wait(nullptr);
}

// Forgets its first allocation when the second fails.
static void careless(sycl::queue &q) {
  int *first = sycl::malloc_device<int>(4, q), *second = sycl::malloc_device<int>(4, q);
  if (!second) {
    std::puts("no memory");
    return;
  }
  sycl::free(first, q);
  sycl::free(second, q);
}

// Frees what it has, whatever fails.
static void careful(sycl::queue &q) {
  auto release = [&](int *p) { sycl::free(p, q); };
  std::unique_ptr<int, decltype(release)> data{sycl::malloc_device<int>(4, q), release};
  if (int *p = data.get()) {
    q.parallel_for(sycl::nd_range<1>{4, 4}, [=](sycl::nd_item<1> it) { p[it.get_global_id(0)] = 1; }).wait();
    sycl::buffer<int> copy{sycl::range<1>{4}};
    q.submit([&](sycl::handler &h) { h.copy(p, sycl::accessor{copy, h, sycl::write_only}); }).wait();
  }
}

// Carries on after a failed fill as though it had a result.
static void heedless(sycl::queue &q) {
  int *filled = sycl::malloc_shared<int>(1, q), *volatile result = nullptr;
  try {
    q.memset(filled, 1, sizeof(int)).wait();
    result = filled;
  } catch (const sycl::exception &) {
  }
  *result = 2;
  sycl::free(filled, q);
}

int main(int argc, char **argv) {
  const std::map<std::string, std::function<void(sycl::queue &)>> habits{
      {"leak", leak},
      {"overrun", overrun},
      {"vendor", vendor},
      {"assert", failAssertion},
      {"immortal", immortal},
      {"exit", exitEarly},
      {"touch", touch},
      {"spin", spin},
      {"turns", takeTurns},
      {"fork", forkChild},
      {"careless", careless},
      {"careful", careful},
      {"heedless", heedless},
      {"abort", [](sycl::queue &) { std::abort(); }},
      {"null", [](sycl::queue &) { *static_cast<volatile int *>(forgotten) = 1; }},
      {"name", [](sycl::queue &q) { std::puts(q.get_device().get_info<sycl::info::device::name>().c_str()); }},
  };
  try {
    sycl::queue q;
    for (int i = 1; i < argc; i++)
      habits.at(argv[i])(q);
  } catch (const sycl::exception &e) {
    std::printf("caught %s\n", e.what());
    return 3;
  }
}
