// Takes the softmax of rows of bfloat16, one sub-group of a required size to a row,
// and picks each row's winner with a ballot.
#include <sycl/ext/oneapi/bfloat16.hpp>
#include <sycl/sycl.hpp>

#include <cmath>
#include <cstdio>
#include <vector>

using sycl::ext::oneapi::bfloat16;

int main() {
  constexpr size_t rows = 8, width = 16;
  std::vector<bfloat16> scores(rows * width), got(rows * width);
  for (size_t i = 0; i < scores.size(); i++)
    scores[i] = float((i * 7 + i / width) % width) / 4;

  sycl::queue q{sycl::property::queue::in_order{}};
  auto *data = sycl::aligned_alloc_device<bfloat16>(256, scores.size(), q);
  auto *winners = sycl::malloc_shared<uint32_t>(rows, q);
  q.copy(scores.data(), data, scores.size());
  q.parallel_for(sycl::nd_range<1>{rows * width, 2 * width},
                 [=](sycl::nd_item<1> it) [[sycl::reqd_sub_group_size(width)]] {
                   auto row = it.get_sub_group();
                   size_t i = it.get_global_id(0);
                   float score = data[i], best = sycl::reduce_over_group(row, score, sycl::maximum<float>{});
                   float weight = sycl::exp(score - best), total = weight;
                   for (size_t lane = width / 2; lane > 0; lane /= 2)
                     total += sycl::permute_group_by_xor(row, total, lane);
                   data[i] = bfloat16{weight} / bfloat16{total};
                   auto ballot = sycl::ext::oneapi::group_ballot(row, score == best);
                   if (row.leader())
                     winners[i / width] = ballot.find_low();
                 });
  q.copy(data, got.data(), got.size()).wait();

  float total = 0;
  for (size_t i = 0; i < width; i++)
    total += std::exp(i / 4.0f);
  bool right = true;
  for (size_t i = 0; i < got.size(); i++)
    right &= std::fabs(float(got[i]) - std::exp(float(scores[i])) / total) < 5e-3f;
  for (size_t r = 0; r < rows; r++)
    right &= float(scores[r * width + winners[r]]) == (width - 1) / 4.0f;
  sycl::free(data, q);
  sycl::free(winners, q);
  std::puts(right ? "ok bfloat16_softmax" : "FAIL");
  return !right;
}
