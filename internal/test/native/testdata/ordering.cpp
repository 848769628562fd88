// Kernels whose work-items share memory, one for each way in which SYCL orders them. The argument picks one.
// Each is followed by "race" if nothing orders its accesses. The others check their results.
#include <sycl/sycl.hpp>

#include <cstdio>
#include <map>
#include <string>

namespace ext = sycl::ext::oneapi::experimental;
using sycl::memory_order;
using sycl::memory_scope;
using Item = sycl::nd_item<1>;
template <memory_order order> using Counter = sycl::atomic_ref<int, order, memory_scope::device>;

constexpr int lanes = 16, width = 2 * lanes, groups = 3, items = groups * width;

sycl::queue *q;
int *data, *out;

template <class Want> bool each(Want want) {
  q->wait();
  for (int i = 0; i < items; i++)
    if (out[i] != want(i)) return false;
  return true;
}

template <class Kernel> void launch(Kernel kernel) {
  q->parallel_for(sycl::nd_range<1>{items, width}, [=](Item it) [[sycl::reqd_sub_group_size(lanes)]] { kernel(it); });
}

// Each work-item writes its slot, calls order, and reads the slot whose index differs in the bits of partner.
template <class Order> bool exchange(int partner, Order order) {
  launch([=, data = data, out = out](Item it) {
    int i = it.get_global_id(0);
    data[i] = i + 1;
    order(it.get_sub_group(), i);
    out[i] = data[i ^ partner];
  });
  return each([=](int i) { return (i ^ partner) + 1; });
}

// The odd and the even work-items pass one barrier as two groups. Making them orders all, so it comes first.
template <memory_scope scope> bool ballot(int partner) {
  launch([=, data = data, out = out](Item it) {
    int i = it.get_global_id(0);
    auto sameParity = ext::get_ballot_group(it.get_sub_group(), i % 2);
    data[i] = i + 1;
    group_barrier(sameParity, scope);
    out[i] = data[i ^ partner];
  });
  return each([=](int i) { return (i ^ partner) + 1; });
}

// The barrier is not that of the ballot group, which has another use.
bool ballotThenFixedSize() {
  launch([data = data, out = out](Item it) {
    int i = it.get_global_id(0);
    auto sameParity = ext::get_ballot_group(it.get_sub_group(), i % 2);
    data[i] = sameParity.get_local_linear_id();
    group_barrier(ext::get_fixed_size_group<2>(it.get_sub_group()));
    out[i] = data[i ^ 1];
  });
  return each([](int i) { return i % lanes / 2; });
}

bool fixedSize(int partner) {
  return exchange(partner, [](auto sg, int) { group_barrier(ext::get_fixed_size_group<4>(sg)); });
}

bool clusterSum(int partner) {
  return exchange(partner, [](auto sg, int i) { reduce_over_group(ext::get_fixed_size_group<4>(sg), i, sycl::plus<>{}); });
}

// The reduction, which comes before the writes, is all that tells this barrier from an atomic_fence.
bool fixedSizeWithWideFence(int partner) {
  launch([=, data = data, out = out](Item it) {
    int i = it.get_global_id(0);
    auto four = ext::get_fixed_size_group<4>(it.get_sub_group());
    data[i] = reduce_over_group(four, 1, sycl::plus<>{});
    group_barrier(four, memory_scope::work_group);
    out[i] = data[i ^ partner];
  });
  return each([](int) { return 4; });
}

bool shuffle(int partner) {
  return exchange(partner, [](auto sg, int i) { shift_group_left(sg, i); });
}

// Only the odd work-items meet at the barrier. The group is made before any slot is written.
template <class Make> bool oddOnly(int partner, Make make) {
  launch([=, data = data, out = out](Item it) {
    int i = it.get_global_id(0);
    if (i % 2 == 0) {
      data[i] = out[i] = 1;
      return;
    }
    auto odd = make(it.get_sub_group());
    data[i] = 1;
    sycl::group_barrier(odd);
    out[i] = data[i ^ partner];
  });
  return each([](int) { return 1; });
}

