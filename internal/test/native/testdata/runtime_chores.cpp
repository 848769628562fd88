// What the SYCL runtime does by itself: it moves buffers between the host and the devices,
// and makes memory of its own for streams and reductions. Each argument names a job.
#include <sycl/sycl.hpp>

#include <cassert>
#include <cstdio>
#include <map>
#include <vector>

using namespace sycl;

static bool good = true;

// Returns a buffer that a kernel fills with a multiple of the input's first element.
template <int Dims> static buffer<int> scaled(queue &q, buffer<int, Dims> &in, int by) {
  buffer<int> out(1);
  q.submit([&](handler &h) {
    accessor from(in, h, read_only);
    accessor to(out, h, write_only, no_init);
    h.single_task([=] { to[0] = by * from[id<Dims>()]; });
  });
  return out;
}

template <int Dims> static void read_in_task(queue &q, buffer<int, Dims> &in) {
  q.submit([&](handler &h) {
    accessor from(in, h, read_only_host_task);
    h.host_task([=] { good = good && from[id<Dims>()] == 3; });
  });
}

// Readers on two queues, and on the host in between, need no order among themselves.
template <int Dims> static void readers(queue &one, queue &other, range<Dims> size, bool task) {
  std::vector<int> table(size.size(), 3);
  buffer<int, Dims> in(table.data(), size);
  std::vector<buffer<int>> results;
  for (int round = 1; round <= 4; round++) {
    results.push_back(scaled(round % 2 ? one : other, in, round));
    if (task)
      read_in_task(one, in);
    else
      good = good && host_accessor(in, read_only)[id<Dims>()] == 3;
  }
  for (int round = 4; round >= 1; round--) good = good && host_accessor(results[round - 1])[0] == 3 * round;
}

static void all_readers(queue one, queue other) {
  for (bool task : {true, false}) {
    readers(one, other, range(8), task);
    readers(one, other, range(4, 8), task);
    readers(one, other, range(2, 4, 8), task);
  }
}

static void image_readers() {
  queue q;
  std::vector<int4> texels(16, int4(3));
  image<2> in(texels.data(), image_channel_order::rgba, image_channel_type::signed_int32, range(4, 4));
  buffer<int> results[] = {buffer<int>(1), buffer<int>(1)};
  for (auto &out : results) {
    q.submit([&](handler &h) {
      auto from = in.get_access<int4, access::mode::read>(h);
      accessor to(out, h, write_only, no_init);
      h.single_task([=] { to[0] = from.read(int2(1, 1)).x(); });
    });
    in.get_access<int4, access::mode::read>();
  }
  good = good && host_accessor(results[1])[0] == 3 && host_accessor(results[0])[0] == 3;
}

// A kernel that writes what it was given to read does race with the runtime's copies.
static void writing_reader() {
  queue q;
  std::vector<int> table(8, 3);
  buffer<int> in(table);
  q.submit([&](handler &h) {
    accessor from(in, h, read_only);
    h.single_task([=] { const_cast<int &>(from[1]) = 3; });
  });
  read_in_task(q, in);
  scaled(q, in, 2);
}

// Submits a command group that must throw.
template <typename Group> static void rejected(Group group) {
  queue q;
  try {
    q.submit(group);
    good = false;
  } catch (const std::exception &) {
  }
  q.wait();
}

static const nd_range<1> too_wide(1 << 20, 1 << 20);

static void rejected_launches() {
  rejected([](handler &h) {
    stream log(256, 64, h);
    h.parallel_for(too_wide, [=](nd_item<1>) { log << "never\n"; });
  });
  rejected([](handler &h) {
    stream log(256, 64, h);
    throw std::runtime_error("thought better of it");
  });
  rejected([](handler &h) {
    stream log(256, 64, h);
    h.parallel_for(nd_range<1>(64, 64), [=](nd_item<1>) [[sycl::reqd_sub_group_size(2)]] { log << "never\n"; });
  });
  buffer<int> data(8), total(1);
  rejected([&](handler &h) {
    accessor all(data, h);
    stream log(256, 64, h), other(256, 64, h);
    h.parallel_for(too_wide, [=](nd_item<1>) { log << all[0], other << all[1]; });
  });
  rejected([&](handler &h) {
    h.parallel_for(too_wide, reduction(total, h, plus<>()), [=](nd_item<1>, auto &sum) { sum += 1; });
  });
}

// The runtime does not recover from a rejected launch on a buffer, nor from a kernel that fails.
static void retried_launch() {
  buffer<int> data(8);
  for (int attempt = 0; attempt < 2; attempt++)
    rejected([&](handler &h) {
      accessor all(data, h);
      h.parallel_for(too_wide, [=](nd_item<1>) { all[0] = 1; });
    });
}

static void failed_kernel() try {
  int value = 0;
  buffer<int> data(&value, 1);
  queue q;
  q.submit([&](handler &h) {
    accessor all(data, h);
    h.single_task([=] { assert(all[0] == 1); });
  });
  q.wait();
} catch (const exception &) {
}

static void leaked_buffer() {
  queue q;
  auto *forgotten = new buffer<int>(8);
  q.submit([&](handler &h) {
    accessor all(*forgotten, h, write_only);
    stream log(256, 64, h);
    h.single_task([=] { all[0] = 1; });
  }).wait();
}

// Commands on no bytes stand between two kernels of a graph, and must pass on their order.
static void empty_nodes() {
  queue q;
  int *data = malloc_shared<int>(2, q);
  {
    ext::oneapi::experimental::command_graph graph(q.get_context(), q.get_device());
    graph.begin_recording(q);
    event last = q.single_task([=] { data[0] = 2; });
    last = q.memcpy(data + 1, data, 0, last);
    last = q.memset(data, 0, 0, last);
    last = q.prefetch(data, 0, last);
    last = q.mem_advise(data, 0, 0, last);
    q.single_task(last, [=] { data[0] *= 3; });
    graph.end_recording();
    q.ext_oneapi_graph(graph.finalize()).wait();
  }
  good = good && data[0] == 6;
  free(data, q);
}

int main(int argc, char **argv) {
  const std::map<std::string, void (*)()> jobs = {
      {"readers", [] { all_readers(queue(), queue()); }},
      {"readers-in-two-contexts", [] { all_readers(queue(context(device()), device()), queue(context(device()), device())); }},
      {"readers-on-two-devices", [] {
         auto gpus = device().get_platform().get_devices();
         all_readers(queue(gpus.front()), queue(gpus.back()));
       }},
      {"image-readers", image_readers},
      {"writing-reader", writing_reader},
      {"rejected-launches", rejected_launches},
      {"retried-launch", retried_launch},
      {"failed-kernel", failed_kernel},
      {"empty-nodes", empty_nodes},
      {"leaked-buffer", leaked_buffer},
  };
  for (int i = 1; i < argc; i++) jobs.at(argv[i])();
  std::puts(good ? "ok" : "wrong");
}
