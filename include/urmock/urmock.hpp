// urmock for tests in C++17, with any framework. Link with -lurmock. For GoogleTest, include
// <urmock/gtest.hpp> instead.
//
//   urmock::Mock mock;
//   mock.fail_nth("urUSMDeviceAlloc", 2, UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
//   solve();
//   assert(mock.count("urUSMDeviceAlloc") == 3);
//
// <urmock/urmock.h> has the details of each function that a method here is named after.

#ifndef URMOCK_HPP
#define URMOCK_HPP

#include "urmock.h"

// A program that uses only OpenCL or Level Zero needs UR's header for typed hooks alone.
#if __has_include(<ur_api.h>)
#include <ur_api.h>
#define URMOCK_HAS_UR_API 1
#elif __has_include(<unified-runtime/ur_api.h>)
#include <unified-runtime/ur_api.h>
#define URMOCK_HAS_UR_API 1
#endif

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <memory>
#include <ostream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace urmock {

// Error is thrown for a mistake in the use of the mock, such as a misspelt entry point. In a
// program without exceptions, the mistake is reported as a failure instead.
class Error : public std::logic_error {
public:
  using std::logic_error::logic_error;
};

// Finding is a urmock_finding.
struct Finding {
  std::string kind, message, text, entry_point, kernel, file;
  int line = 0, repeats = 0;
  bool is_warning = false;

  friend std::ostream &operator<<(std::ostream &out, const Finding &finding) { return out << finding.text; }
};

// Call is what a hook takes that serves several entry points.
struct Call {
  std::string_view entry_point;
  // params points to the entry point's *_params_t.
  void *params;
};

// Result is a ur_result_t, or the name of one, such as "OUT_OF_DEVICE_MEMORY".
class Result {
public:
  template <class T, class = std::enable_if_t<std::is_enum_v<T> || std::is_integral_v<T>>>
  Result(T code) : code_{static_cast<int>(code)} {}
  Result(const char *name);

  int code() const { return code_; }

private:
  int code_;
};

// pass is what a replace hook returns to hand the call on. No call has this result.
#ifdef URMOCK_HAS_UR_API
constexpr ur_result_t pass = UR_RESULT_FORCE_UINT32;
#else
constexpr int pass = 0x7fffffff;
#endif