bool tangle(int partner) {
  return oddOnly(partner, [](auto sg) { return ext::get_tangle_group(sg); });
}

bool opportunistic(int partner) {
  return oddOnly(partner, [](auto) { return ext::this_kernel::get_opportunistic_group(); });
}

// Work-items leave a contended loop in different iterations, and must come together again for the shuffle.
bool contended() {
  launch([data = data, out = out](Item it) {
    int i = it.get_global_id(0);
    Counter<memory_order::relaxed> count{data[items]};
    if (i % width >= 5)
      for (int seen = count.load(); !count.compare_exchange_strong(seen, seen + 1);) {}
    out[i] = permute_group_by_xor(it.get_sub_group(), i, lanes - 1);
  });
  return each([](int i) { return i ^ (lanes - 1); });
}

// The group that takes the last ticket adds up what all have written. Without last, the first one resets the counter.
bool lastGroup(memory_scope release, memory_scope acquire, bool last = true) {
  q->parallel_for(sycl::nd_range<1>{items, width}, [=, data = data, out = out](Item it) {
    int &tickets = data[items], ticket = 0;
    if (it.get_group().leader()) {
      data[it.get_group(0)] = 1;
      sycl::atomic_fence(memory_order::release, release);
      ticket = Counter<memory_order::relaxed>{tickets}++;
      sycl::atomic_fence(memory_order::acquire, acquire);
    }
    ticket = group_broadcast(it.get_group(), ticket);
    if (it.get_local_id(0) != 1) return;
    if (ticket == groups - 1)
      for (int g = 0; g < groups; g++) out[0] += data[g];
    if (ticket == (last ? groups - 1 : 0)) tickets = 0;
  });
  q->wait();
  return out[0] == groups && data[items] == 0;
}

// Each group hands its slots to its like in the next work-group, by a relaxed flag between two barriers.
template <memory_scope scope, class Make> bool relay(Make make) {
  launch([=, data = data, out = out](Item it) {
    int i = it.get_global_id(0), *flags = data + items;
    auto members = make(it);
    if (i >= width && members.leader())
      while (!Counter<memory_order::relaxed>{flags[i - width]}.load()) {}
    group_barrier(members, scope);
    out[i] = i < width ? 1 : out[(i - width) ^ 1] + 1;
    group_barrier(members, scope);
    if (members.leader()) Counter<memory_order::relaxed>{flags[i]}.store(1);
  });
  return each([](int i) { return i / width + 1; });
}

// Hands values through a local accessor, variables of the group, private memory and global memory.
bool hierarchical(int localPartner, int globalPartner) {
  q->submit([&](sycl::handler &h) {
    sycl::local_accessor<int> tile{width, h};
    h.parallel_for_work_group(sycl::range<1>{groups}, sycl::range<1>{width}, [=, data = data, out = out](sycl::group<1> g) {
      int first = g.get_group_id(0) * width, shared[width];
      sycl::private_memory<int> own{g};
      data[first] = 0;
      for (int round = 0; round < 2; round++) {
        g.parallel_for_work_item([&](sycl::h_item<1> it) {
          int i = it.get_local_id(0);
          tile[i] = data[first] + i;
          own(it) = tile[i ^ localPartner];
        });
        g.parallel_for_work_item(sycl::range<1>{width}, [&](sycl::h_item<1> it) {
          int i = it.get_local_id(0);
          shared[i] = tile[i ^ 1] + own(it);
        });
        data[first] = shared[0];
      }
      g.parallel_for_work_item([&](sycl::h_item<1> it) { data[it.get_global_id(0)] = shared[it.get_local_id(0)]; });
      g.parallel_for_work_item([&](sycl::h_item<1> it) { out[it.get_global_id(0)] = data[it.get_global_id(0) ^ globalPartner]; });
    });
  });
  return each([](int i) { return (i % width | 1) * 2 + 1; });
}

// A named function object, in two dimensions. With clash, all work-items write one variable of the group.
struct Rows {
  sycl::local_accessor<int, 2> tile;
  sycl::accessor<int> sums;
  bool clash;

