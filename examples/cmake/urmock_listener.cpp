// Link this into a GoogleTest binary, and urmock's findings name their tests.
// Outside "urmock run" it does nothing.
#include <gtest/gtest.h>

#include <cstdlib>
#include <string>

#include <dlfcn.h>

namespace {

using Mark = void (*)(const char *);

class Listener : public testing::EmptyTestEventListener {
public:
  explicit Listener(Mark mark) : mark(mark) {}

  void OnTestStart(const testing::TestInfo &test) override {
    mark((std::string{test.test_suite_name()} + "." + test.name()).c_str());
  }

  void OnTestEnd(const testing::TestInfo &) override { mark(nullptr); }

private:
  Mark mark;
};

[[maybe_unused]] const bool listening = [] {
  const char *path = std::getenv("URMOCK_LIBRARY");
  void *library = path ? dlopen(path, RTLD_NOW) : nullptr;
  auto mark = library ? reinterpret_cast<Mark>(dlsym(library, "urmock_mark")) : nullptr;
  if (mark)
    testing::UnitTest::GetInstance()->listeners().Append(new Listener{mark});
  return mark != nullptr;
}();

} // namespace
