// Times the C++ API, and prints a line "NAME NANOSECONDS" for each case. The time is the CPU
// time of the whole process, in the median of several rounds.
#include <urmock/urmock.hpp>

#include <algorithm>
#include <ctime>

#include "device.hpp"

static double now() {
  timespec time;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
  return time.tv_sec * 1e9 + time.tv_nsec;
}

template <class F> static void measure(const char *name, int repeats, F step) {
  double rounds[9];
  for (double &round : rounds) {
    const double start = now();
    for (int i = 0; i < repeats; i++)
      step();
    round = (now() - start) / repeats;
  }
  std::sort(std::begin(rounds), std::end(rounds));
  std::printf("%s %.0f\n", name, rounds[4]);
}

int main() {
  Device d;
  auto query = [&] { d.ask<uint32_t>(UR_DEVICE_INFO_MAX_COMPUTE_UNITS); };
  auto answer = [](ur_device_get_info_params_t &p) { *static_cast<uint32_t *>(*p.ppPropValue) = 7; };
  auto time_query = [&](const char *name, auto prepare) {
    urmock::Mock mock;
    prepare(mock);
    measure(name, 100000, query);
  };
  time_query("query", [](urmock::Mock &) {});
  time_query("query-before", [](urmock::Mock &mock) { mock.before("urDeviceGetInfo", [](ur_device_get_info_params_t &) {}); });
  time_query("query-replace", [&](urmock::Mock &mock) { mock.replace("urDeviceGetInfo", answer); });
  time_query("query-after", [&](urmock::Mock &mock) { mock.after("urDeviceGetInfo", answer); });
  time_query("query-answer", [](urmock::Mock &mock) { mock.answer(UR_DEVICE_INFO_MAX_COMPUTE_UNITS, uint32_t{7}); });

  // A call that follows other work must first look at the process's signal handlers.
  auto work = [] {
    for (volatile int i = 0; i < 500; i = i + 1) {
    }
  };
  measure("work", 20000, work);
  {
    urmock::Mock mock;
    mock.replace("urDeviceGetInfo", answer);
    measure("work-and-query-replace", 20000, [&] { work(), query(); });
  }

  measure("mock", 2000, [] { urmock::Mock mock; });
  measure("mock-with-hook", 2000, [&] { urmock::Mock{}.replace("urDeviceGetInfo", answer); });
}
