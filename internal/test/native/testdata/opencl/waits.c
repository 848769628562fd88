// Hosts that wait for a long time, with or without hope. The argument names one.

#include "common.h"
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

// This is longer than a wait may block before urmock looks at the other threads.
enum { slow = 12 };

static cl_event event;
static sem_t *posted;

static void *complete(void *unused) {
	MUST(clSetUserEventStatus(event, CL_COMPLETE));
	return NULL;
}

static void *wait_for_event(void *unused) {
	printf("wait: %s\n", clWaitForEvents(1, &event) == CL_SUCCESS ? "ended" : "failed");
	return NULL;
}

static void *after_sleep(void *unused) { return sleep(slow), complete(NULL); }

static void *after_timed_wait(void *unused) {
	sem_timedwait(posted, &(struct timespec){.tv_sec = time(NULL) + slow + 1});
	return complete(NULL);
}

static void *after_post(void *unused) {
	while (sem_wait(posted) != 0) {
	}
	return complete(NULL);
}

static void *pause_for_ever(void *unused) {
	for (;;) {
		pause();
	}
}

static void CL_CALLBACK call_body(cl_event done, cl_int state, void *body) { ((void *(*)(void *))body)(NULL); }

// in_callback runs a thread's body in a completion callback.
static void *in_callback(void *body) {
	cl_event trigger = NEW(clCreateUserEvent(context, &status));
	MUST(clSetEventCallback(trigger, CL_COMPLETE, call_body, body));
	MUST(clSetUserEventStatus(trigger, CL_COMPLETE));
	return NULL;
}

static void post(int signal) { sem_post(posted); }

static pthread_t spawn(void *(*body)(void *)) {
	pthread_t thread;
	pthread_create(&thread, NULL, body, NULL);
	return thread;
}

static void make_semaphore(int shared) {
	posted = mmap(NULL, sizeof *posted, PROT_READ | PROT_WRITE, (shared ? MAP_SHARED : MAP_PRIVATE) | MAP_ANONYMOUS, -1, 0);
	sem_init(posted, shared, 0);
}

static void launch_for_ever(const char *source, size_t items) {
	cl_kernel k = kernel_of(source, "k");
	cl_mem data = counting(1);
	MUST(clSetKernelArg(k, 0, sizeof data, &data));
	for (;;) {
		MUST(clEnqueueNDRangeKernel(queue, k, 1, NULL, &items, NULL, NOW));
		MUST(clFinish(queue));
	}
}

static void poll_for_ever(void) {
	cl_event marker;
	MUST(clEnqueueMarkerWithWaitList(queue, 1, &event, &marker));
	while (ASK(cl_int, clGetEventInfo, marker, CL_EVENT_COMMAND_EXECUTION_STATUS) != CL_COMPLETE) {
		usleep(1000);
	}
}

int main(int argc, char **argv) {
#define IS(name) (strcmp(argv[1], name) == 0)
	make_semaphore(IS("other-process"));
	if (IS("other-process") && fork() == 0) {
		sleep(slow + 1), post(0), _exit(0);
	}
	start();
	event = NEW(clCreateUserEvent(context, &status));
	if (IS("sleeping-thread")) {
		spawn(after_sleep), wait_for_event(NULL);
	} else if (IS("timed-wait")) {
		spawn(after_timed_wait), wait_for_event(NULL);
	} else if (IS("other-process")) {
		spawn(after_post), wait_for_event(NULL);
	} else if (IS("alarm")) {
		signal(SIGALRM, post), alarm(slow);
		spawn(after_post), wait_for_event(NULL);
	} else if (IS("alone")) {
		wait_for_event(NULL);
	} else if (IS("stuck-threads")) {
		spawn(after_post), spawn(pause_for_ever);
		pthread_join(spawn(wait_for_event), NULL);
	} else if (IS("slow-callback") || IS("stuck-callback")) {
		pthread_t other;
		pthread_create(&other, NULL, in_callback, IS("slow-callback") ? after_sleep : after_post);
		wait_for_event(NULL);
	} else if (IS("two-waits")) {
		pthread_t other = spawn(wait_for_event);
		wait_for_event(NULL), pthread_join(other, NULL);
	} else if (IS("many-launches")) {
		launch_for_ever("kernel void k(global int *data) { ++*data; }", 1);
	} else if (IS("long-launch")) {
		launch_for_ever("kernel void k(global int *data) { for (int i = 0; i < 1000; i++) atomic_inc(data); }", 1ul << 32);
	} else if (IS("polls")) {
		poll_for_ever();
	} else {
		return 2;
	}
}
