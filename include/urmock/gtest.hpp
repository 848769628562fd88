// urmock for GoogleTest. Include this in any one file of a test program, and link with
// -lurmock. A finding then fails the test that caused it, whether or not that has a urmock::Mock.

#ifndef URMOCK_GTEST_HPP
#define URMOCK_GTEST_HPP

#include "urmock.hpp"

#include <gtest/gtest.h>

namespace urmock::detail {

class Listener : public testing::EmptyTestEventListener {
  void OnTestStart(const testing::TestInfo &test) override {
    test_ = urmock_begin((std::string{test.test_suite_name()} + "." + test.name()).c_str());
    if (!test_)
      report_error();
  }

  // The fixture has been destroyed by now, and the printers have yet to see the test end.
  void OnTestEnd(const testing::TestInfo &test) override {
    if (!test_)
      return;
    // A test that is skipped or ends at a failed assertion has had no chance to release anything.
    if (test.result()->Skipped() || test.result()->HasFatalFailure())
      urmock_set_level(test_, "leak", "off");
    end(test_);
  }

  urmock_id test_ = 0;
};

// DeathTests is an environment because those are set up once the flags have been parsed, and
// in the child of a death test too, where listeners hear nothing.
class DeathTests : public testing::Environment {
  void SetUp() override {
#if GTEST_HAS_DEATH_TEST
    // The default style only forks, and a forked child cannot use the device.
    testing::GTEST_FLAG(death_test_style) = "threadsafe";
    if (testing::internal::InDeathTestChild())
      urmock_expect_death();
#endif
  }
};

inline void add_failure(const Finding &finding) {
  const testing::TestInfo *test = testing::UnitTest::GetInstance()->current_test_info();
  if (finding.file.empty() && test)
    ADD_FAILURE_AT(test->file(), test->line()) << finding.text;
  else
    ADD_FAILURE_AT(finding.file.empty() ? nullptr : finding.file.c_str(), finding.line) << finding.text;
}

inline const bool is_installed = [] {
  on_failure(add_failure);
  testing::UnitTest::GetInstance()->listeners().Append(new Listener);
  testing::AddGlobalTestEnvironment(new DeathTests);
  return true;
}();

} // namespace urmock::detail

#endif
