// Cooperative matrices. With no argument, this checks each operation against the host and prints
// "ok". With one, it makes the mistake of that name. But "list" prints the device's combinations, and
// "narrow" multiplies tiles that only an Arc A770 has.
#include <sycl/sycl.hpp>

#include <cstdio>
#include <string>

using namespace sycl;
using namespace ext::oneapi::experimental::matrix;
namespace oneapi = ext::oneapi::experimental;
namespace intel = ext::intel::experimental::matrix;
using ext::oneapi::bfloat16;

template <class T, use U, int Rows, int Cols, layout L = layout::dynamic> using tile = joint_matrix<sub_group, T, U, Rows, Cols, L>;

template <class T> auto global(T *p) { return address_space_cast<access::address_space::global_space, access::decorated::no>(p); }

// The index of an element in a matrix of some size that fills its memory.
template <class T> int index(layout l, int row, int col, int rows, int cols) {
	int pack = l == layout::ext_intel_packed ? 4 / sizeof(T) : 1;
	return l == layout::col_major ? col * rows + row : row / pack * cols * pack + col * pack + row % pack;
}

template <class T> int stride(layout l, int rows, int cols) {
	return l == layout::col_major ? rows : l == layout::row_major ? cols : cols * 4 / sizeof(T);
}

template <class T> T *numbers(queue &q, int count, int low, int seed) {
	T *all = malloc_shared<T>(count, q);
	for (int i = 0; i < count; i++) {
		all[i] = T(float(low + (i * seed + i / 7) % 5));
	}
	return all;
}

static int failures;

static void expect(bool right, const char *what) {
	if (!right && failures++ < 10) {
		std::printf("wrong: %s\n", what);
	}
}

// The sub-groups share out the rows of D = A × B + C + 1, each matrix being two tiles by two. The kernel
// requires no sub-group size if Size is 0.
template <class A, class B, class C, int M, int N, int K, layout LA, layout LB, int Size = 0, class Element = void>
void multiply(queue &q, layout lc, const char *what) {
	using EA = std::conditional_t<std::is_void_v<Element>, A, Element>;
	using EB = std::conditional_t<std::is_void_v<Element>, B, Element>;
	constexpr int rows = 2 * M, cols = 2 * N, depth = 2 * K;
	A *a = numbers<A>(q, rows * depth, std::is_unsigned_v<A> ? 200 : -2, 3);
	B *b = numbers<B>(q, depth * cols, std::is_unsigned_v<B> ? 130 : -3, 2);
	C *c = numbers<C>(q, rows * cols, -1, 1), *d = malloc_shared<C>(rows * cols, q);
	auto body = [=](nd_item<1> item) {
		sub_group g = item.get_sub_group();
		tile<EA, use::a, M, K, LA> left;
		tile<EB, use::b, K, N, LB> right;
		tile<C, use::accumulator, M, N> sums[2];
		for (int row = g.get_group_linear_id() * M; row < rows; row += g.get_group_linear_range() * M) {
			for (int j = 0; j < 2; j++) {
				joint_matrix_load(g, sums[j], global(c + index<C>(lc, row, j * N, rows, cols)), stride<C>(lc, rows, cols), lc);
			}
			for (int k = 0; k < depth; k += K) {
				joint_matrix_prefetch<M, K>(g, a + rows * depth, depth, layout::row_major, oneapi::properties{oneapi::prefetch_hint_L2});
				joint_matrix_load(g, left, global(a + index<A>(LA, row, k, rows, depth)), stride<A>(LA, rows, depth));
				for (int j = 0; j < 2; j++) {
					joint_matrix_load(g, right, global(b + index<B>(LB, k, j * N, depth, cols)), stride<B>(LB, depth, cols));
					joint_matrix_mad(g, sums[j], left, right, sums[j]);
				}
			}
			for (int j = 0; j < 2; j++) {
				joint_matrix_apply(g, sums[j], [](C &x) { x += 1; });
				joint_matrix_store(g, sums[j], global(d + index<C>(lc, row, j * N, rows, cols)), stride<C>(lc, rows, cols), lc);
			}
		}
	};
	if constexpr (Size == 0) {
		q.parallel_for(nd_range<1>{32, 32}, body).wait();
	} else {
		q.parallel_for(nd_range<1>{32, 32}, [=](nd_item<1> item) [[sycl::reqd_sub_group_size(Size)]] { body(item); }).wait();
	}
	for (int i = 0; i < rows * cols; i++) {
		int at = index<C>(lc, i / cols, i % cols, rows, cols);
		float want = c[at] + 1;
		for (int k = 0; k < depth; k++) {
			want += float(a[index<A>(LA, i / cols, k, rows, depth)]) * float(b[index<B>(LB, k, i % cols, depth, cols)]);
		}
		expect(float(d[at]) == want, what);
	}
	free(a, q), free(b, q), free(c, q), free(d, q);
}

