// Prints each aspect that the default device has, and uses it.

#include <sycl/ext/oneapi/experimental/alloca.hpp>
#include <sycl/ext/oneapi/experimental/async_alloc/async_alloc.hpp>
#include <sycl/sycl.hpp>

#include <cassert>
#include <cstdio>
#include <functional>
#include <map>

using namespace sycl;
namespace intel = ext::intel::info::device;
namespace oneapi = ext::oneapi::experimental;

// in_group reports whether a test holds for each work-item of a group of 16.
template <class Test> bool in_group(queue &q, Test test) {
	buffer<int> verdicts{16};
	q.submit([&](handler &h) {
		accessor out{verdicts, h, write_only, no_init};
		h.parallel_for(nd_range<1>{16, 16}, [=](nd_item<1> item) { out[item.get_global_id()] = test(item); });
	});
	host_accessor all{verdicts, read_only};
	return std::count(all.begin(), all.end(), 1) == 16;
}

// It uses no atomic, as those on host memory are an aspect of their own.
bool writes_host_memory(queue &q) {
	int *value = malloc_host<int>(1, q);
	q.single_task([=] { *value = 7; }).wait();
	bool written = *value == 7;
	free(value, q);
	return written;
}

template <class T> bool counts(queue &q, usm::alloc kind, T step) {
	T *counter = malloc<T>(1, q, kind), total;
	q.fill(counter, T{0}, 1).wait();
	q.parallel_for(8, [=](id<1>) { atomic_ref<T, memory_order::relaxed, memory_scope::system>{*counter} += step; }).wait();
	q.copy(counter, &total, 1).wait();
	free(counter, q);
	return total == 8 * step;
}

static bool reads_image(queue &q, image_channel_order order, float want) {
	uint8_t texel[] = {188, 0, 0, 255};
	float red = 0;
	{
		image<2> picture{texel, order, image_channel_type::unorm_int8, range<2>{1, 1}};
		buffer<float> result{&red, 1};
		q.submit([&](handler &h) {
			auto in = picture.get_access<float4, access::mode::read>(h);
			accessor out{result, h, write_only};
			h.single_task([=] { out[0] = in.read(int2{0, 0}).x(); });
		});
	}
	return std::abs(red - want) < 0.005f;
}

// reads_bindless reports whether a kernel can fetch or sample an image of one texel. That lies in USM of some kind, or
// else in image memory. The axes have different addressing modes if mixed is set.
template <int dims> bool reads_bindless(queue &q, usm::alloc kind, bool samples, bool mixed = false, unsigned layers = 1) {
	oneapi::image_descriptor desc{{1, dims > 1, dims > 2}, 1, image_channel_type::fp32, layers > 1 ? oneapi::image_type::array : oneapi::image_type::standard, 1, layers};
	addressing_mode edge = addressing_mode::clamp_to_edge, modes[] = {edge, mixed ? addressing_mode::clamp : edge, edge};
	oneapi::bindless_image_sampler sampler{modes, coordinate_normalization_mode::unnormalized, filtering_mode::nearest};
	size_t pitch = q.get_device().get_info<oneapi::info::device::image_row_pitch_align>();
	float texels[] = {7, 7}, *linear = kind == usm::alloc::unknown ? nullptr : malloc<float>(1, q, kind);
	oneapi::image_mem opaque{desc, q};
	(linear ? q.copy(texels, linear, 1) : q.ext_oneapi_copy(texels, opaque.get_handle(), desc)).wait();
	auto image = linear ? oneapi::create_image(linear, pitch, sampler, desc, q) : oneapi::create_image(opaque, sampler, desc, q);
	bool right = in_group(q, [=](nd_item<1>) {
		if constexpr (dims == 1) {
			return 7 == (layers > 1 ? oneapi::fetch_image_array<float>(image, 0, 1) : samples ? oneapi::sample_image<float>(image, 2.f) : oneapi::fetch_image<float>(image, 0));
		} else {
			return (mixed ? 0 : 7) == (samples ? oneapi::sample_image<float>(image, vec<float, dims>{2}) : oneapi::fetch_image<float>(image, vec<int, dims>{0}));
		}
	});
	oneapi::destroy_image_handle(image, q);
	free(linear, q);
	return right;
}

