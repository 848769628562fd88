// Lists the agents, and checks the rules that need no particular machine.

#include <assert.h>
#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>
#include <stdio.h>
#include <string.h>

static hsa_status_t stop(hsa_agent_t agent, void *visits) {
	(void)agent;
	++*(int *)visits;
	return HSA_STATUS_INFO_BREAK;
}

static hsa_status_t show(hsa_agent_t agent, void *data) {
	(void)data;
	int visits = 0;
	assert(hsa_iterate_agents(stop, &visits) == HSA_STATUS_INFO_BREAK && visits == 1);

	// A query writes its own width and no more.
	uint16_t dims[4] = {1, 1, 1, 0xBEEF};
	assert(hsa_agent_get_info(agent, HSA_AGENT_INFO_WORKGROUP_MAX_DIM, dims) == HSA_STATUS_SUCCESS && dims[3] == 0xBEEF);
	assert(hsa_agent_get_info(agent, HSA_AGENT_INFO_NAME, NULL) == HSA_STATUS_ERROR_INVALID_ARGUMENT);

	hsa_device_type_t type;
	uint32_t place;
	assert(hsa_agent_get_info(agent, HSA_AGENT_INFO_DEVICE, &type) == HSA_STATUS_SUCCESS);
	assert(hsa_agent_get_info(agent, (hsa_agent_info_t)HSA_AMD_AGENT_INFO_BDFID, &place) == HSA_STATUS_SUCCESS);
	if (type == HSA_DEVICE_TYPE_GPU) {
		printf("GPU on bus %u\n", place >> 8);
	} else {
		puts("CPU");
	}
	return HSA_STATUS_SUCCESS;
}

int main(void) {
	const char *text;
	hsa_signal_t signal;
	assert(hsa_iterate_agents(show, NULL) == HSA_STATUS_ERROR_NOT_INITIALIZED);
	assert(hsa_init() == HSA_STATUS_SUCCESS);
	assert(hsa_status_string(HSA_STATUS_INFO_BREAK, &text) == HSA_STATUS_SUCCESS && strstr(text, "INFO_BREAK"));
	assert(hsa_signal_create(0, 0, NULL, &signal) == HSA_STATUS_ERROR);
	assert(hsa_iterate_agents(show, NULL) == HSA_STATUS_SUCCESS);
	assert(hsa_shut_down() == HSA_STATUS_SUCCESS);
	assert(hsa_shut_down() == HSA_STATUS_ERROR_NOT_INITIALIZED);
}
