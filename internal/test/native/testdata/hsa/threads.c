// Many threads start the runtime, walk its agents and shut it down: threads ROUNDS.

#include <assert.h>
#include <hsa/hsa.h>
#include <pthread.h>
#include <stdlib.h>

enum { THREADS = 32 };

static hsa_status_t count_gpus(hsa_agent_t agent, void *gpus) {
	hsa_device_type_t type;
	hsa_status_t status = hsa_agent_get_info(agent, HSA_AGENT_INFO_DEVICE, &type);
	*(int *)gpus += type == HSA_DEVICE_TYPE_GPU;
	return status;
}

static void *work(void *rounds) {
	assert(hsa_init() == HSA_STATUS_SUCCESS);
	for (int round = atoi(rounds); round > 0; round--) {
		int gpus = 0;
		assert(hsa_iterate_agents(count_gpus, &gpus) == HSA_STATUS_SUCCESS && gpus == 1);
	}
	assert(hsa_shut_down() == HSA_STATUS_SUCCESS);
	return NULL;
}

int main(int argc, char **argv) {
	pthread_t threads[THREADS];
	for (int i = 0; i < THREADS; i++) {
		pthread_create(&threads[i], NULL, work, argv[1]);
	}
	for (int i = 0; i < THREADS; i++) {
		pthread_join(threads[i], NULL);
	}
	assert(hsa_shut_down() == HSA_STATUS_ERROR_NOT_INITIALIZED);
}