namespace detail {

inline std::function<void(const Finding &)> &failure_handler() {
  // It is never destroyed, since a static Mock may end later than it would be.
  static auto *handler = new std::function<void(const Finding &)>;
  return *handler;
}

// report prints the warnings, and gives each failure to the handler. Without one, it prints
// those too and then ends the program, as a failed assertion would.
inline void report(const std::vector<Finding> &findings) {
  bool must_end = false;
  for (const Finding &finding : findings) {
    if (!finding.is_warning && failure_handler()) {
      failure_handler()(finding);
      continue;
    }
    std::fflush(stdout);
    std::fprintf(stderr, "%s\n", finding.text.c_str());
    must_end = must_end || !finding.is_warning;
  }
  if (must_end)
    std::_Exit(EXIT_FAILURE);
}

inline void report_error() {
  Finding mistake;
  mistake.message = urmock_error();
  mistake.text = "urmock - " + mistake.message;
  report({mistake});
}

// check returns what a function of the C API has returned, unless that says that it failed.
template <class T> T check(T returned, std::common_type_t<T> failure = T{}) {
  if (returned == failure) {
#ifdef __cpp_exceptions
    throw Error{std::string{"urmock: "} + urmock_error()};
#else
    report_error();
#endif
  }
  return returned;
}

inline std::vector<Finding> take(urmock_findings *list) {
  std::vector<Finding> findings;
  for (size_t i = 0; list && i < list->count; i++) {
    const urmock_finding &f = list->items[i];
    findings.push_back({f.kind, f.message, f.text, f.entry_point, f.kernel, f.file, f.line, f.repeats, f.is_warning});
  }
  urmock_free_findings(list);
  return findings;
}

// end ends a mock and reports what it returns.
inline void end(urmock_id mock) {
  urmock_findings *list = urmock_end(mock);
  if (!list)
    report_error();
  report(take(list));
}

// name_of returns a type's name, which both GCC and Clang put into a function's as "T = name".
template <class T> std::string name_of() {
  std::string_view name = __PRETTY_FUNCTION__;
  name.remove_prefix(name.find("T = ") + 4);
  return std::string{name.substr(0, name.find_first_of(";] *"))};
}

// Deduce stands for a parameter's type that is to be taken from the hook.
struct Deduce;
// Nothing is the parameter of a hook that has none.
struct Nothing {};

template <class R> Nothing parameter_of(std::function<R()>);
template <class R, class P> std::decay_t<P> parameter_of(std::function<R(P)>);

template <class P, class F> struct Parameter {
  using type = P;
};
template <class F> struct Parameter<Deduce, F> {
  // A generic lambda fails here. Name its type, as in mock.before<ur_usm_free_params_t>(...).
  using type = decltype(parameter_of(std::function{std::declval<F>()}));
};

template <class P> constexpr bool is_params = !std::is_same_v<P, Nothing> && !std::is_same_v<P, Call>;

// Closure is a C++ function as a urmock_hook.
template <class P, class F, bool is_condition> struct Closure {
  static_assert(std::is_class_v<P>, "a hook takes a reference to a *_params_t, a urmock::Call, or nothing");

  F function;

  auto invoke([[maybe_unused]] const char *entry_point, [[maybe_unused]] void *params) {
    if constexpr (std::is_same_v<P, Nothing>) {
      return function();
    } else if constexpr (std::is_same_v<P, Call>) {
      Call call{entry_point, params};
      return function(call);
    } else {
      return function(*static_cast<P *>(params));
    }
  }

  int run(const char *entry_point, void *params) {
    using Returned = decltype(invoke(entry_point, params));
    if constexpr (is_condition) {
      return invoke(entry_point, params) ? 1 : 0;
    } else if constexpr (std::is_void_v<Returned>) {
      invoke(entry_point, params);
      return 0;
    } else {
      static_assert(!std::is_same_v<Returned, bool>, "a hook returns a ur_result_t or nothing");
      int code = Result{invoke(entry_point, params)}.code();
      return code == static_cast<int>(pass) ? URMOCK_PASS : code;
    }
  }

  // An exception cannot pass through the library, so it becomes a finding.
  static int call(void *self, const char *entry_point, void *params) {
#ifdef __cpp_exceptions
    std::string what;
    try {
      return static_cast<Closure *>(self)->run(entry_point, params);
    } catch (const std::exception &thrown) {
      what = std::string{": "} + thrown.what();
    } catch (...) {
    }
    urmock_report(URMOCK_PROCESS, "panic", (std::string{"a hook on "} + entry_point + " threw an exception" + what).c_str());
    return is_condition ? 0 : urmock_result("UNKNOWN");
#else
    return static_cast<Closure *>(self)->run(entry_point, params);
#endif
  }

  static void destroy(void *self) { delete static_cast<Closure *>(self); }
};

// add_hook gives add a urmock_hook for a function, which the library owns from then on.
template <class Given, bool is_condition, class F, class Add> urmock_id add_hook(F function, Add add) {
  using P = typename Parameter<Given, F>::type;
  using C = Closure<P, F, is_condition>;
  std::unique_ptr<C> closure{new C{std::move(function)}};
  std::string type = is_params<P> ? name_of<P>() : "";
  urmock_hook hook{C::call, closure.get(), C::destroy, type.c_str(), is_params<P> ? sizeof(P) : 0};
  urmock_id id = check(add(&hook));
  if (id)
    closure.release();
  return id;
}

template <class T> std::string_view bytes_of(const T &value) {
  static_assert(std::is_trivially_copyable_v<T>, "an answer is a plain value, an array, a vector or a string");
  return {reinterpret_cast<const char *>(&value), sizeof value};
}
template <class T> std::string_view bytes_of(const std::vector<T> &values) {
  return {reinterpret_cast<const char *>(values.data()), values.size() * sizeof(T)};
}
inline std::string_view bytes_of(const char *text) { return {text, std::strlen(text) + 1}; }
inline std::string_view bytes_of(const std::string &text) { return {text.c_str(), text.size() + 1}; }

} // namespace detail