// reads_mipmap reports whether a kernel can read the last level of a mipmap through a handle of its own, or by a gradient. An
// anisotropic filter reads the first level instead.
static bool reads_mipmap(queue &q, bool alone, float anisotropy) {
	oneapi::image_descriptor desc{range<1>{2}, 1, image_channel_type::fp32, oneapi::image_type::mipmap, 2};
	oneapi::image_mem memory{desc, q};
	float texels[] = {2, 4, 7};
	for (int level : {0, 1}) {
		q.ext_oneapi_copy(texels + 2 * level, memory.get_mip_level_mem_handle(level), desc.get_mip_level_desc(level)).wait();
	}
	oneapi::bindless_image_sampler sampler{addressing_mode::clamp_to_edge, coordinate_normalization_mode::normalized, filtering_mode::nearest,
		filtering_mode::nearest, 0, 1, anisotropy};
	auto image = alone ? oneapi::create_image(memory.get_mip_level_mem_handle(1), sampler, desc.get_mip_level_desc(1), q) : oneapi::create_image(memory, sampler, desc, q);
	bool right = in_group(q, [=](nd_item<1>) {
		return (anisotropy > 1 ? 3 : 7) == (alone ? oneapi::sample_image<float>(image, .5f) : oneapi::sample_mipmap<float>(image, .5f, 1.f, 0.f));
	});
	oneapi::destroy_image_handle(image, q);
	return right;
}

static bool replays(queue &q, bool update) {
	int *v = malloc_shared<int>(2, q);
	v[0] = v[1] = 0;
	auto record = [&](int *at) {
		oneapi::command_graph graph{q.get_context(), q.get_device()};
		graph.add([=](handler &h) { h.single_task([=] { ++*at; }); });
		return graph;
	};
	auto ready = update ? record(v).finalize({oneapi::property::graph::updatable{}}) : record(v).finalize();
	q.ext_oneapi_graph(ready).wait();
	if (update) {
		ready.update(record(v + 1));
	}
	q.ext_oneapi_graph(ready).wait();
	bool right = v[0] == 2 - update && v[1] == update;
	free(v, q);
	return right;
}

static bool maps_memory(queue &q) {
	context c = q.get_context();
	size_t size = oneapi::get_mem_granularity(q.get_device(), c);
	uintptr_t address = oneapi::reserve_virtual_mem(size, c);
	oneapi::physical_mem backing{q, size};
	int *v = static_cast<int *>(backing.map(address, size, oneapi::address_access_mode::read_write)), got;
	q.single_task([=] { *v = 7; }).wait();
	q.copy(v, &got, 1).wait();
	oneapi::unmap(v, size, c);
	oneapi::free_virtual_mem(address, size, c);
	return got == 7;
}

static bool allocates_in_order(queue &q) {
	int *v = static_cast<int *>(oneapi::async_malloc(q, usm::alloc::device, sizeof(int))), got;
	q.fill(v, 7, 1);
	q.copy(v, &got, 1);
	oneapi::async_free(q, v);
	q.wait();
	return got == 7;
}

constexpr specialization_id<int> square_count{1};

// The compiler refuses private_alloca until its result's type has been instantiated.
static_assert(sizeof(decorated_private_ptr<int>) > 0);

static bool allocates_privately(queue &q) {
	buffer<int> result{1};
	q.submit([&](handler &h) {
		h.set_specialization_constant<square_count>(10);
		accessor out{result, h, write_only, no_init};
		h.single_task([=](kernel_handler k) {
			auto squares = oneapi::private_alloca<int, square_count, access::decorated::yes>(k);
			int count = k.get_specialization_constant<square_count>();
			for (int i = 0; i < count; i++) {
				squares[i] = i * i;
			}
			out[0] = squares[count - 1] + squares[count / 2];
		});
	});
	return host_accessor{result}[0] == 81 + 25;
}

template <int N> bool multiplies_matrices(queue &q) {
	using namespace oneapi::matrix;
	return in_group(q, [](nd_item<1> item) {
		sub_group g = item.get_sub_group();
		joint_matrix<sub_group, int8_t, use::a, 8, 32, layout::row_major> a;
		joint_matrix<sub_group, int8_t, use::b, 32, N, layout::row_major> b;
		joint_matrix<sub_group, int, use::accumulator, 8, N> c;
		joint_matrix_fill(g, a, -2), joint_matrix_fill(g, b, 3), joint_matrix_fill(g, c, 1);
		joint_matrix_mad(g, c, a, b, c);
		int right = 0;
		joint_matrix_apply(g, c, [&](int &x) { right += x == 1 - 2 * 3 * 32; });
		return reduce_over_group(g, right, plus<>{}) == 8 * N;
	});
}

