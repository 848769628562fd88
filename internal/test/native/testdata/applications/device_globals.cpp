// Computes checksums from a table in a device_global and counts the calls in
// another, with copies to and from both, an assert that holds and a stream.
#include <sycl/sycl.hpp>

#include <cassert>
#include <cstdio>

namespace ext = sycl::ext::oneapi::experimental;

ext::device_global<uint32_t[256]> table;
ext::device_global<int, decltype(ext::properties{ext::device_image_scope})> calls;
constexpr char words[4][8] = {"buffers", "kernels", "devices", "barrier"};

template <class Table> uint32_t crc(const Table &t, const char *text) {
  uint32_t sum = ~0u;
  for (; *text; text++)
    sum = t[(sum ^ *text) & 255] ^ sum >> 8;
  return ~sum;
}

int main() {
  uint32_t host[256];
  for (uint32_t i = 0; i < 256; i++) {
    host[i] = i;
    for (int bit = 0; bit < 8; bit++)
      host[i] = host[i] >> 1 ^ (host[i] & 1 ? 0xedb88320 : 0);
  }

  sycl::queue q{sycl::property::queue::in_order{}};
  int count = 10;
  q.copy(host, table).wait();
  q.copy(&count, calls).wait();
  uint32_t *sums = sycl::malloc_shared<uint32_t>(4, q);
  for (int round = 0; round < 2; round++)
    q.submit([&](sycl::handler &h) {
       sycl::stream log{1024, 128, h};
       h.parallel_for(4, [=](sycl::id<1> i) {
         sums[i] = crc(table.get(), words[i]);
         assert(sums[i] != 0);
         if (sums[i] == 1)
           log << "suspicious sum " << sycl::hex << sums[i] << sycl::endl;
         sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device>{calls.get()}++;
       });
     }).wait();
  q.copy(calls, &count).wait();

  bool right = count == 18;
  for (int i = 0; i < 4; i++)
    right &= sums[i] == crc(host, words[i]);
  sycl::free(sums, q);
  std::puts(right ? "ok device_globals" : "FAIL");
  return !right;
}
