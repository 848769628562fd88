// Tests with GoogleTest. After "make build", with DPCPP for the folder of DPC++:
//
//   c++ -std=c++17 -g pool_test.cpp -I ../../bin/include -I $DPCPP/include -L ../../bin -L $DPCPP/lib -lurmock -lur_loader -lgtest_main -lgtest
//   LD_LIBRARY_PATH=../../bin:$DPCPP/lib ./a.out
#include <urmock/gtest.hpp>

#include "pool.hpp"

TEST(Pool, RetriesWhenMemoryRunsOut) {
  urmock::Mock mock;
  mock.fail_once("urUSMDeviceAlloc", UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);

  Pool pool{256};
  pool.give_back(pool.take());

  EXPECT_EQ(mock.count("urUSMDeviceAlloc"), 2);
}

TEST(Pool, ReusesBlocks) {
  urmock::Mock mock;
  std::vector<size_t> sizes;
  mock.before("urUSMDeviceAlloc", [&](ur_usm_device_alloc_params_t &p) { sizes.push_back(*p.psize); });

  Pool pool{256};
  pool.give_back(pool.take());
  pool.give_back(pool.take());

  EXPECT_EQ(sizes, std::vector<size_t>{256});
}

TEST(Pool, GivesUpOnASmallDevice) {
  urmock::Mock mock;
  mock.answer(UR_DEVICE_INFO_MAX_MEM_ALLOC_SIZE, uint64_t{128});

  EXPECT_THROW(Pool{256}.take(), std::bad_alloc);
}

TEST(Pool, DoesNotNoticeABlockThatIsGivenBackTwice) {
  urmock::Mock mock;
  mock.expect("double-free"); // Without this, the finding fails the test.

  Pool pool{256};
  void *block = pool.take();
  pool.give_back(block);
  pool.give_back(block);
}