inline Result::Result(const char *name) : code_{detail::check(urmock_result(name), -1)} {}

// on_failure sets the function that tells the test framework of a failure. It is called by a
// Mock's destructor, so it must not throw.
inline void on_failure(std::function<void(const Finding &)> handler) { detail::failure_handler() = std::move(handler); }

// reply answers a query from a hook: it stores the value, or its size, as the caller has asked.
template <class P, class T> auto reply(P &query, const T &value) {
  std::string_view bytes = detail::bytes_of(value);
  using Code = std::remove_const_t<decltype(pass)>;
  if (*query.ppPropValue) {
    if (*query.ppropSize < bytes.size())
      return static_cast<Code>(urmock_result("INVALID_SIZE"));
    bytes.copy(static_cast<char *>(*query.ppPropValue), bytes.size());
  }
  if (*query.ppPropSizeRet)
    **query.ppPropSizeRet = bytes.size();
  return Code{};
}

// ref_count returns the references to a handle's object, which is 0 once it is released.
inline int ref_count(void *handle) { return static_cast<int>(detail::check(urmock_ref_count(handle), -1)); }

// Hook is a hook, a fault or an answer. It stays until it is removed or its mock ends.
class Hook {
public:
  explicit Hook(urmock_id id) : id_{id} {}
  // Removing it again does nothing.
  void remove() const { urmock_remove(id_); }

private:
  urmock_id id_;
};

// Gate blocks calls until it is released or its mock ends.
class Gate {
public:
  explicit Gate(urmock_id id) : id_{id} {}
  // wait blocks until a call is at the gate. It returns false if none comes in ten seconds.
  [[nodiscard]] bool wait() const { return urmock_gate_wait(id_); }
  // held returns the number of calls at the gate.
  int held() const { return static_cast<int>(detail::check(urmock_held(id_), -1)); }
  // release lets the calls go on, and fail makes them return a result. Either removes the gate.
  void release() const { detail::check(urmock_remove(id_)); }
  void fail(Result result) const { detail::check(urmock_gate_fail(id_, result.code())); }

private:
  urmock_id id_;
};

// Hold keeps commands from running until it is released or its mock ends.
class Hold {
public:
  explicit Hold(urmock_id id) : id_{id} {}
  // held returns the number of commands in it.
  int held() const { return static_cast<int>(detail::check(urmock_held(id_), -1)); }
  // step lets the oldest run, and reports whether there was one.
  bool step() const { return detail::check(urmock_hold_step(id_), -1) > 0; }
  void release() const { detail::check(urmock_remove(id_)); }

private:
  urmock_id id_;
};

// Recorded is a deep copy of a call that has ended. It lasts until its mock ends.
template <class P> struct Recorded {
  std::string_view entry_point;
  const P *params;
  int result;
  // json is the call as a line of a trace.
  std::string_view json;

  const P *operator->() const { return params; }
};

// Recording has the calls that have ended since it began.
template <class P> class Recording {
public:
  explicit Recording(urmock_id id) : id_{id} {}

  // calls returns them oldest first, the failed ones too.
  std::vector<Recorded<P>> calls() const {
    std::vector<Recorded<P>> all;
    int64_t count = detail::check(urmock_recorded_count(id_), -1);
    urmock_call call;
    for (int64_t i = 0; i < count && detail::check(urmock_recorded(id_, static_cast<size_t>(i), &call)); i++)
      all.push_back({call.entry_point, static_cast<const P *>(call.params), call.result, call.json});
    return all;
  }

  // stop ends the recording and keeps its calls.
  void stop() const { detail::check(urmock_remove(id_)); }

private:
  urmock_id id_;
};

