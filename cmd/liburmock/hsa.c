//go:build linux

// The library as a stand-in for libhsa-runtime64.so.1. No header of HSA is needed: a
// handle is a struct of one word, which is passed as that word is.

#include <stdlib.h>

#include "_cgo_export.h"

enum { HSA_ERROR = 0x1000, HSA_NOT_INITIALIZED = 0x100B, HSA_INVALID_INDEX = 0x100E };

typedef uintptr_t word;

uint32_t hsa_visit(uintptr_t callback, uint64_t handle, uintptr_t data) {
	guest_before_callback();
	uint32_t status = ((uint32_t (*)(uint64_t, uintptr_t))callback)(handle, data);
	guest_after_callback();
	return status;
}

const char *hsa_visible_devices(void) { return getenv("ROCR_VISIBLE_DEVICES"); }

static uint32_t serve(const char *function, word a, word b, word c, word d) {
	guest_call call;
	if (!guest_enter(&call, true)) {
		return HSA_NOT_INITIALIZED;
	}
	uint32_t status = urmockServeHSA((char *)function, a, b, c, d);
	guest_leave(&call);
	return status;
}

uint32_t hsa_init(void) { return serve(__func__, 0, 0, 0, 0); }
uint32_t hsa_shut_down(void) { return serve(__func__, 0, 0, 0, 0); }
uint32_t hsa_status_string(uint32_t status, word text) { return serve(__func__, status, text, 0, 0); }
uint32_t hsa_system_get_info(uint32_t attribute, word value) { return serve(__func__, attribute, value, 0, 0); }
uint32_t hsa_iterate_agents(word callback, word data) { return serve(__func__, callback, data, 0, 0); }
uint32_t hsa_agent_get_info(word agent, uint32_t attribute, word value) { return serve(__func__, agent, attribute, value, 0); }
uint32_t hsa_amd_agent_iterate_memory_pools(word agent, word callback, word data) { return serve(__func__, agent, callback, data, 0); }
uint32_t hsa_amd_memory_pool_get_info(word pool, uint32_t attribute, word value) { return serve(__func__, pool, attribute, value, 0); }
uint32_t hsa_amd_agent_memory_pool_get_info(word agent, word pool, uint32_t attribute, word value) { return serve(__func__, agent, pool, attribute, value); }
uint32_t hsa_agent_iterate_isas(word agent, word callback, word data) { return serve(__func__, agent, callback, data, 0); }
uint32_t hsa_isa_from_name(word name, word isa) { return serve(__func__, name, isa, 0, 0); }
uint32_t hsa_isa_get_info_alt(word isa, uint32_t attribute, word value) { return serve(__func__, isa, attribute, value, 0); }

// The older query has an index too, for the attributes of a call convention. An ISA has one.
uint32_t hsa_isa_get_info(word isa, uint32_t attribute, uint32_t index, word value) {
	enum { WAVEFRONT_SIZE = 3, WAVEFRONTS_PER_COMPUTE_UNIT };
	uint32_t status = serve("hsa_isa_get_info_alt", isa, attribute, value, 0);
	return status == 0 && index > 0 && (attribute == WAVEFRONT_SIZE || attribute == WAVEFRONTS_PER_COMPUTE_UNIT) ? HSA_INVALID_INDEX : status;
}

// The rest of the runtime must be there for a program to load. What returns no status
// needs a queue or a signal, which cannot be made.
static uint32_t unsupported(void) { return HSA_ERROR; }

#define UNSUPPORTED(name) uint32_t hsa_##name(void) __attribute__((alias("unsupported")));
#include "hsa_unsupported.h"
