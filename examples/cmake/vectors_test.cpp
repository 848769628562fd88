#include <sycl/sycl.hpp>
#include <urmock/gtest.hpp> // A finding fails the test that caused it.

static void scale(sycl::queue &q, int *data, size_t n, int factor) {
  q.parallel_for(n, [=](sycl::id<1> i) { data[i] *= factor; }).wait();
}

TEST(Vectors, Scale) {
  sycl::queue q;
  int *data = sycl::malloc_shared<int>(4, q);
  std::fill_n(data, 4, 7);
  scale(q, data, 4, 6);
  EXPECT_EQ(data[3], 42);
  sycl::free(data, q);
}

TEST(Vectors, ReportsThatMemoryRanOut) {
  urmock::Mock mock;
  mock.fail_nth("urUSMSharedAlloc", 1, UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
  sycl::queue q;
  EXPECT_EQ(sycl::malloc_shared<int>(4, q), nullptr);
  EXPECT_EQ(mock.count("urUSMSharedAlloc"), 1);
}

TEST(Text, NeedsNoDevice) { EXPECT_EQ(std::to_string(42), "42"); }

#if PLANT_BUGS
TEST(Planted, Overrun) {
  sycl::queue q;
  int *data = sycl::malloc_shared<int>(4, q);
  std::fill_n(data, 4, 7);
  scale(q, data, 5, 6);
  sycl::free(data, q);
}

TEST(Planted, Leak) {
  sycl::queue q;
  EXPECT_NE(sycl::malloc_device<int>(4, q), nullptr);
}
#endif
