// The functions of cl_intel_subgroups. Every name that is not OpenCL C's own starts
// with two underscores, so that no -D option can change it.

#define __FUNCTION __attribute__((__overloadable__, __convergent__))

#define __SHUFFLES(__T) \
	__T __FUNCTION intel_sub_group_shuffle(__T, unsigned int); \
	__T __FUNCTION intel_sub_group_shuffle_down(__T, __T, unsigned int); \
	__T __FUNCTION intel_sub_group_shuffle_up(__T, __T, unsigned int); \
	__T __FUNCTION intel_sub_group_shuffle_xor(__T, unsigned int);
#define __VECTOR_SHUFFLES(__T) __SHUFFLES(__T##2) __SHUFFLES(__T##3) __SHUFFLES(__T##4) __SHUFFLES(__T##8) __SHUFFLES(__T##16)

__SHUFFLES(int) __SHUFFLES(uint) __SHUFFLES(long) __SHUFFLES(ulong) __SHUFFLES(float)
__VECTOR_SHUFFLES(int) __VECTOR_SHUFFLES(uint) __VECTOR_SHUFFLES(float)
// The extension promises no vectors of these two, but libraries shuffle them.
#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
__SHUFFLES(half) __VECTOR_SHUFFLES(half)
#endif
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
__SHUFFLES(double) __VECTOR_SHUFFLES(double)
#endif
#pragma OPENCL EXTENSION all : disable

// __READS and __WRITES qualify what a block is read from and written to.
#define __EACH_WIDTH(__DECLARE, __READS, __WRITES) \
	__DECLARE(, __READS, __WRITES) __DECLARE(2, __READS, __WRITES) __DECLARE(4, __READS, __WRITES) __DECLARE(8, __READS, __WRITES)

#define __BUFFER_BLOCKS(__N, __READS, __WRITES) \
	uint##__N __FUNCTION intel_sub_group_block_read##__N(__READS uint *); \
	void __FUNCTION intel_sub_group_block_write##__N(__WRITES uint *, uint##__N);
__EACH_WIDTH(__BUFFER_BLOCKS, const __global, __global)

#define __IMAGE_BLOCKS(__N, __READS, __WRITES) \
	uint##__N __FUNCTION intel_sub_group_block_read##__N(__READS image2d_t, int2); \
	void __FUNCTION intel_sub_group_block_write##__N(__WRITES image2d_t, int2, uint##__N);
#ifdef __IMAGE_SUPPORT__
__EACH_WIDTH(__IMAGE_BLOCKS, __read_only, __write_only)
#endif
#ifdef __opencl_c_read_write_images
__EACH_WIDTH(__IMAGE_BLOCKS, __read_write, __read_write)
#endif

#undef __FUNCTION
#undef __SHUFFLES
#undef __VECTOR_SHUFFLES
#undef __EACH_WIDTH
#undef __BUFFER_BLOCKS
#undef __IMAGE_BLOCKS
