// Many threads on one context, one program and one shared queue, each waiting for its neighbour's user events.

#include <pthread.h>
#include <stdatomic.h>

#include "common.h"

enum { THREADS = 32, ROUNDS = 50 };

static cl_program program;
static cl_event gates[THREADS][ROUNDS];
static atomic_int called_back, total;

static void count(cl_event event, cl_int reached, void *unused) { called_back++; }

static void *work(void *argument) {
	int id = (int)(size_t)argument, sum = 0, one = 1;
	cl_int status;
	cl_command_queue own = NEW(clCreateCommandQueue(context, device, 0, &status));
	cl_kernel kernel = NEW(clCreateKernel(program, "add", &status));
	for (int round = 0; round < ROUNDS; round++) {
		cl_event written, launched;
		cl_mem buffer = NEW(clCreateBuffer(context, 0, sizeof sum, NULL, &status));
		MUST(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, sizeof sum, &sum, 0, NULL, &written));
		MUST(clFlush(queue));
		MUST(clSetKernelArg(kernel, 0, sizeof buffer, &buffer) | clSetKernelArg(kernel, 1, sizeof one, &one));
		cl_event after[] = {written, gates[(id + 1) % THREADS][round]};
		MUST(clEnqueueNDRangeKernel(own, kernel, 1, NULL, AT(1, 1, 1), NULL, 2, after, &launched));
		MUST(clSetEventCallback(launched, CL_COMPLETE, count, NULL));
		MUST(clSetUserEventStatus(gates[id][round], CL_COMPLETE));
		int *mapped = NEW(clEnqueueMapBuffer(own, buffer, CL_TRUE, CL_MAP_READ, 0, sizeof sum, NOW, &status));
		sum = *mapped;
		MUST(clEnqueueUnmapMemObject(own, buffer, mapped, NOW));
		MUST(clReleaseEvent(written) | clReleaseEvent(launched) | clReleaseMemObject(buffer));
	}
	total += sum;
	MUST(clFinish(own) | clReleaseKernel(kernel) | clReleaseCommandQueue(own));
	return NULL;
}

int main(void) {
	start();
	program = from_source("kernel void add(global int *v, int n) { *v += n; }");
	MUST(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
	pthread_t threads[THREADS];
	for (int i = 0; i < THREADS * ROUNDS; i++) {
		gates[i / ROUNDS][i % ROUNDS] = NEW(clCreateUserEvent(context, &status));
	}
	for (size_t i = 0; i < THREADS; i++) {
		pthread_create(&threads[i], NULL, work, (void *)i);
	}
	for (int i = 0; i < THREADS; i++) {
		pthread_join(threads[i], NULL);
	}
	for (int i = 0; i < THREADS * ROUNDS; i++) {
		MUST(clReleaseEvent(gates[i / ROUNDS][i % ROUNDS]));
	}
	SHOW(total);
	SHOW(called_back);
	MUST(clReleaseProgram(program));
	return stop();
}
