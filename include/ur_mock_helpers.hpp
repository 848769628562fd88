// The names of Unified Runtime's own mock, on urmock. A test that was written for that one
// compiles unchanged, and links -lurmock in place of -lur_mock. docs/upstream.md says more.

#pragma once

#if __has_include(<unified-runtime/ur_api.h>)
#include <unified-runtime/ur_api.h>
#else
#include <ur_api.h>
#endif

// Tests rely on upstream's header to bring in these.
#include <atomic>
#include <cassert>
#include <cstddef>
#include <string>
#include <unordered_map>
#include <vector>

#include <cstdio>
#include <mutex>
#include <new>

#include "urmock/upstream.h"

// The loader's own function would have it look for upstream's adapter. liburmock.so has one of the
// same name, but that is only found if it comes before the loader on the link line.
inline ur_result_t urmock_loader_config_set_mocking_enabled(ur_loader_config_handle_t config, ur_bool_t enable) {
  return static_cast<ur_result_t>(urmock_set_mocking_enabled(config, enable));
}
#define urLoaderConfigSetMockingEnabled urmock_loader_config_set_mocking_enabled

// A callback is given a pointer to the *_params_t of its entry point.
typedef ur_result_t (*ur_mock_callback_t)(void *params);

namespace mock {

// reference_count stands where upstream has a std::atomic<size_t>. The library keeps the number,
// and finds it by this member's address, which is the handle.
class reference_count {
public:
  reference_count() = default;
  reference_count(const reference_count &) = delete;

  size_t load(std::memory_order = std::memory_order_seq_cst) const { return add(0); }
  operator size_t() const { return load(); }
  size_t operator++() { return add(1); }
  size_t operator--() { return add(-1); }
  size_t operator++(int) { return add(1) - 1; }
  size_t operator--(int) { return add(-1) + 1; }
  size_t operator=(size_t wanted) {
    while (load() < wanted && add(1) > 0) {
    }
    while (load() > wanted) {
      add(-1);
    }
    return wanted;
  }

private:
  size_t add(int delta) const { return urmock_add_references(this, delta, false); }

  // A loader looks for its table of entry points in the first word of a handle.
  [[maybe_unused]] void *dispatch_ = nullptr;
};

// dummy_handle_t_ is what a dummy handle points to, whether a test or the back end made it.
// The library depends on the order of the members.
struct dummy_handle_t_ {
  reference_count MRefCounter;
  unsigned char *MData;
  size_t MSize;
  // MStorage is empty if the data belongs to someone else, as that of the back end's buffers does.
  std::vector<unsigned char> MStorage;

  dummy_handle_t_(size_t size = 0) : dummy_handle_t_(nullptr, size) {
    MStorage.resize(size);
    MData = MStorage.data();
  }

  dummy_handle_t_(unsigned char *data, size_t size) : MData(data), MSize(size) {
    urmock_object_made(this, [](void *self) { delete static_cast<dummy_handle_t_ *>(self); });
  }

  ~dummy_handle_t_() { urmock_object_destroyed(this); }

  template <typename T> T getDataAs() { return *data_as<T>(); }
  template <typename T> T setDataAs(T value) { return *data_as<T>() = value; }

private:
  template <typename T> T *data_as() {
    assert(sizeof(T) <= MSize && "the dummy handle has too little data");
    return reinterpret_cast<T *>(MData);
  }
};

using dummy_handle_t = dummy_handle_t_ *;

// createDummyHandle returns a handle with one reference and size bytes of zeros.
template <class T> T createDummyHandle(size_t size = 0) { return reinterpret_cast<T>(new dummy_handle_t_(size)); }

// createDummyHandleWithData returns one whose data is the caller's.
template <class T> T createDummyHandleWithData(unsigned char *data, size_t size) {
  return reinterpret_cast<T>(new dummy_handle_t_(data, size));
}

template <class T> void retainDummyHandle(T handle) { urmock_add_references(reinterpret_cast<const void *>(handle), 1, false); }

// releaseDummyHandle deletes the object with its last reference.
template <class T> void releaseDummyHandle(T handle) { urmock_add_references(reinterpret_cast<const void *>(handle), -1, true); }

// callbacks_t has at most one callback for each entry point and phase. Each is a hook of the
// process's mock. Any thread may change them at any time.
class callbacks_t {
public:
  void set_before_callback(std::string name, ur_mock_callback_t callback) { set(before, name, callback); }
  void set_replace_callback(std::string name, ur_mock_callback_t callback) { set(replace, name, callback); }
  void set_after_callback(std::string name, ur_mock_callback_t callback) { set(after, name, callback); }

