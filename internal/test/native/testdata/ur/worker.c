// worker THREADS ROUNDS [endless|crash] calls UR from many threads. With a third argument it
// first frees memory twice, prints its ID, and then works until it is killed, or crashes.
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <ur_api.h>

// Before DPC++ 2025.3, which brought this macro, the function took a list of adapters.
#ifndef UR_KERNEL_LAUNCH_PROPERTIES_FLAGS_MASK
#define urPlatformGet(adapter, ...) urPlatformGet(&adapter, 1, __VA_ARGS__)
#endif

#define OK(call) ((call) == UR_RESULT_SUCCESS || (printf("line %d failed\n", __LINE__), exit(1), 0))

enum { MAX_THREADS = 1024 };

static ur_device_handle_t device;
static ur_context_handle_t context;
static ur_queue_handle_t shared;
static long rounds;

static void *work(void *id) {
	ur_queue_handle_t own;
	OK(urQueueCreate(context, device, NULL, &own));
	for (long round = 0; round != rounds; round++) {
		ur_queue_handle_t queue = round % 2 ? own : shared;
		long sent = (long)id << 32 | round, got = -1;
		void *data;
		ur_event_handle_t filled;
		OK(urUSMDeviceAlloc(context, device, NULL, NULL, sizeof sent, &data));
		OK(urEnqueueUSMFill(queue, data, sizeof sent, &sent, sizeof sent, 0, NULL, &filled));
		OK(urEnqueueUSMMemcpy(queue, true, &got, data, sizeof got, 1, &filled, NULL));
		OK(urEventRelease(filled));
		OK(urUSMFree(context, data));
		OK(got != sent);
	}
	OK(urQueueRelease(own));
	return NULL;
}

static void misbehave(void) {
	void *data;
	OK(urUSMDeviceAlloc(context, device, NULL, NULL, 1, &data));
	urUSMFree(context, data);
	urUSMFree(context, data);
	printf("%d\n", getpid());
	fflush(stdout);
	rounds = -1;
}

int main(int argc, char **argv) {
	ur_adapter_handle_t adapter;
	ur_platform_handle_t platform;
	OK(urLoaderInit(0, NULL));
	OK(urAdapterGet(1, &adapter, NULL));
	OK(urPlatformGet(adapter, 1, &platform, NULL));
	OK(urDeviceGet(platform, UR_DEVICE_TYPE_GPU, 1, &device, NULL));
	OK(urContextCreate(1, &device, NULL, &context));
	OK(urQueueCreate(context, device, NULL, &shared));

	long count = atol(argv[1]);
	rounds = atol(argv[2]);
	if (argc > 3) {
		misbehave();
	}
	pthread_t threads[MAX_THREADS];
	for (long i = 0; i < count; i++) {
		OK(pthread_create(&threads[i], NULL, work, (void *)i));
	}
	if (argc > 3 && strcmp(argv[3], "crash") == 0) {
		usleep(10000);
		*(volatile int *)NULL = 1;
	}
	for (long i = 0; i < count; i++) {
		pthread_join(threads[i], NULL);
	}
	OK(urQueueRelease(shared));
	OK(urContextRelease(context));
	OK(urAdapterRelease(adapter));
	puts("ok");
}
