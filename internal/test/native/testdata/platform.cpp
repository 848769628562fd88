// Prints what SYCL makes of the default platform.
#include <sycl/sycl.hpp>

#include <cstdio>

int main() {
  sycl::platform platform;
  bool is_cuda = platform.get_backend() == sycl::backend::ext_oneapi_cuda;
  std::printf("%s is %s\n", platform.get_info<sycl::info::platform::name>().c_str(), is_cuda ? "CUDA" : "not CUDA");
}