// Mock is a test's view of the process's simulated machine. Its hooks and counts end with it,
// and a finding that is not claimed fails the test.
//
// An argument called entry_points is a name such as "urUSMFree" or a pattern such as
// "urUSM*Alloc". A hook is any function that takes a reference to the entry point's
// *_params_t, a Call, or nothing. It returns a ur_result_t, or nothing for success.
class Mock {
public:
  Mock() : id_{detail::check(urmock_begin(nullptr))} {}
  // A mock with a name is a test of its own, even inside another, and sets the mark.
  explicit Mock(const std::string &test) : id_{detail::check(urmock_begin(test.c_str()))} {}
  ~Mock() { detail::end(id_); }

  Mock(const Mock &) = delete;
  Mock &operator=(const Mock &) = delete;

  // id is the mock for the functions of the C API.
  urmock_id id() const { return id_; }

  // A before hook may change the arguments, or fail the call.
  template <class P = detail::Deduce, class F> Hook before(const std::string &entry_points, F hook) {
    return add<P>(urmock_before, entry_points, std::move(hook));
  }

  // A replace hook answers in place of the device, unless it returns pass.
  template <class P = detail::Deduce, class F> Hook replace(const std::string &entry_points, F hook) {
    return add<P>(urmock_replace, entry_points, std::move(hook));
  }

  // An after hook runs when the call has succeeded, and may change its outputs or fail it.
  template <class P = detail::Deduce, class F> Hook after(const std::string &entry_points, F hook) {
    return add<P>(urmock_after, entry_points, std::move(hook));
  }

  // These fail every call, the next, the nth from now, or each for which a condition holds.
  Hook fail(const std::string &entry_points, Result result) { return Hook{detail::check(urmock_fail(id_, entry_points.c_str(), result.code()))}; }
  Hook fail_once(const std::string &entry_points, Result result) { return fail_nth(entry_points, 1, result); }
  Hook fail_nth(const std::string &entry_points, int n, Result result) {
    return Hook{detail::check(urmock_fail_nth(id_, entry_points.c_str(), n, result.code()))};
  }
  template <class P = detail::Deduce, class F> Hook fail_when(const std::string &entry_points, F when, Result result) {
    return Hook{detail::add_hook<P, true>(std::move(when), [&](const urmock_hook *hook) {
      return urmock_fail_when(id_, entry_points.c_str(), hook, result.code());
    })};
  }

  // answer makes a value the answer to a query such as UR_DEVICE_INFO_NAME, for every object.
  // The device enforces a limit that is answered.
  template <class Property, class T> Hook answer(Property property, const T &value) { return answer_for(nullptr, property, value); }

  // answer_for is answer for one handle.
  template <class Property, class T> Hook answer_for(void *object, Property property, const T &value) {
    static_assert(std::is_enum_v<Property>, "a query is an enumerator of ur_api.h");
    std::string_view bytes = detail::bytes_of(value);
    return Hook{detail::check(urmock_answer(id_, detail::name_of<Property>().c_str(), static_cast<uint32_t>(property), object, bytes.data(), bytes.size()))};
  }

  // count returns how many calls have begun since the mock did, or since reset_counts.
  int count(const std::string &entry_points) const { return static_cast<int>(detail::check(urmock_count(id_, entry_points.c_str()), -1)); }
  void reset_counts() { detail::check(urmock_reset_counts(id_)); }

  // record starts a recording. P is the entry point's *_params_t, if its arguments are wanted.
  template <class P = void> Recording<P> record(const std::string &entry_points) {
    if constexpr (std::is_void_v<P>)
      return Recording<P>{detail::check(urmock_record(id_, entry_points.c_str(), nullptr, 0))};
    else
      return Recording<P>{detail::check(urmock_record(id_, entry_points.c_str(), detail::name_of<P>().c_str(), sizeof(P)))};
  }

