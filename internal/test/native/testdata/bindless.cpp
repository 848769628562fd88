// Uses bindless images in each way that works, and prints what went wrong. An argument picks a mistake instead.

#include <sycl/ext/oneapi/bindless_images.hpp>
#include <sycl/sycl.hpp>

#include <cstdio>
#include <numeric>
#include <string>
#include <vector>

using namespace sycl;
using namespace sycl::ext::oneapi::experimental;
using floats = std::vector<float>;

constexpr auto fp32 = image_channel_type::fp32;
constexpr auto in_texels = coordinate_normalization_mode::unnormalized;

#define EXPECT(condition) \
	if (!(condition)) std::printf("line %d is wrong\n", __LINE__)

static floats counting(size_t n) {
	floats values(n);
	std::iota(values.begin(), values.end(), 0.f);
	return values;
}

// gather returns what a function of an index gives in a kernel.
template <class Function> floats gather(queue &q, size_t n, Function f) {
	floats values(n);
	buffer<float> results{values};
	q.submit([&](handler &h) {
		accessor out{results, h, write_only, no_init};
		h.parallel_for(n, [=](id<1> i) { out[i] = f(int(i[0])); });
	});
	host_accessor wait{results};
	return floats(wait.begin(), wait.end());
}

static void copies(queue &q) {
	image_descriptor cube{{4, 3, 2}, 1, fp32}, layers{range<1>{4}, 1, fp32, image_type::array, 1, 3};
	image_mem first{cube, q}, second{cube, q}, rows{layers, q};
	floats in = counting(24), out(24);
	EXPECT(get_image_range(first.get_handle(), q) == range<3>(4, 3, 2) && get_image_num_channels(first.get_handle(), q) == 1);
	EXPECT(get_image_channel_type(first.get_handle(), q) == fp32);
	q.ext_oneapi_copy(in.data(), first.get_handle(), cube).wait();
	q.ext_oneapi_copy(in.data(), {1, 1, 1}, {3, 2, 2}, first.get_handle(), {0, 0, 0}, cube, {2, 1, 1}).wait();
	q.ext_oneapi_copy(first.get_handle(), {0, 0, 0}, cube, second.get_handle(), {0, 0, 0}, cube, {4, 3, 2}).wait();
	q.ext_oneapi_copy(first.get_handle(), {2, 2, 1}, cube, second.get_handle(), {1, 1, 0}, cube, {2, 1, 1}).wait();
	q.ext_oneapi_copy(second.get_handle(), out.data(), cube).wait();
	EXPECT(floats(&out[0], &out[8]) == floats({10, 11, 2, 3, 4, 22, 23, 7}) && out[23] == 23);
	out.assign(6, 0);
	q.ext_oneapi_copy(second.get_handle(), {2, 1, 1}, cube, out.data(), {1, 0, 0}, {3, 2, 1}, {2, 2, 1}).wait();
	EXPECT(out == floats({0, 18, 19, 0, 22, 23}));

	q.ext_oneapi_copy(in.data(), rows.get_handle(), layers).wait();
	q.ext_oneapi_copy(in.data(), {0, 0, 1}, {2, 1, 3}, rows.get_handle(), {1, 0, 1}, layers, {2, 1, 2}).wait();
	auto array = create_image(rows, layers, q);
	EXPECT(gather(q, 12, [=](int i) { return fetch_image_array<float>(array, i % 4, i / 4); }) == floats({0, 1, 2, 3, 4, 2, 3, 7, 8, 4, 5, 11}));
	destroy_image_handle(array, q);
}

static void pitched(queue &q) {
	image_descriptor plane{{3, 2}, 1, fp32};
	size_t pitch = 0;
	void *texels = pitched_alloc_device(&pitch, plane, q);
	EXPECT(pitch > 3 * sizeof(float) && pitch % q.get_device().get_info<ext::oneapi::experimental::info::device::image_row_pitch_align>() == 0);
	floats in = counting(6), out(6);
	q.ext_oneapi_copy(in.data(), texels, plane, pitch).wait();
	q.ext_oneapi_copy(in.data(), {1, 0, 0}, texels, {2, 1, 0}, plane, pitch, {2, 3, 1}, {1, 1, 1}).wait();
	q.ext_oneapi_copy(texels, out.data(), plane, pitch).wait();
	EXPECT(out == floats({0, 1, 2, 3, 4, 1}));

	addressing_mode modes[] = {addressing_mode::repeat, addressing_mode::clamp_to_edge, addressing_mode::none};
	auto tiled = create_image(texels, pitch, {modes, coordinate_normalization_mode::normalized, filtering_mode::nearest}, plane, q);
	auto smooth = create_image(texels, pitch, {addressing_mode::clamp, in_texels, filtering_mode::linear}, plane, q);
	EXPECT(gather(q, 2, [=](int i) { return sample_image<float>(i ? tiled : smooth, float2{1.5f, 1.25f}); }) == floats({3.25f, 4}));
	EXPECT(gather(q, 6, [=](int i) { return fetch_image<float>(i % 2 ? tiled : smooth, int2{i % 3, i / 3}); }) == out);
	destroy_image_handle(tiled, q);
	destroy_image_handle(smooth, q);
	free(texels, q);
}

