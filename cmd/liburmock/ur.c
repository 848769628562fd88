//go:build linux

// Filling in the loader's tables, and refusing a loader with another ABI.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>

#include "_cgo_export.h"

enum {
	SUCCESS = 0,
	UNINITIALIZED = 37,
	UNSUPPORTED_VERSION = 43,
	INVALID_NULL_POINTER = 48,

	API_VERSION = 12,

	// The loader keeps all tables in one struct. Intel's build has a slot in EnqueueExp
	// that its headers do not list, which moves BindlessImagesExp down by one.
	SECOND_TABLE = 144,
	GAP = 6,
};

// The loader fills its tables from one thread.
static entry_point *first_table;
static bool has_gap;
static void *judged_loader;
static bool refused;

bool ur_releases[];

int ur_call(uint32_t function, uint64_t *frame) {
	guest_call call;
	if (refused) {
		return UNSUPPORTED_VERSION;
	}
	// A forked child that calls exit runs the destructors of its parent's objects.
	if (guest_forked() && ur_releases[function]) {
		return SUCCESS;
	}
	if (!guest_enter(&call, true)) {
		return UNINITIALIZED;
	}
	int result = (int)urmockServeUR(function, frame);
	guest_leave(&call);
	return result;
}

void ur_call_back(uintptr_t fn, uintptr_t a, uintptr_t b, uintptr_t c) {
	((void (*)(uintptr_t, uintptr_t, uintptr_t))fn)(a, b, c);
}

// The loader passes on no reason, so it is printed here.
static void refuse(const char *loader, const char *reason, const char *name) {
	fprintf(stderr, "liburmock: cannot serve %s: it %s%s. The loader must be that of DPC++ 2025.3 (UR 0.12).\n", loader, reason, name);
	refused = true;
}

// Loaders that call themselves 0.12 differ in their entry points, so go by those.
static void judge_names(const char *path, void *loader) {
	static const char *const foreign[] = {"urGetGlobalProcAddrTable", "urEnqueueKernelLaunchWithArgsExp", NULL};
	for (const char *const *name = ur_names; *name && !refused; name++) {
		if (!dlsym(loader, *name)) {
			refuse(path, "lacks ", *name);
		}
	}
	for (const char *const *name = foreign; *name && !refused; name++) {
		if (dlsym(loader, *name)) {
			refuse(path, "has ", *name);
		}
	}
}

// judge sets refused, and reports whether the caller is a loader's shared library.
static bool judge(void *caller, uint32_t version) {
	static bool is_loader;
	Dl_info module = {.dli_fname = "the caller"};
	dladdr(caller, &module);
	if (module.dli_fbase != judged_loader) {
		judged_loader = module.dli_fbase;
		refused = false;
		void *loader = dlopen(module.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
		if ((is_loader = loader && dlsym(loader, "urLoaderInit"))) {
			judge_names(module.dli_fname, loader);
		}
		if (loader) {
			dlclose(loader);
		}
	}
	if (!refused && version != API_VERSION) {
		refuse(module.dli_fname, "asks for another version", "");
	}
	return is_loader;
}

int ur_fill_table(void *caller, uint32_t version, entry_point *table, const entry_point *entries) {
	if (!table) {
		return INVALID_NULL_POINTER;
	}
	judge(caller, version);
	if (refused) {
		return UNSUPPORTED_VERSION;
	}
	while (*entries) {
		*table++ = *entries++;
	}
	return SUCCESS;
}

int ur_fill_first_table(void *caller, uint32_t version, entry_point *table, const entry_point *entries) {
	int result = ur_fill_table(caller, version, table, entries);
	if (result == SUCCESS) {
		first_table = table;
		urmockSetURTables((uintptr_t)table);
	}
	return result;
}

int ur_fill_second_table(void *caller, uint32_t version, entry_point *table, const entry_point *entries) {
	uintptr_t offset = ((uintptr_t)table - (uintptr_t)first_table) / sizeof *table;
	has_gap = offset == SECOND_TABLE + 1;
	if (judge(caller, version) && !refused && !has_gap && offset != SECOND_TABLE) {
		refuse("the loader", "lays its tables out otherwise", "");
	}
	return ur_fill_table(caller, version, table, entries);
}

int ur_fill_gapped_table(void *caller, uint32_t version, entry_point *table, const entry_point *entries) {
	int result = ur_fill_table(caller, version, table, entries);
	if (result == SUCCESS && has_gap) {
		table[GAP + 1] = table[GAP];
		table[GAP] = NULL;
	}
	return result;
}
