// Tests with Catch2. Build it as pool_test.cpp says, with -lCatch2WithMain for GoogleTest's libraries.
#include <catch2/catch.hpp> // In Catch2 3 it is <catch2/catch_test_macros.hpp>.
#include <urmock/urmock.hpp>

#include "pool.hpp"

struct Device : urmock::Mock {
  Device() {
    urmock::on_failure([](const urmock::Finding &finding) { FAIL_CHECK(finding.text); });
  }
};

TEST_CASE_METHOD(Device, "The pool retries when memory runs out") {
  fail_once("urUSMDeviceAlloc", UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);

  Pool pool{256};
  pool.give_back(pool.take());

  CHECK(count("urUSMDeviceAlloc") == 2);
}

// This fails, and runs only if it is named.
TEST_CASE_METHOD(Device, "A block is never given back", "[.planted]") {
  Pool pool{256};
  pool.take();
}
