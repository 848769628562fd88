// Uses each extension and feature whose macro is defined, and prints its name. It runs as
// one work-group of two sub-groups, each of SIZE work-items.

#define USES(name) if (get_global_id(0) == 0) printf("uses " #name "\n")
#define CHECK(holds) if (!(holds)) printf("fails at line %d\n", __LINE__)
#define N (2 * SIZE)
#define SUM(n) ((n) * ((n) - 1) / 2)
#define SYNC barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
// ATOMIC has every work-item apply an operation to a counter.
#define ATOMIC(counter, start, operation, want) \
	SYNC; if (id == 0) *(counter) = start; SYNC; operation; SYNC; CHECK(*(counter) == (want))

#ifdef __opencl_c_program_scope_global_variables
global int seven = 7;
#endif
#ifdef __opencl_c_generic_address_space
int first(int *p) { return *p; }
#endif

#ifdef cl_intel_required_subgroup_size
__attribute__((intel_reqd_sub_group_size(SIZE)))
#endif
kernel void use(global uint *memory
#ifdef __IMAGE_SUPPORT__
	, read_only image2d_t picture, write_only image2d_t canvas
#endif
#ifdef cl_khr_3d_image_writes
	, write_only image3d_t volume
#endif
#ifdef __opencl_c_read_write_images
	, read_write image2d_t scratch
#endif
) {
	local long cell;
	local int *near = (local int *)&cell;
	global int *far = (global int *)memory;
	int id = get_global_id(0), lane = id % SIZE;

#ifdef cl_intel_required_subgroup_size
	USES(cl_intel_required_subgroup_size);
	CHECK(get_sub_group_size() == SIZE);
#endif
#ifdef cl_khr_byte_addressable_store
#pragma OPENCL EXTENSION cl_khr_byte_addressable_store : enable
	USES(cl_khr_byte_addressable_store);
	((global uchar *)memory)[id] = id;
	SYNC;
	CHECK(memory[0] == 0x03020100);
#endif
#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
	USES(cl_khr_fp16);
	CHECK((half)((half)2048 + (half)(id % 2)) == 2048 && sqrt((half)(lane * lane)) == lane);
#endif
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
	USES(cl_khr_fp64);
	CHECK(0x1p52 + id - 0x1p52 == id);
#endif
#ifdef __opencl_c_fp64
	USES(__opencl_c_fp64);
	CHECK(ilogb(ldexp(1.0, 900 + id)) == 900 + id);
#endif
#ifdef __opencl_c_int64
	USES(__opencl_c_int64);
	CHECK(mul_hi((long)id << 40, 1L << 40) == id << 16);
#endif
#ifdef cl_khr_extended_bit_ops
	USES(cl_khr_extended_bit_ops);
	CHECK(bit_reverse(1u << lane) == 0x80000000u >> lane && bitfield_insert(0xF00, id, 4, 4) == (0xF00 | (id & 15) << 4));
	CHECK(bitfield_extract_signed(0xF0 + lane % 16, 4, 4) == -1 && bitfield_extract_unsigned(0xF0 + lane % 16, 4, 4) == 15);
	CHECK(all(bit_reverse((uchar2)(1, 3)) == (uchar2)(128, 192)) && bitfield_insert(0L, 1L + lane, 40, 8) == (1L + lane) << 40);
#endif

#ifdef cl_khr_global_int32_base_atomics
	USES(cl_khr_global_int32_base_atomics);
	ATOMIC(far, 0, atom_add(far, id), SUM(N));
#endif
#ifdef cl_khr_global_int32_extended_atomics
	USES(cl_khr_global_int32_extended_atomics);
	ATOMIC(far, 0, atom_max(far, id), N - 1);
#endif
#ifdef cl_khr_local_int32_base_atomics
	USES(cl_khr_local_int32_base_atomics);
	ATOMIC(near, 0, atom_dec(near), -N);
#endif
#ifdef cl_khr_local_int32_extended_atomics
	USES(cl_khr_local_int32_extended_atomics);
	ATOMIC(near, 0, atom_or(near, 1 << id % 8), 255);
#endif
#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
	USES(cl_khr_int64_base_atomics);
	ATOMIC(&cell, 0, atom_add(&cell, 1L << 40), (long)N << 40);
#endif
#ifdef cl_khr_int64_extended_atomics
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
	USES(cl_khr_int64_extended_atomics);
	ATOMIC(&cell, 0, atom_min(&cell, -((long)id << 40)), -((N - 1L) << 40));
#endif

#define FLOAT_ADD(type, space, at) \
	ATOMIC((space type *)at, 1, (atomic_fetch_add((space atomic_##type *)at, 1.5f), atomic_fetch_sub((space atomic_##type *)at, 1.0f)), 1 + N / 2)
#define FLOAT_MIN_MAX(type, space, at) \
	ATOMIC((space type *)at, 0, atomic_fetch_max((space atomic_##type *)at, (type)id), N - 1); \
	ATOMIC((space type *)at, 0, atomic_fetch_min((space atomic_##type *)at, (type)-id), 1 - N)
#if defined(cl_ext_float_atomics) && __OPENCL_C_VERSION__ >= 200
	USES(cl_ext_float_atomics);
#endif
#ifdef __opencl_c_ext_fp32_global_atomic_add
	USES(__opencl_c_ext_fp32_global_atomic_add);
	FLOAT_ADD(float, global, far);
#endif
#ifdef __opencl_c_ext_fp32_local_atomic_add
	USES(__opencl_c_ext_fp32_local_atomic_add);
	FLOAT_ADD(float, local, near);
#endif
#ifdef __opencl_c_ext_fp32_global_atomic_min_max
	USES(__opencl_c_ext_fp32_global_atomic_min_max);
	FLOAT_MIN_MAX(float, global, far);
#endif
#ifdef __opencl_c_ext_fp32_local_atomic_min_max
	USES(__opencl_c_ext_fp32_local_atomic_min_max);
	FLOAT_MIN_MAX(float, local, near);
#endif
#ifdef __opencl_c_ext_fp64_global_atomic_add
	USES(__opencl_c_ext_fp64_global_atomic_add);
	FLOAT_ADD(double, global, far);
#endif
#ifdef __opencl_c_ext_fp64_local_atomic_add
	USES(__opencl_c_ext_fp64_local_atomic_add);
	FLOAT_ADD(double, local, near);
#endif
#ifdef __opencl_c_ext_fp64_global_atomic_min_max
	USES(__opencl_c_ext_fp64_global_atomic_min_max);
	FLOAT_MIN_MAX(double, global, far);
#endif
#ifdef __opencl_c_ext_fp64_local_atomic_min_max
	USES(__opencl_c_ext_fp64_local_atomic_min_max);
	FLOAT_MIN_MAX(double, local, near);
#endif

#define COUNT(order, scope) ATOMIC(far, 0, atomic_fetch_add_explicit((global atomic_int *)far, 1, order, scope), N)
#ifdef __opencl_c_atomic_order_acq_rel
	USES(__opencl_c_atomic_order_acq_rel);
	COUNT(memory_order_acq_rel, memory_scope_work_group);
#endif
#ifdef __opencl_c_atomic_order_seq_cst
	USES(__opencl_c_atomic_order_seq_cst);
	COUNT(memory_order_seq_cst, memory_scope_work_group);
#endif
#ifdef __opencl_c_atomic_scope_device
	USES(__opencl_c_atomic_scope_device);
	COUNT(memory_order_relaxed, memory_scope_device);
#endif
#ifdef __opencl_c_atomic_scope_all_devices
	USES(__opencl_c_atomic_scope_all_devices);
	COUNT(memory_order_relaxed, memory_scope_all_devices);
#endif

#ifdef __opencl_c_program_scope_global_variables
	USES(__opencl_c_program_scope_global_variables);
	CHECK(seven == 7);
#endif
#ifdef __opencl_c_generic_address_space
	USES(__opencl_c_generic_address_space);
	CHECK(first(&id) == id && first(far) == *far && to_local((int *)far) == NULL);
#endif
#ifdef __opencl_c_work_group_collective_functions
	USES(__opencl_c_work_group_collective_functions);
	CHECK(work_group_scan_exclusive_add(id) == SUM(id));
#endif

#ifdef __opencl_c_subgroups
	USES(__opencl_c_subgroups);
	CHECK(sub_group_scan_exclusive_add(lane) == SUM(lane));
#endif
#ifdef cl_khr_subgroups
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
	USES(cl_khr_subgroups);
	sub_group_barrier(CLK_LOCAL_MEM_FENCE);
	CHECK(get_sub_group_local_id() == lane && get_sub_group_id() == id / SIZE && get_num_sub_groups() == 2 && get_max_sub_group_size() == SIZE);
	CHECK(sub_group_reduce_add(lane) == SUM(SIZE) && sub_group_broadcast(lane, 2) == 2 && sub_group_any(lane == 1) && !sub_group_all(lane));
#endif
#ifdef cl_khr_subgroup_extended_types
	USES(cl_khr_subgroup_extended_types);
	CHECK(sub_group_reduce_min((char)-lane) == 1 - SIZE && sub_group_scan_inclusive_max((ushort)lane) == lane);
	CHECK(sub_group_broadcast((short4)lane, 3).w == 3);
#endif
#ifdef cl_khr_subgroup_non_uniform_vote
#pragma OPENCL EXTENSION cl_khr_subgroup_non_uniform_vote : enable
	USES(cl_khr_subgroup_non_uniform_vote);
	if (lane % 2) {
		CHECK(!sub_group_elect() == (lane != 1));
		CHECK(sub_group_non_uniform_all(lane % 2) && !sub_group_non_uniform_any(lane == 0) && sub_group_non_uniform_all_equal(lane % 2));
	}
#endif
#ifdef cl_khr_subgroup_ballot
	USES(cl_khr_subgroup_ballot);
	uint4 odd = sub_group_ballot(lane % 2);
	CHECK(odd.x == (0xAAAAAAAA >> (32 - SIZE)) && !sub_group_inverse_ballot(odd) == !(lane % 2) && sub_group_ballot_bit_extract(odd, 1));
	CHECK(sub_group_ballot_bit_count(odd) == SIZE / 2 && sub_group_ballot_find_lsb(odd) == 1 && sub_group_ballot_find_msb(odd) == SIZE - 1);
	CHECK(sub_group_ballot_inclusive_scan(odd) == (lane + 1) / 2 && sub_group_ballot_exclusive_scan(odd) == lane / 2);
	CHECK(sub_group_non_uniform_broadcast(lane, 1) == 1 && sub_group_broadcast_first(lane + 5) == 5);
	CHECK(get_sub_group_eq_mask().x == 1u << lane && get_sub_group_lt_mask().x == (1u << lane) - 1 && get_sub_group_le_mask().x == (2u << lane) - 1);
	CHECK(get_sub_group_ge_mask().x == (get_sub_group_gt_mask().x | 1u << lane));
#endif
#ifdef cl_khr_subgroup_non_uniform_arithmetic
	USES(cl_khr_subgroup_non_uniform_arithmetic);
	if (lane == 2 || lane == 3) {
		CHECK(sub_group_non_uniform_reduce_mul(lane) == 6 && sub_group_non_uniform_reduce_xor(lane) == 1 && sub_group_non_uniform_reduce_max((float)lane) == 3);
		CHECK(sub_group_non_uniform_scan_inclusive_add(1) == lane - 1 && sub_group_non_uniform_scan_exclusive_or(4u) == 4 * (lane - 2));
		CHECK(sub_group_non_uniform_reduce_logical_and(lane) && !sub_group_non_uniform_reduce_logical_xor(lane));
	}
#endif
#ifdef cl_khr_subgroup_shuffle
	USES(cl_khr_subgroup_shuffle);
	CHECK(sub_group_shuffle(lane, SIZE - 1 - lane) == SIZE - 1 - lane && sub_group_shuffle_xor((char)lane, 1) == (lane ^ 1));
#endif
#ifdef cl_khr_subgroup_shuffle_relative
	USES(cl_khr_subgroup_shuffle_relative);
	int below = sub_group_shuffle_up(lane, 1), above = sub_group_shuffle_down(lane, 1);
	CHECK((lane == 0 || below == lane - 1) && (lane == SIZE - 1 || above == lane + 1));
#endif
#ifdef cl_khr_subgroup_clustered_reduce
	USES(cl_khr_subgroup_clustered_reduce);
	CHECK(sub_group_clustered_reduce_add(lane, 2) == 2 * (lane | 1) - 1 && sub_group_clustered_reduce_logical_or(lane % 2, 2));
#endif
#ifdef cl_intel_subgroups
#pragma OPENCL EXTENSION cl_intel_subgroups : enable
	USES(cl_intel_subgroups);
	CHECK(intel_sub_group_shuffle((float16)lane, 3).sf == 3 && intel_sub_group_shuffle_xor((long)lane, 1) == (lane ^ 1));
	CHECK(intel_sub_group_shuffle_down(lane, lane + SIZE, 2) == lane + 2 && intel_sub_group_shuffle_up((int3)lane - SIZE, (int3)lane, 2).z == lane - 2);
#ifdef cl_khr_fp16
	CHECK(intel_sub_group_shuffle((half4)lane, 3).w == 3);
#endif
	SYNC;
	global uint *block = memory + 8 * (id - lane);
	intel_sub_group_block_write8(block, (uint8)(0, 1, 2, 3, 4, 5, 6, 7) * SIZE + lane);
	SYNC;
	CHECK(block[id] == id && intel_sub_group_block_read(block) == lane && intel_sub_group_block_read4(block).w == 3 * SIZE + lane);
#ifdef __IMAGE_SUPPORT__
	// Blocks of an image are raw bytes. The host has numbered the words of the picture's rows of 64.
	CHECK(all(intel_sub_group_block_read2(picture, (int2)(4, 1)) == (uint2)(65, 129) + lane));
	intel_sub_group_block_write2(canvas, (int2)(4 * (id - lane), 0), (uint2)(id, 64 + id));
#endif
#endif

#ifdef __IMAGE_SUPPORT__
	CHECK(rint(255 * read_imagef(picture, (int2)(id, 1)).x) == 64 + id);
#endif
#ifdef __opencl_c_images
	USES(__opencl_c_images);
	CHECK(get_image_width(picture) == 64);
#endif
#ifdef cl_khr_3d_image_writes
#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable
	USES(cl_khr_3d_image_writes);
	write_imageui(volume, (int4)(lane, id / SIZE, 1, 0), id);
#endif
#ifdef __opencl_c_3d_image_writes
	USES(__opencl_c_3d_image_writes);
	CHECK(get_image_depth(volume) == 2);
#endif
#ifdef __opencl_c_read_write_images
	USES(__opencl_c_read_write_images);
	write_imageui(scratch, (int2)(id, 0), id);
	atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_item);
	CHECK(read_imageui(scratch, (int2)(id, 0)).x == id);
#endif
}