  void operator()(sycl::group<2> g) const {
    int sum = 0;
    g.parallel_for_work_item([&](sycl::h_item<2> it) {
      tile[it.get_local_id()] = 1;
      if (clash) sum = it.get_local_id(1);
    });
    for (int i = 0; i < width; i++) sum += tile[i / lanes][i % lanes];
    sums[g.get_group_linear_id()] = sum;
  }
};

bool rows(bool clash) {
  sycl::buffer<int> sums{groups};
  q->submit([&](sycl::handler &h) {
    h.parallel_for_work_group(sycl::range<2>{groups, 1}, sycl::range<2>{2, lanes}, Rows{{{2, lanes}, h}, {sums, h}, clash});
  });
  return sycl::host_accessor{sums}[groups - 1] == width;
}

// The least that a hierarchical kernel can be, which leaves an optimiser little of the group's part.
bool twoLoops() {
  q->submit([&](sycl::handler &h) {
    h.parallel_for_work_group(sycl::range<1>{groups}, sycl::range<1>{width}, [data = data, out = out](sycl::group<1> g) {
      g.parallel_for_work_item([&](sycl::h_item<1> it) { data[it.get_global_id(0)] = 1; });
      g.parallel_for_work_item([&](sycl::h_item<1> it) { out[it.get_global_id(0)] = data[it.get_global_id(0) ^ lanes]; });
    });
  });
  return each([](int) { return 1; });
}

// Each work-item has its own place in a stream's buffer, which it keeps in the function object.
bool streams() {
  q->submit([&](sycl::handler &h) {
     sycl::stream text{256, 16, h};
     h.parallel_for_work_group(sycl::range<1>{2}, sycl::range<1>{2}, [=](sycl::group<1> g) {
       g.parallel_for_work_item([&](sycl::h_item<1> it) { text << "item " << it.get_global_id(0) << sycl::endl; });
     });
   }).wait();
  return true;
}

// The runtime's reductions hand partial results to the last group across barriers that name local memory only.
bool reductions() {
  struct Span {
    int low, high;
  } *span = reinterpret_cast<Span *>(data);
  auto widen = [](Span a, Span b) { return Span{sycl::min(a.low, b.low), sycl::max(a.high, b.high)}; };
  constexpr int n = 5000;
  sycl::range<1> all{n};
  q->parallel_for(all, sycl::reduction(span, widen), [](sycl::id<1> i, auto &r) { r.combine({-int(i), int(i)}); }).wait();
  q->parallel_for(all, sycl::reduction(sycl::span<int, 2>{out, 2}, sycl::plus<>{}), [](sycl::id<1> i, auto &r) { r[i % 2] += 1; }).wait();
  q->parallel_for(all, sycl::reduction(out + 2, sycl::plus<>{}), sycl::reduction(out + 3, sycl::maximum<>{}),
                  [](sycl::id<1> i, auto &sum, auto &most) { sum += 1, most.combine(i); }).wait();
  return span->low == 1 - n && span->high == n - 1 && out[0] == n / 2 && out[1] == n / 2 && out[2] == n && out[3] == n - 1;
}

// A reduction does not strengthen the barriers of the program's own part of its kernel.
bool reduction(sycl::access::fence_space space) {
  q->parallel_for(sycl::nd_range<1>{items, width}, sycl::reduction(out, sycl::plus<>{}), [=, data = data](Item it, auto &sum) {
    data[it.get_global_id(0)] = 1;
    it.barrier(space);
    sum += data[it.get_global_id(0) ^ 1];
  });
  q->wait();
  return out[0] == items;
}

