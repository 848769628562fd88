//go:build linux

// Filling in the loader's tables, and refusing a loader whose layout is not known.
//
// Many revisions of UR call themselves 0.12, and a loader that is linked statically exports
// no names to tell them by. But every loader keeps its tables in one struct, so the addresses
// that it passes to the getters give the order and the size of the tables.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>

#include "_cgo_export.h"

enum {
	API_VERSION = 12,
	// Intel's build has a slot at this index of EnqueueExp that its headers do not list.
	GAP = 6,
};

// loader is what is known of the loader that is filling its tables, which it does from one thread.
static struct {
	const char *path;
	entry_point *tables;
	// has_names is set if it exports the names of our entry points, and of no later revision.
	bool has_names;
	// gap is the number of unlisted slots, or -1 until a table that lies after them has been placed.
	int gap;
	// filled has a bit for each table.
	uint32_t filled;
} loader = {.path = "the caller"};

static atomic_bool accepted, refused;

// The loader passes on no reason, so it goes to the launcher or to standard error.
__attribute__((format(printf, 1, 2))) static void refuse(const char *format, ...) {
	guest_call call;
	if (atomic_exchange(&refused, true) || !guest_enter(&call, false)) {
		return;
	}
	char reason[256];
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(reason, sizeof reason, format, arguments);
	va_end(arguments);
	urmockRefuseUR((char *)loader.path, reason);
	guest_leave(&call);
}

bool ur_loader_accepted(void) {
	if (!accepted) {
		refuse("it did not ask for all tables");
	}
	return !refused;
}

static void check_names(void *library) {
	static const char *const foreign[] = {"urGetGlobalProcAddrTable", "urEnqueueKernelLaunchWithArgsExp", NULL};
	for (const char *const *name = ur_names; *name; name++) {
		if (!dlsym(library, *name)) {
			refuse("it lacks %s", *name);
		}
	}
	for (const char *const *name = foreign; *name; name++) {
		if (dlsym(library, *name)) {
			refuse("it has %s", *name);
		}
	}
}

// meet starts on a new loader, or on one that has been torn down and started again.
static void meet(void *caller, entry_point *tables) {
	Dl_info module = {.dli_fname = "the caller"};
	dladdr(caller, &module);
	loader = (typeof(loader)){.path = module.dli_fname, .tables = tables, .gap = -1};
	void *library = dlopen(module.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
	if (!library) {
		return;
	}
	// A library with a static loader in it may depend on another that exports one.
	Dl_info exporter;
	void *init = dlsym(library, "urLoaderInit");
	loader.has_names = init && dladdr(init, &exporter) && exporter.dli_fbase == module.dli_fbase;
	if (loader.has_names) {
		check_names(library);
	}
	dlclose(library);
}

static int size_of(const ur_table *table) {
	int size = 0;
	while (table->entries[size]) {
		size++;
	}
	return size;
}

static void check_place(int index, const entry_point *slots) {
	ptrdiff_t expected = 0, found = ((intptr_t)slots - (intptr_t)loader.tables) / (intptr_t)sizeof *slots;
	bool after_gap = false;
	for (int i = 0; i < index; i++) {
		expected += size_of(&ur_tables[i]);
		after_gap |= ur_tables[i].may_have_gap;
	}
	if (after_gap && loader.gap < 0) {
		loader.gap = found == expected + 1;
	}
	expected += after_gap ? loader.gap : 0;
	if (found != expected) {
		refuse("it lays its tables out otherwise: %s is at slot %td, not %td", ur_tables[index].name, found, expected);
	} else if (ur_tables[index].may_have_gap && loader.gap < 0) {
		refuse("it asks for its tables in another order");
	}
}

// Upstream once had as many slots in EnqueueExp as Intel's build, in another order. Only
// the names tell the two apart, so without them the table's entry points are this one.
static int unknown_entry_point(void) {
	refuse("it exports no names, so the order of its table EnqueueExp is not known");
	return UR_UNSUPPORTED_VERSION;
}

static void fill(const ur_table *table, entry_point *slots) {
	bool has_gap = table->may_have_gap && loader.gap;
	const entry_point *entry = table->entries;
	for (int slot = 0; *entry; slot++) {
		entry_point next = has_gap && slot == GAP ? NULL : *entry++;
		slots[slot] = has_gap && !loader.has_names ? (entry_point)unknown_entry_point : next;
	}
}

int ur_fill_table(void *caller, uint32_t version, int index, entry_point *slots) {
	if (!slots) {
		return UR_INVALID_NULL_POINTER;
	}
	if (!refused && (index == 0 || !loader.tables)) {
		meet(caller, slots);
	}
	if (version != API_VERSION) {
		refuse("it asks for version %u.%u", version >> 16, version & 0xffff);
	} else if (index != 0 && !loader.filled) {
		refuse("it does not ask for the table %s first", ur_tables[0].name);
	} else {
		check_place(index, slots);
	}
	if (refused) {
		return UR_UNSUPPORTED_VERSION;
	}
	fill(&ur_tables[index], slots);
	loader.filled |= 1u << index;
	guest_call call;
	if (loader.filled == (1u << ur_table_count) - 1 && guest_enter(&call, false)) {
		urmockSetURTables((uintptr_t)loader.tables);
		guest_leave(&call);
		accepted = true;
	}
	return UR_SUCCESS;
}
