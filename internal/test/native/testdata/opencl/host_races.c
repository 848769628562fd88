// Each mode touches memory under a pending command, at the line that names the mode. With a second
// argument it waits first. The modes whose names start with "correct" are so either way.

#include <assert.h>
#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#include "common.h"

#include <CL/cl_ext.h>

enum { LARGE = 1 << 18, SMALL = 16 };

static const char *mode;
static int waits;
static cl_mem buffer;
static volatile int seen;
static int in_static[SMALL];

static int is(const char *name) { return strcmp(mode, name) == 0; }

static void pause_if_asked(void) {
	if (waits) {
		MUST(clFinish(queue));
	}
}

static void download(int *to, int count) {
	MUST(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, count * sizeof *to, to, NOW));
	pause_if_asked();
}

static void upload(const int *from, int count) {
	MUST(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, count * sizeof *from, from, NOW));
	pause_if_asked();
}

// copier returns a kernel that sets each result to its input.
static cl_kernel copier(int *results, int *inputs) {
	cl_kernel kernel = kernel_of("kernel void k(global int *out, global int *in) { out[get_global_id(0)] = in[get_global_id(0)]; }", "k");
	MUST(clSetKernelArgSVMPointer(kernel, 0, results));
	MUST(clSetKernelArgSVMPointer(kernel, 1, inputs));
	return kernel;
}

static void launch(int *results, int *inputs, size_t count) {
	cl_kernel kernel = copier(results, inputs);
	MUST(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, NULL, NOW));
	MUST(clReleaseKernel(kernel));
	pause_if_asked();
}

static void *read_middle(void *values) {
	seen = ((int *)values)[LARGE / 2]; // thread
	return NULL;
}

static void upload_and_return(void) {
	int values[SMALL] = {0};
	upload(values, SMALL);
}

static void overwrite_stack(void) {
	volatile int values[4 * SMALL];
	for (int i = 0; i < 4 * SMALL; i++) values[i] = 1; // dead_stack
}

static void replace_descriptors(void) {
	int null = open("/dev/null", O_RDONLY);
	for (int fd = 3; fd < 40; fd++) dup2(null, fd);
}

static void on_trap(int signal) { seen = signal; }

static void copies(int *heap) {
	int on_stack[SMALL] = {0};
	if (is("stack")) {
		download(on_stack, 1);
		seen = on_stack[0]; // stack
	} else if (is("static_last")) {
		download(in_static, SMALL);
		seen = in_static[SMALL - 1]; // static_last
	} else if (is("heap_middle")) {
		download(heap, LARGE);
		seen = heap[LARGE / 2]; // heap_middle
	} else if (is("thread")) {
		pthread_t thread;
		download(heap, LARGE);
		pthread_create(&thread, NULL, read_middle, heap);
		pthread_join(thread, NULL);
	} else if (is("libc")) {
		download(on_stack, SMALL);
		seen = memcmp(on_stack, in_static, waits + 8); // libc
	} else if (is("same_value")) {
		upload(heap, LARGE);
		heap[LARGE / 2] = 0; // same_value
	} else if (is("free")) {
		int *small = calloc(SMALL, sizeof *small);
		upload(small, SMALL);
		free(small); // free
	} else if (is("dead_stack")) {
		upload_and_return();
		overwrite_stack();
	} else if (is("closed_before") || is("closed_under")) {
		download(in_static, SMALL);
		MUST(clFinish(queue));
		if (is("closed_before")) replace_descriptors();
		download(in_static, SMALL);
		if (is("closed_under")) replace_descriptors();
		seen = in_static[0]; // closed_before // closed_under
	} else if (strstr(mode, "_of_four")) {
		// The second round reuses the watchpoints of the first.
		for (int round = strstr(mode, "again") ? 2 : 1; round > 0; round--) {
			MUST(clFinish(queue));
			for (int i = 0; i < 4; i++) download(heap + 2 * i, 1);
		}
		seen = heap[strstr(mode, "first") ? 0 : 6]; // first_of_four // last_of_four // first_of_four_again // last_of_four_again
	} else if (is("after_upload")) {
		upload(heap, SMALL);
		download(in_static, SMALL);
		seen = in_static[0]; // after_upload
	} else if (is("after_other_wait")) {
		cl_event first;
		MUST(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, sizeof(int), heap, 0, NULL, &first));
		download(in_static, SMALL);
		MUST(clWaitForEvents(1, &first));
		MUST(clReleaseEvent(first));
		seen = heap[0] + in_static[0]; // after_other_wait
	} else if (is("crowded")) {
		for (int i = 0; i < 5; i++) download(heap + 2 * i, 1);
		exit(3);
	} else if (is("crowded_then_killed")) {
		for (int i = 0; i < 5; i++) download(heap + 2 * i, 1);
		_exit(3);
	} else if (is("abort")) {
		on_stack[0] = 1;
		download(on_stack, 1);
		assert(on_stack[0] == 0 && waits); // abort
	} else if (is("mapping")) {
		int *mapped = NEW(clEnqueueMapBuffer(queue, buffer, CL_FALSE, CL_MAP_READ, 0, SMALL * sizeof(int), NOW, &status));
		pause_if_asked();
		seen = mapped[5]; // mapping
		MUST(clEnqueueUnmapMemObject(queue, buffer, mapped, NOW));
	}
	MUST(clFinish(queue));
}

