// Wait lists, user events, markers, barriers, callbacks and profiling.

#include <pthread.h>
#include <unistd.h>

#include "common.h"

#define STATUS(event) ASK(cl_int, clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS)
#define TIME(event, name) ASK(cl_ulong, clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_##name)

static void note(cl_event event, cl_int reached, void *seen) { __atomic_store_n((int *)seen, reached, __ATOMIC_SEQ_CST); }

static int await(int *seen) {
	while (__atomic_load_n(seen, __ATOMIC_SEQ_CST) == 9) {
		usleep(100);
	}
	return *seen;
}

static void *complete_soon(void *event) {
	usleep(20000);
	MUST(clSetUserEventStatus(event, CL_COMPLETE));
	return NULL;
}

static void wait_lists(cl_mem buffer) {
	cl_context other = NEW(clCreateContext(NULL, 1, &device, NULL, NULL, &status));
	cl_event own = NEW(clCreateUserEvent(context, &status)), foreign = NEW(clCreateUserEvent(other, &status)), none = NULL;
	int host;
	SHOW(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, 4, &host, 1, NULL, NULL));
	SHOW(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, 4, &host, 0, &own, NULL));
	SHOW(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, 4, &host, 1, &none, NULL));
	SHOW(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, 4, &host, 1, &foreign, NULL));
	SHOW(clWaitForEvents(2, (cl_event[]){own, foreign}));
	SHOW(clWaitForEvents(2, (cl_event[]){own, NULL}));
	MUST(clSetUserEventStatus(own, CL_COMPLETE) | clSetUserEventStatus(foreign, CL_COMPLETE));
	MUST(clReleaseEvent(own) | clReleaseEvent(foreign) | clReleaseContext(other));
}

static void user_events(cl_mem buffer) {
	cl_event user = NEW(clCreateUserEvent(context, &status)), read;
	int host = -1, seen = 9;
	SHOW(STATUS(user));
	SHOW(ASK(cl_uint, clGetEventInfo, user, CL_EVENT_COMMAND_TYPE));
	SHOW(ASK(cl_command_queue, clGetEventInfo, user, CL_EVENT_COMMAND_QUEUE) == NULL);
	SHOW(clSetUserEventStatus(user, CL_RUNNING));
	MUST(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 8, 4, &host, 1, &user, &read));
	SHOW(clSetUserEventStatus(read, CL_COMPLETE));
	SHOW(clSetEventCallback(read, CL_QUEUED, note, &seen));
	MUST(clSetEventCallback(read, CL_COMPLETE, note, &seen) | clFlush(queue));
	SHOW(STATUS(read) > CL_RUNNING && host == -1);
	pthread_t thread;
	pthread_create(&thread, NULL, complete_soon, user);
	SHOW(clWaitForEvents(1, &read) + host);
	pthread_join(thread, NULL);
	SHOW(await(&seen));
	SHOW(clSetUserEventStatus(user, CL_COMPLETE));
	SHOW(clGetEventProfilingInfo(user, CL_PROFILING_COMMAND_END, 8, &(cl_ulong){0}, NULL));
	SHOW(clGetEventProfilingInfo(read, CL_PROFILING_COMMAND_END, 8, &(cl_ulong){0}, NULL));
	seen = 9;
	MUST(clSetEventCallback(read, CL_SUBMITTED, note, &seen));
	SHOW(await(&seen));
	MUST(clReleaseEvent(user) | clReleaseEvent(read));
}

static void failure(cl_mem buffer) {
	cl_event user = NEW(clCreateUserEvent(context, &status)), read;
	int host = -1;
	MUST(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 8, 4, &host, 1, &user, &read));
	MUST(clSetUserEventStatus(user, -42));
	SHOW(clWaitForEvents(1, &read));
	SHOW(STATUS(user));
	SHOW(STATUS(read) < 0 && host == -1);
	SHOW(clFinish(queue));
	MUST(clReleaseEvent(user) | clReleaseEvent(read));
}

static void out_of_order(cl_mem buffer) {
	cl_command_queue q = NEW(clCreateCommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE, &status));
	cl_event user = NEW(clCreateUserEvent(context, &status)), held, free, barrier, copy, marker;
	MUST(clEnqueueFillBuffer(q, buffer, &(int){50}, 4, 0, 4, 1, &user, &held));
	MUST(clEnqueueFillBuffer(q, buffer, &(int){60}, 4, 4, 4, 0, NULL, &free));
	SHOW(clWaitForEvents(1, &free));
	SHOW(clGetEventProfilingInfo(held, CL_PROFILING_COMMAND_QUEUED, 8, &(cl_ulong){0}, NULL));
	MUST(clEnqueueBarrierWithWaitList(q, 0, NULL, &barrier));
	MUST(clEnqueueCopyBuffer(q, buffer, buffer, 0, 8, 8, 0, NULL, &copy));
	MUST(clEnqueueMarker(q, &marker));
	MUST(clSetUserEventStatus(user, CL_COMPLETE) | clFlush(q));
	while (STATUS(marker) != CL_COMPLETE) {
	}
	dump("ordered", buffer, 4);
	SHOW(TIME(copy, QUEUED) <= TIME(copy, SUBMIT) && TIME(copy, SUBMIT) <= TIME(copy, START) && TIME(copy, START) <= TIME(copy, END));
	SHOW(TIME(held, END) <= TIME(copy, START));
	cl_event all[] = {user, held, free, barrier, copy, marker};
	for (int i = 0; i < 6; i++) {
		SHOW(ASK(cl_uint, clGetEventInfo, all[i], CL_EVENT_COMMAND_TYPE));
		MUST(clReleaseEvent(all[i]));
	}
	MUST(clReleaseCommandQueue(q));
}

int main(void) {
	start();
	cl_mem buffer = counting(4);
	wait_lists(buffer);
	user_events(buffer);
	out_of_order(buffer);
	failure(buffer);
	MUST(clReleaseMemObject(buffer));
	return stop();
}