static uint64_t ended(event e) { return e.get_profiling_info<info::event_profiling::command_end>(); }

class Linked;

int main() {
	queue q{{property::queue::in_order{}, property::queue::enable_profiling{}}};
	device d = q.get_device();
	auto objects = [&] { return compile(get_kernel_bundle<bundle_state::input>(q.get_context(), {get_kernel_id<Linked>()})); };
#define USE(name, ...) {aspect::name, [&]() -> bool { return __VA_ARGS__; }}
#define ANSWERS(name, query) USE(name, d.get_info<intel::query>() != decltype(d.get_info<intel::query>()){})
#define IN_GROUP(name, ...) USE(name, in_group(q, [](nd_item<1> item) { \
		sub_group whole = item.get_sub_group(); \
		int lane = whole.get_local_linear_id(), size = whole.get_local_linear_range(); \
		__VA_ARGS__; \
	}))
	std::map<aspect, std::function<bool()>> uses{
		USE(cpu, device{cpu_selector_v} == d),
		USE(gpu, device{gpu_selector_v} == d),
		IN_GROUP(fp16, return half(half(2048) + half(lane % 2)) == 2048),
		IN_GROUP(fp64, return sycl::ilogb(sycl::ldexp(1.0, 900 + lane)) == 900 + lane),
		USE(online_compiler, objects().has_kernel<Linked>()),
		USE(online_linker, ended(q.submit([&](handler &h) { h.use_kernel_bundle(link(objects())); h.single_task<Linked>([] {}); })) > 0),
		USE(queue_profiling, ended(q.single_task([] {})) > 0),
		USE(usm_device_allocations, counts(q, usm::alloc::device, 1)),
		USE(usm_host_allocations, writes_host_memory(q)),
		USE(usm_shared_allocations, counts(q, usm::alloc::shared, 1)),
		USE(usm_atomic_host_allocations, counts(q, usm::alloc::host, 0.5f)),
		USE(usm_atomic_shared_allocations, counts(q, usm::alloc::shared, 0.5f)),
		USE(atomic64, counts(q, usm::alloc::device, 1L << 40)),
		USE(ext_oneapi_atomic16, counts(q, usm::alloc::device, half(0.5f))),
		USE(ext_intel_legacy_image, reads_image(q, image_channel_order::rgba, 188 / 255.f)),
		USE(ext_oneapi_srgb, reads_image(q, image_channel_order::ext_oneapi_srgba, 0.503f)),
		USE(ext_oneapi_bindless_images, reads_bindless<2>(q, usm::alloc::unknown, true)),
		USE(ext_oneapi_bindless_images_shared_usm, reads_bindless<2>(q, usm::alloc::shared, false)),
		USE(ext_oneapi_bindless_images_1d_usm, reads_bindless<1>(q, usm::alloc::device, false)),
		USE(ext_oneapi_bindless_images_2d_usm, reads_bindless<2>(q, usm::alloc::device, false)),
		USE(ext_oneapi_bindless_sampled_image_fetch_1d_usm, reads_bindless<1>(q, usm::alloc::device, false)),
		USE(ext_oneapi_bindless_sampled_image_fetch_2d_usm, reads_bindless<2>(q, usm::alloc::device, false)),
		USE(ext_oneapi_bindless_sampled_image_fetch_1d, reads_bindless<1>(q, usm::alloc::unknown, false)),
		USE(ext_oneapi_bindless_sampled_image_fetch_2d, reads_bindless<2>(q, usm::alloc::unknown, false)),
		USE(ext_oneapi_bindless_sampled_image_fetch_3d, reads_bindless<3>(q, usm::alloc::unknown, false)),
		USE(ext_oneapi_bindless_images_sample_1d_usm, reads_bindless<1>(q, usm::alloc::device, true)),
		USE(ext_oneapi_bindless_images_sample_2d_usm, reads_bindless<2>(q, usm::alloc::device, true)),
		USE(ext_oneapi_unique_addressing_per_dim, reads_bindless<2>(q, usm::alloc::unknown, true, true)),
		USE(ext_oneapi_image_array, reads_bindless<1>(q, usm::alloc::unknown, false, false, 2)),
		USE(ext_oneapi_mipmap, reads_mipmap(q, false, 0)),
		USE(ext_oneapi_mipmap_anisotropy, reads_mipmap(q, false, d.get_info<oneapi::info::device::mipmap_max_anisotropy>())),
		USE(ext_oneapi_mipmap_level_reference, reads_mipmap(q, true, 0)),
		IN_GROUP(ext_oneapi_native_assert, assert(lane < size); return true),
		IN_GROUP(ext_oneapi_ballot_group, return reduce_over_group(oneapi::get_ballot_group(whole, lane % 2), 1, plus<>{}) == size / 2),
		IN_GROUP(ext_oneapi_fixed_size_group, return reduce_over_group(oneapi::get_fixed_size_group<2>(whole), lane, plus<>{}) == 2 * (lane | 1) - 1),
		IN_GROUP(ext_oneapi_tangle_group, return lane % 2 || reduce_over_group(oneapi::get_tangle_group(whole), lane % 2, plus<>{}) == 0),
		IN_GROUP(ext_oneapi_opportunistic_group, auto some = oneapi::this_kernel::get_opportunistic_group();
			return reduce_over_group(some, 1u, plus<>{}) == some.get_local_linear_range()),
		USE(ext_intel_matrix, d.get_info<oneapi::info::device::matrix_combinations>()[0].nsize == 8 ? multiplies_matrices<8>(q) : multiplies_matrices<16>(q)),
		USE(ext_oneapi_limited_graph, replays(q, false)),
		USE(ext_oneapi_graph, replays(q, true)),
		USE(ext_oneapi_queue_profiling_tag, ended(oneapi::submit_profiling_tag(q)) > 0),
		USE(ext_oneapi_private_alloca, allocates_privately(q)),
		USE(ext_oneapi_virtual_mem, maps_memory(q)),
		USE(ext_oneapi_async_memory_alloc, allocates_in_order(q)),
		USE(ext_intel_spill_memory_size,
			link(objects()).get_kernel<Linked>().get_info<ext::intel::info::kernel_device_specific::spill_memory_size>(d) == 0),
		USE(ext_intel_current_clock_throttle_reasons, d.get_info<intel::current_clock_throttle_reasons>().empty()),
		USE(ext_intel_power_limits, d.get_info<intel::min_power_limit>() < d.get_info<intel::max_power_limit>()),
		ANSWERS(ext_intel_pci_address, pci_address),
		ANSWERS(ext_intel_gpu_eu_count, gpu_eu_count),
		ANSWERS(ext_intel_gpu_eu_simd_width, gpu_eu_simd_width),
		ANSWERS(ext_intel_gpu_slices, gpu_slices),
		ANSWERS(ext_intel_gpu_subslices_per_slice, gpu_subslices_per_slice),
		ANSWERS(ext_intel_gpu_eu_count_per_subslice, gpu_eu_count_per_subslice),
		ANSWERS(ext_intel_gpu_hw_threads_per_eu, gpu_hw_threads_per_eu),
		ANSWERS(ext_intel_device_info_uuid, uuid),
		ANSWERS(ext_intel_device_info_luid, luid),
		ANSWERS(ext_intel_device_info_node_mask, node_mask),
		ANSWERS(ext_intel_free_memory, free_memory),
		ANSWERS(ext_intel_device_id, device_id),
		ANSWERS(ext_intel_memory_clock_rate, memory_clock_rate),
		ANSWERS(ext_intel_memory_bus_width, memory_bus_width),
		ANSWERS(ext_intel_fan_speed, fan_speed),
	};

	std::map<aspect, const char *> names{
#define __SYCL_ASPECT(name, id) {aspect::name, #name},
#include <sycl/info/aspects.def>
	};
	for (aspect a : d.get_info<info::device::aspects>()) {
		std::printf("has %s\n", names[a]);
		if (uses.count(a)) {
			std::printf("%s %s\n", uses[a]() ? "uses" : "fails", names[a]);
		}
	}
}