static void kernels(int *results, int *inputs) {
	if (is("result")) {
		launch(results, inputs, SMALL);
		seen = results[7]; // result
	} else if (is("spinner")) {
		// Its volatile access and its loop are on device memory, so they signal nothing to the host.
		cl_kernel kernel = kernel_of("kernel void k(global int *out, volatile global int *lock) { while (*lock) {} out[7] = 1; }", "k");
		cl_mem lock = counting(1);
		MUST(clSetKernelArgSVMPointer(kernel, 0, results));
		MUST(clSetKernelArg(kernel, 1, sizeof lock, &lock));
		MUST(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, AT(1, 1, 1), NULL, NOW));
		MUST(clReleaseKernel(kernel));
		MUST(clReleaseMemObject(lock));
		pause_if_asked();
		seen = results[7]; // spinner
	} else if (is("input")) {
		launch(results, inputs, SMALL);
		inputs[7] = 0; // input
	} else if (is("correct_other_half")) {
		int zeros = open("/dev/zero", O_RDONLY);
		launch(results, inputs, SMALL / 2);
		assert(read(zeros, results + SMALL / 2, 8) == 8 && write(STDOUT_FILENO, inputs, 0) == 0);
		seen = inputs[0] + results[SMALL / 2];
	}
	MUST(clFinish(queue));
}

// In each round but the chosen ones, these wait whatever the arguments say.
static void loops(int *heap, int *results, int *inputs) {
	int rounds = getenv("ROUNDS") ? atoi(getenv("ROUNDS")) : 100, asked = waits;
	cl_kernel kernel = is("last_launch") || is("long_queue") ? copier(results, inputs) : NULL;
	for (int i = 1; i <= rounds; i++) {
		waits = asked || (is("rare_branch") ? i % 100 != 0 : i < rounds);
		if (is("last_download")) {
			download(in_static, SMALL);
			seen = in_static[0]; // last_download
		} else if (is("rare_branch")) {
			download(in_static, SMALL);
			seen = in_static[SMALL - 1]; // rare_branch
			MUST(clFinish(queue));
		} else if (is("moving_result")) {
			download(heap + i, 1);
			seen = heap[i]; // moving_result
		} else if (is("last_large")) {
			for (int j = 0; j < 4; j++) MUST(clEnqueueFillBuffer(queue, buffer, &j, sizeof j, 0, LARGE * sizeof j, NOW));
			download(heap, LARGE);
			seen = heap[0];
		} else if (is("last_upload")) {
			upload(heap, SMALL);
			heap[5]++;
			MUST(clEnqueueCopyBuffer(queue, buffer, buffer, 0, 64, 64, NOW));
			MUST(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 64, sizeof in_static, in_static, NOW));
		} else if (is("last_launch")) {
			MUST(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, AT(SMALL, 1, 1), NULL, NOW));
			pause_if_asked();
			seen = results[7]; // last_launch
		} else if (is("long_queue")) {
			MUST(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, AT(SMALL, 1, 1), NULL, NOW));
		}
	}
	waits = asked;
	if (is("long_queue")) {
		pause_if_asked();
		seen = results[7]; // long_queue
	}
	MUST(clFinish(queue));
	if (kernel) MUST(clReleaseKernel(kernel));
}