const std::map<std::string, bool (*)()> cases = {
    {"ballot", [] { return ballot<memory_scope::sub_group>(2); }},
    {"other side of the ballot", [] { return ballot<memory_scope::sub_group>(1); }}, // race
    {"ballot of another sub-group", [] { return ballot<memory_scope::sub_group>(lanes); }}, // race
    {"ballot with a wide fence", [] { return ballot<memory_scope::device>(2); }},
    {"ballot, then fixed size", ballotThenFixedSize},
    {"fixed size", [] { return fixedSize(3); }},
    {"fixed size of another sub-group", [] { return fixedSize(lanes); }}, // race
    {"fixed size with a wide fence", [] { return fixedSizeWithWideFence(3); }},
    {"wide fence of another sub-group", [] { return fixedSizeWithWideFence(lanes); }}, // race
    {"tangle", [] { return tangle(2); }},
    {"outside the tangle", [] { return tangle(1); }}, // race
    {"opportunistic", [] { return opportunistic(2); }},
    {"outside the opportunistic group", [] { return opportunistic(1); }}, // race
    {"fence alone", [] { return exchange(1, [](auto, int) { sycl::atomic_fence(memory_order::seq_cst, memory_scope::work_group); }); }}, // race
    {"sub-group fence alone", [] { return exchange(1, [](auto, int) { sycl::atomic_fence(memory_order::acq_rel, memory_scope::sub_group); }); }}, // race
    {"cluster sum", [] { return clusterSum(3); }},
    {"outside the cluster", [] { return clusterSum(4); }}, // race
    {"shuffle", [] { return shuffle(1); }},
    {"shuffle of another sub-group", [] { return shuffle(lanes); }}, // race
    {"vote", [] { return exchange(1, [](auto sg, int i) { any_of_group(sg, i == 3); }); }},
    {"broadcast", [] { return exchange(1, [](auto sg, int i) { group_broadcast(sg, i); }); }},
    {"scan", [] { return exchange(1, [](auto sg, int i) { inclusive_scan_over_group(sg, i, sycl::plus<>{}); }); }},
    {"contended", contended},
    {"last group", [] { return lastGroup(memory_scope::device, memory_scope::system); }},
    {"last group without fences", [] { return lastGroup(memory_scope::work_item, memory_scope::work_item); }}, // race
    {"last group with a narrow release", [] { return lastGroup(memory_scope::work_group, memory_scope::device); }}, // race
    {"last group whose barrier acquires", [] { return lastGroup(memory_scope::device, memory_scope::work_group); }},
    {"first group resets", [] { return lastGroup(memory_scope::device, memory_scope::device, false); }}, // race
    {"wide barriers", [] { return relay<memory_scope::device>([](Item it) { return it.get_group(); }); }},
    {"narrow barriers", [] { return relay<memory_scope::work_group>([](Item it) { return it.get_group(); }); }}, // race
    {"wide sub-group barriers", [] { return relay<memory_scope::device>([](Item it) { return it.get_sub_group(); }); }},
    {"narrow sub-group barriers", [] { return relay<memory_scope::work_group>([](Item it) { return it.get_sub_group(); }); }}, // race
    {"wide ballot barriers", [] { return relay<memory_scope::device>([](Item it) { return ext::get_ballot_group(it.get_sub_group(), true); }); }},
    {"narrow ballot barriers", [] { return relay<memory_scope::sub_group>([](Item it) { return ext::get_ballot_group(it.get_sub_group(), true); }); }}, // race
    {"hierarchical", [] { return hierarchical(0, 1); }},
    {"hierarchical within one loop", [] { return hierarchical(1, 1); }}, // race
    {"hierarchical across groups", [] { return hierarchical(0, width); }}, // race
    {"function object", [] { return rows(false); }},
    {"function object with a clash", [] { return rows(true); }}, // race
    {"hierarchical stream", streams},
    {"two loops", twoLoops},
    {"reductions over a range", reductions},
    {"reduction", [] { return reduction(sycl::access::fence_space::global_space); }},
    {"reduction with a local barrier", [] { return reduction(sycl::access::fence_space::local_space); }}, // race
};

int main(int, char **argv) {
  sycl::queue queue;
  q = &queue;
  data = sycl::malloc_shared<int>(2 * items, queue), out = sycl::malloc_shared<int>(items, queue);
  std::fill_n(data, 2 * items, 0), std::fill_n(out, items, 0);
  std::puts(cases.at(argv[1])() ? "right" : "wrong");
  sycl::free(data, queue), sycl::free(out, queue);
}