  ur_mock_callback_t get_before_callback(std::string name) const { return get(before, name); }
  ur_mock_callback_t get_replace_callback(std::string name) const { return get(replace, name); }
  ur_mock_callback_t get_after_callback(std::string name) const { return get(after, name); }

  void resetCallbacks() {
    std::lock_guard<std::mutex> lock(mutex_);
    for (auto &named : entries_) {
      named.second.clear();
    }
  }

private:
  enum phase { before, replace, after, phases };

  // An entry is never erased, since a hook that is running has its address.
  struct entry {
    std::atomic<ur_mock_callback_t> callbacks[phases] = {};
    urmock_id hooks[phases] = {};
    bool is_unknown = false;

    void clear() {
      for (phase p : {before, replace, after}) {
        callbacks[p] = nullptr;
        if (hooks[p]) {
          urmock_remove(hooks[p]);
        }
        hooks[p] = 0;
      }
    }

    // run returns otherwise if there is no callback. Exceptions become results, as in an adapter.
    int run(phase p, void *params, int otherwise) const noexcept {
      try {
        ur_mock_callback_t callback = callbacks[p];
        return callback ? static_cast<int>(callback(params)) : otherwise;
      } catch (const std::bad_alloc &) {
        return UR_RESULT_ERROR_OUT_OF_HOST_MEMORY;
      } catch (ur_result_t result) {
        return result;
      } catch (...) {
        return UR_RESULT_ERROR_UNKNOWN;
      }
    }
  };

  template <phase p> static int run(void *self, const char *, void *params) { return static_cast<entry *>(self)->run(p, params, URMOCK_PASS); }

  // Upstream's mock writes no answer of its own, so one that a before callback writes stands.
  // A query's before callback therefore runs as part of answering it.
  static int answer(void *self, const char *, void *params) {
    const entry &e = *static_cast<entry *>(self);
    int result = e.run(before, params, URMOCK_PASS);
    return result == URMOCK_PASS || result == UR_RESULT_SUCCESS ? e.run(replace, params, result) : result;
  }

  void set(phase p, const std::string &name, ur_mock_callback_t callback) {
    std::lock_guard<std::mutex> lock(mutex_);
    entry &e = entries_[name];
    e.callbacks[p] = callback;
    bool answers = p != after && urmock_is_query(name.c_str());
    phase runs_in = answers ? replace : p;
    if (e.hooks[runs_in] || e.is_unknown) {
      return;
    }
    const decltype(&urmock_before) add[phases] = {urmock_before, urmock_replace, urmock_after};
    const decltype(&answer) calls[phases] = {run<before>, run<replace>, run<after>};
    urmock_hook hook = {};
    hook.call = answers ? answer : calls[p];
    hook.data = &e;
    e.hooks[runs_in] = add[runs_in](URMOCK_PROCESS, name.c_str(), &hook);
    // Upstream takes any name, and tests keep callbacks for entry points that are gone.
    e.is_unknown = !e.hooks[runs_in];
    if (e.is_unknown) {
      std::fprintf(stderr, "liburmock: a callback will never be called: %s\n", urmock_error());
    }
  }

  ur_mock_callback_t get(phase p, const std::string &name) const {
    std::lock_guard<std::mutex> lock(mutex_);
    auto found = entries_.find(name);
    return found == entries_.end() ? nullptr : found->second.callbacks[p].load();
  }

  mutable std::mutex mutex_;
  std::unordered_map<std::string, entry> entries_;
};

// getCallbacks returns the process's callbacks. They are never destroyed, as runtimes make calls at exit.
__attribute__((visibility("default"))) inline callbacks_t &getCallbacks() {
  static callbacks_t *const callbacks = new callbacks_t;
  return *callbacks;
}

} // namespace mock