// glibc's free writes nothing to a block that it merges with a neighbour of these kinds.
static void *merged_frees(void *unused) {
	enum { COUNT = 5000 };
	if (!strstr(mode, "merged")) return NULL;
	// These are larger than any hole in the heap, so they lie in a row at its top.
	mallopt(M_TRIM_THRESHOLD, 1 << 30);
	mallopt(M_MMAP_THRESHOLD, 1 << 24);
	upload(in_static, 1);
	MUST(clFinish(queue));
	int *volatile before = calloc(LARGE, 1), *source = calloc(LARGE, 1), *volatile after = calloc(LARGE, 1);
	if (strstr(mode, "top")) free(after), after = NULL;
	upload(source, COUNT);
	if (strstr(mode, "before")) free(before), before = NULL;
	if (!strstr(mode, "correct")) free(source), source = NULL;
	MUST(clFinish(queue));
	free(before), free(source), free(after);
	return NULL;
}

static void correct(int *heap) {
	if (is("correct_neighbours")) {
		// A system call and the C library use the bytes on both sides.
		int zeros = open("/dev/zero", O_RDONLY);
		strcpy((char *)(heap + 98), "ab");
		download(heap + 100, 5000);
		assert(read(zeros, heap, 16) == 16 && read(zeros, heap + 5100, 16) == 16);
		for (int i = 0; i < 20; i++) seen = strlen((char *)(heap + 98) + seen % 2);
	} else if (is("correct_gate")) {
		cl_event gate = NEW(clCreateUserEvent(context, &status));
		MUST(clEnqueueMarkerWithWaitList(queue, 1, &gate, NULL));
		MUST(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, LARGE * sizeof *heap, heap, NOW));
		memset(heap, 1, LARGE * sizeof *heap);
		MUST(clSetUserEventStatus(gate, CL_COMPLETE));
		MUST(clReleaseEvent(gate));
	} else if (is("correct_constant_source")) {
		static const int table[5000] = {1};
		upload(table, 5000);
		seen = table[2500];
	} else if (is("correct_closed")) {
		download(heap, SMALL);
		replace_descriptors();
		MUST(clFinish(queue));
		seen = heap[0];
		download(heap, LARGE);
		MUST(clFinish(queue));
		for (int fd = 3; fd < 40; fd++) assert(read(fd, heap, 1) == 0);
	} else if (is("correct_own_trap")) {
		signal(SIGTRAP, on_trap);
		download(heap, SMALL);
		raise(SIGTRAP);
		assert(seen == SIGTRAP);
	}
	MUST(clFinish(queue));
}

int main(int argc, char **argv) {
	mode = argv[1], waits = argc > 2;
	start();
	int *heap = calloc(LARGE, sizeof *heap);
	buffer = NEW(clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, LARGE * sizeof *heap, heap, &status));
	clHostMemAllocINTEL_fn allocate = clGetExtensionFunctionAddressForPlatform(platform, "clHostMemAllocINTEL");
	clMemFreeINTEL_fn release = clGetExtensionFunctionAddressForPlatform(platform, "clMemFreeINTEL");
	int *results = NEW(allocate(context, NULL, SMALL * sizeof(int), 0, &status)), *inputs = NEW(allocate(context, NULL, SMALL * sizeof(int), 0, &status));
	memset(inputs, 0, SMALL * sizeof(int));
	copies(heap);
	kernels(results, inputs);
	loops(heap, results, inputs);
	pthread_t thread;
	if (strstr(mode, "in_thread")) {
		pthread_create(&thread, NULL, merged_frees, NULL);
		pthread_join(thread, NULL);
	} else {
		merged_frees(NULL);
	}
	correct(heap);
	MUST(release(context, results));
	MUST(release(context, inputs));
	MUST(clReleaseMemObject(buffer));
	return stop();
}
