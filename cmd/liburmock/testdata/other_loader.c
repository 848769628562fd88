// Stands for a loader of any revision. Its arguments are the adapter, the version, and then the
// name and the first slot of each table to ask for. A variable with the name of each entry point
// holds its slot. It prints the result of each call, up to the first that fails.

#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { UNSUPPORTED_VERSION = 43, ALL_DEVICES = 2 };

// The upper half of a register that holds 32 bits may be anything.
#define NARROW(value) (0xbad00000000 | (value))

typedef uintptr_t word;
typedef int entry_point(word, word, word, word, word, word, word, word, word);

static entry_point *slots[300];

static bool call(const char *name, const word a[9]) {
	entry_point *entry = getenv(name) ? slots[atoi(getenv(name))] : NULL;
	int result = entry ? entry(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8]) : UNSUPPORTED_VERSION;
	printf("%d ", result);
	return result == 0;
}

#define CALL(name, ...) call(#name, (word[9]){__VA_ARGS__})

int urLoaderInit(char **arguments) {
	void *library = dlopen(arguments[0], RTLD_NOW);
	for (char **table = arguments + 2; *table; table += 2) {
		char name[100];
		snprintf(name, sizeof name, "urGet%sProcAddrTable", table[0]);
		int (*get)(unsigned, entry_point **) = dlsym(library, name);
		get(atoi(arguments[1]), slots + atoi(table[1]));
	}
	word adapter, platform, device, context, queue, event;
	bool takes_adapters = getenv("urEnqueueKernelLaunchCustomExp");
	return !(CALL(urAdapterGet, NARROW(1), (word)&adapter) &&
	         (takes_adapters ? CALL(urPlatformGet, (word)&adapter, NARROW(1), NARROW(1), (word)&platform)
	                         : CALL(urPlatformGet, adapter, NARROW(1), (word)&platform)) &&
	         CALL(urDeviceGet, platform, NARROW(ALL_DEVICES), NARROW(1), (word)&device) &&
	         CALL(urContextCreate, NARROW(1), (word)&device, 0, (word)&context) &&
	         CALL(urQueueCreate, context, device, 0, (word)&queue) &&
	         CALL(urEnqueueTimestampRecordingExp, queue, true, NARROW(0), 0, (word)&event) &&
	         CALL(urEventRelease, event) && CALL(urQueueRelease, queue) && CALL(urContextRelease, context));
}