// Each work-item finds two handles in memory, and writes one texel.
template <class T> void adds(queue &q, image_channel_type type, T large) {
	using texel = vec<T, 2>;
	image_descriptor shape{{8, 4}, 2, type, image_type::array, 1, 2};
	image_mem source{shape, q}, target{shape, q};
	std::vector<texel> in(64, texel{T(1), large}), out(64);
	auto *handles = malloc_shared<unsampled_image_handle>(2, q);
	handles[0] = create_image(source, shape, q), handles[1] = create_image(target, shape, q);
	event filled = q.ext_oneapi_copy(in.data(), source.get_handle(), shape);
	event added = q.parallel_for(64, filled, [=](id<1> i) {
		int2 at{int(i % 8), int(i / 8 % 4)};
		write_image_array(handles[1], at, i / 32, fetch_image_array<texel>(handles[0], at, i / 32) + texel{T(i[0]), T(0)});
	});
	q.ext_oneapi_copy(target.get_handle(), out.data(), shape, added).wait();
	EXPECT(out[63].x() == T(64) && out[63].y() == large);
	destroy_image_handle(handles[0], q), destroy_image_handle(handles[1], q);
	free(handles, q);
}

struct pair {
	float first, second;
};

static void writes_own_type(queue &q) {
	image_descriptor line{range<1>{1}, 2, fp32};
	image_mem memory{line, q};
	auto image = create_image(memory, line, q);
	q.single_task([=] { write_image(image, 0, pair{1.5f, -2}); }).wait();
	EXPECT(gather(q, 1, [=](int i) { return fetch_image<pair, float2>(image, i).second; }) == floats{-2});
	destroy_image_handle(image, q);
}

// Each level of a mipmap is made from the one before, and then all are sampled.
static void mipmap(queue &q) {
	image_descriptor shape{{4, 2}, 1, fp32, image_type::mipmap, 3};
	image_mem memory{shape, q};
	floats in = counting(8);
	q.ext_oneapi_copy(in.data(), memory.get_mip_level_mem_handle(0), shape.get_mip_level_desc(0)).wait();
	constexpr auto linear = filtering_mode::linear;
	auto all = create_image(memory, {addressing_mode::clamp_to_edge, coordinate_normalization_mode::normalized, linear, linear, 0, 3, 0}, shape, q);
	for (int level : {1, 2}) {
		auto one = create_image(memory.get_mip_level_mem_handle(level), shape.get_mip_level_desc(level), q);
		int width = 4 >> level;
		q.parallel_for(width, [=](id<1> i) { write_image(one, int2{int(i[0]), 0}, sample_mipmap<float>(all, float2{(i[0] + .5f) / width, .5f}, level - 1)); }).wait();
		destroy_image_handle(one, q);
	}
	float2 corner{.125f, .25f};
	EXPECT(gather(q, 5, [=](int i) { return sample_mipmap<float>(all, corner, i / 2.f); }) == floats({0, 1.25f, 2.5f, 3, 3.5f}));
	EXPECT(gather(q, 3, [=](int i) { return sample_mipmap<float>(all, corner, float2{i / 2.f, 0}, float2{0, .5f}); }) == floats({0, 2.5f, 3.5f}));
	destroy_image_handle(all, q);
}

static void blends_integers(queue &q) {
	image_descriptor rows{range<1>{2}, 1, image_channel_type::signed_int16, image_type::array, 1, 2};
	image_mem memory{rows, q};
	int16_t in[] = {10, 20, -10, -20};
	q.ext_oneapi_copy(in, memory.get_handle(), rows).wait();
	auto image = create_image(memory, {addressing_mode::clamp_to_edge, in_texels, filtering_mode::linear}, rows, q);
	EXPECT(gather(q, 2, [=](int i) { return sample_image_array<int16_t>(image, .75f, i); }) == floats({12, -13}));
	destroy_image_handle(image, q);
}

static void errs(queue &q, const std::string &mistake) {
	image_descriptor line{range<1>{16}, 1, fp32};
	floats in = counting(16);
	image_mem_handle memory = alloc_image_mem(line, q); // allocated
	auto image = create_image(memory, line, q), used = image;
	int *sum = malloc_shared<int>(1, q);
	if (mistake != "unwritten") q.ext_oneapi_copy(in.data(), memory, line);
	if (mistake != "unordered") q.wait();
	if (mistake == "destroyed") destroy_image_handle(image, q);
	if (mistake == "freed") free_image_mem(memory, image_type::standard, q);
	if (mistake == "made-up") used.raw_handle = 12345;
	int shift = mistake == "outside", spread = mistake != "race";
	q.parallel_for(16, [=](id<1> i) {
		if (fetch_image<float>(used, int(i[0]) + shift) < 0) *sum = 1; // fetched
		if (!shift) write_image(used, int(i[0]) * spread, float(i[0])); // written
	});
	if (mistake != "unawaited") q.wait();
	if (mistake != "destroyed") destroy_image_handle(image, q); // destroyed
	q.wait();
	if (mistake != "freed" && mistake != "leak") free_image_mem(memory, image_type::standard, q);
	free(sum, q);
}

int main(int argc, char **argv) {
	queue q;
	errs(q, argc > 1 ? argv[1] : "");
	if (argc > 1) return 0;
	copies(q);
	pitched(q);
	adds<uint8_t>(q, image_channel_type::unsigned_int8, 200);
	adds<int16_t>(q, image_channel_type::signed_int16, -300);
	adds<half>(q, image_channel_type::fp16, 0.5f);
	writes_own_type(q);
	mipmap(q);
	blends_integers(q);
	std::puts("done");
}