// A tile hangs over the corner of a 5 by 11 matrix. Its elements are changed by their coordinates,
// converted, and passed through local memory.
static void elements(queue &q) {
	constexpr int height = 5, width = 11, top = 2, side = 3;
	float *in = numbers<float>(q, height * width, 1, 1), *out = numbers<float>(q, height * width, 1, 1);
	bfloat16 *whole = malloc_shared<bfloat16>(8 * 16, q);
	q.submit([&](handler &h) {
		local_accessor<bfloat16> shared{8 * 16, h};
		h.parallel_for(nd_range<1>{16, 16}, [=](nd_item<1> item) [[sycl::reqd_sub_group_size(16)]] {
			sub_group g = item.get_sub_group();
			tile<float, use::accumulator, 8, 16> x, y;
			tile<bfloat16, use::a, 8, 16, layout::row_major> narrow;
			intel::joint_matrix_load_checked(g, x, global(in), width, layout::row_major, height, width, top, side);
			intel::joint_matrix_fill_checked(g, y, 20, height, width, top, side);
			joint_matrix_apply(g, x, y, [](float &x, float &y) { x += y; });
			intel::joint_matrix_apply(g, x, [](float &x, size_t row, size_t col) { x += 16 * row + col; });
			intel::joint_matrix_store_checked(g, x, global(out), width, layout::row_major, height, width, top, side);
			joint_matrix_copy(g, x, narrow);
			tile<half, use::a, 8, 16, layout::row_major> twos;
			tile<bfloat16, use::a, 8, 16, layout::row_major> threes;
			joint_matrix_fill(g, twos, 2);
			joint_matrix_fill(g, threes, 3);
			joint_matrix_apply(g, narrow, twos, [](bfloat16 &x, half &y) { x += float(y); });
			joint_matrix_apply(g, narrow, threes, [](bfloat16 &x, bfloat16 &y) { x -= y; });
			intel::joint_matrix_store(g, narrow, shared.get_multi_ptr<access::decorated::no>(), 16);
			group_barrier(g);
			for (int i = 0; i < 8; i++) {
				whole[8 * item.get_local_id(0) + i] = shared[8 * item.get_local_id(0) + i];
			}
		});
	}).wait();
	for (int i = 0; i < 8 * 16; i++) {
		int row = top + i / 16, col = side + i % 16;
		bool inside = row < height && col < width;
		float want = i + (inside ? in[row * width + col] + 20 : 0);
		expect(float(whole[i]) == want - 1 && (!inside || out[row * width + col] == want), "elements");
	}
	for (int i = 0; i < height * width; i++) {
		expect(i / width >= top && i % width >= side || out[i] == in[i], "a checked store");
	}
	free(in, q), free(out, q), free(whole, q);
}

static void misuse(queue &q, const std::string &mistake) {
	int *from = malloc_device<int>(8 * 16, q), *to = malloc_device<int>(2 * 8 * 16, q);
	if (mistake != "unset") {
		q.fill(from, 1, 8 * 16).wait();
	}
	int gap = mistake == "overrun" ? 17 : 16, apart = mistake == "race" ? 16 : 8 * 16, callers = mistake == "part" ? 9 : 16;
	int skew = mistake == "disagree";
	q.parallel_for(nd_range<1>{32, 32}, [=](nd_item<1> item) [[sycl::reqd_sub_group_size(16)]] {
		sub_group g = item.get_sub_group();
		int which = g.get_group_linear_id(), lane = g.get_local_linear_id();
		tile<int, use::accumulator, 8, 16> x;
		joint_matrix_load(g, x, global(from), gap - skew * (lane % 2), layout::row_major); // the load
		joint_matrix_apply(g, x, [=](int &x) { x += which; });
		if (lane < callers) {
			joint_matrix_store(g, x, global(to + which * apart), 16, layout::row_major); // the store
		}
	}).wait();
	free(from, q), free(to, q);
}

int main(int argc, char **argv) try {
	constexpr layout rows = layout::row_major, cols = layout::col_major, packed = layout::ext_intel_packed;
	queue q;
	std::string mode = argc > 1 ? argv[1] : "";
	if (mode == "list") {
		for (combination c : q.get_device().get_info<oneapi::info::device::matrix_combinations>()) {
			std::printf("%zu %zu %zu %zu %zu %zu %d %d %d %d\n", c.max_msize, c.max_nsize, c.max_ksize, c.msize, c.nsize, c.ksize,
				int(c.atype), int(c.btype), int(c.ctype), int(c.dtype));
		}
		return 0;
	} else if (mode == "narrow") {
		multiply<half, half, float, 8, 8, 16, rows, packed>(q, rows, "half in tiles of 8");
	} else if (mode != "") {
		misuse(q, mode);
	} else {
		multiply<int8_t, uint8_t, int, 8, 16, 32, rows, packed>(q, rows, "int8 by uint8");
		multiply<uint8_t, int8_t, int, 3, 16, 32, cols, cols, 32>(q, cols, "uint8 by int8");
		multiply<half, half, float, 7, 16, 16, rows, rows>(q, cols, "half");
		multiply<bfloat16, bfloat16, float, 32, 64, 16, rows, packed>(q, rows, "bfloat16");
		multiply<float, float, float, 8, 16, 8, rows, rows, 32, precision::tf32>(q, rows, "tf32");
		elements(q);
	}
	std::puts(failures ? "failed" : "ok");
	return failures != 0;
} catch (const exception &e) {
	std::printf("refused: %s\n", e.what());
	return 1;
}
