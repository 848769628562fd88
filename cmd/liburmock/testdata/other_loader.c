// Stands for a loader with another ABI. As a library it asks the adapter for two tables.

#include <dlfcn.h>
#include <stdio.h>

int urLoaderInit(const char *adapter, unsigned version, int offset) {
	static void *tables[300];
	void *library = dlopen(adapter, RTLD_NOW);
	int (*first)(unsigned, void **) = dlsym(library, "urGetAdapterProcAddrTable");
	int (*second)(unsigned, void **) = dlsym(library, "urGetBindlessImagesExpProcAddrTable");
	first(version, tables);
	int result = second(version, tables + offset);
	printf("result %d, table %s\n", result, tables[offset] ? "filled" : "empty");
	return 0;
}
