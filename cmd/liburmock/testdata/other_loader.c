// Stands for a loader of any revision. Its arguments are the adapter, the version, and then
// the name and the first slot of each table to ask for. It prints the results of two calls.

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { UNSUPPORTED_VERSION = 43 };

typedef int entry_point(long, void *, void *, void *, void *, void *, void *, void *, void *);

static int call(entry_point *entry, void *third) { return entry ? entry(0, 0, third, 0, 0, 0, 0, 0, 0) : UNSUPPORTED_VERSION; }

int urLoaderInit(char **arguments) {
	static entry_point *tables[300];
	entry_point **enqueue_exp = NULL;
	void *library = dlopen(arguments[0], RTLD_NOW);
	for (char **table = arguments + 2; *table; table += 2) {
		char name[100];
		snprintf(name, sizeof name, "urGet%sProcAddrTable", table[0]);
		int (*get)(unsigned, entry_point **) = dlsym(library, name);
		get(atoi(arguments[1]), tables + atoi(table[1]));
		if (strcmp(table[0], "EnqueueExp") == 0) {
			enqueue_exp = tables + atoi(table[1]);
		}
	}
	unsigned adapters;
	int first = call(tables[0], &adapters);
	printf("%d %d\n", first, call(enqueue_exp ? *enqueue_exp : NULL, NULL));
	return 0;
}