  // gate blocks every call, or each for which a condition holds, ahead of the device.
  Gate gate(const std::string &entry_points) { return Gate{detail::check(urmock_gate(id_, entry_points.c_str(), nullptr))}; }
  template <class P = detail::Deduce, class F> Gate gate_when(const std::string &entry_points, F when) {
    return Gate{detail::add_hook<P, true>(std::move(when), [&](const urmock_hook *hook) { return urmock_gate(id_, entry_points.c_str(), hook); })};
  }

  // These hold the commands that are enqueued from now on: all, a kernel's launches, or a queue's.
  Hold hold() { return Hold{detail::check(urmock_hold(id_, nullptr, nullptr))}; }
  Hold hold_kernel(const std::string &name) { return Hold{detail::check(urmock_hold(id_, name.c_str(), nullptr))}; }
  Hold hold_queue(void *queue) { return Hold{detail::check(urmock_hold(id_, nullptr, queue))}; }

  // wait_until_blocked blocks until some call waits for a command that cannot run. It returns
  // false if none does in ten seconds.
  [[nodiscard]] bool wait_until_blocked() const { return urmock_wait_until_blocked(id_); }

  // dummy returns a handle, such as a ur_queue_handle_t, with one reference.
  template <class Handle> Handle dummy(void *parent = nullptr) {
    return static_cast<Handle>(detail::check(urmock_dummy(id_, detail::name_of<Handle>().c_str(), parent)));
  }

  // These change the machine until the mock ends.
  void set_profile(const std::string &name_or_path) { detail::check(urmock_set_profile(id_, name_or_path.c_str())); }
  void set_schedule(const std::string &schedule) { detail::check(urmock_set_schedule(id_, schedule.c_str())); }
  // use_dummy puts the dummy back end, on which every call succeeds, in the simulator's place.
  void use_dummy() { detail::check(urmock_use_dummy(id_)); }
  // declare_kernel gives every program that is not SPIR-V a kernel with no body.
  void declare_kernel(const std::string &name) { detail::check(urmock_declare_kernel(id_, name.c_str())); }
  // install_kernel_interop lets sycl::make_kernel take any native handle.
  void install_kernel_interop() { detail::check(urmock_install_kernel_interop(id_)); }
  void lose_device(void *device) { detail::check(urmock_lose_device(id_, device)); }

  // findings returns the test's unclaimed findings so far.
  std::vector<Finding> findings() const { return detail::take(detail::check(urmock_peek(id_))); }
  // claim removes those of a kind such as "data-race" and returns them. They then fail nothing.
  std::vector<Finding> claim(const std::string &kind) { return detail::take(detail::check(urmock_claim(id_, kind.c_str()))); }
  // expect claims a kind when the test ends, and fails the test if there is no such finding.
  void expect(const std::string &kind) { detail::check(urmock_expect(id_, kind.c_str())); }
  // report adds a finding of the test's own.
  void report(const std::string &kind, const std::string &message) { detail::check(urmock_report(id_, kind.c_str(), message.c_str())); }
  // set_level sets what a kind does in this test: "fail", "warn" or "off".
  void set_level(const std::string &kind, const std::string &level) { detail::check(urmock_set_level(id_, kind.c_str(), level.c_str())); }
  // set_leaks sets which objects this test must release: "memory", "all", or "at-exit" for none.
  void set_leaks(const std::string &which) { detail::check(urmock_set_leaks(id_, which.c_str())); }

private:
  template <class P, class F> Hook add(decltype(urmock_before) phase, const std::string &entry_points, F hook) {
    return Hook{detail::add_hook<P, false>(std::move(hook), [&](const urmock_hook *c) { return phase(id_, entry_points.c_str(), c); })};
  }

  urmock_id id_;
};

} // namespace urmock

#endif
