//go:build cgo

// Huge pages for the start of Go's heap. A program that makes many calls soon touches all of that,
// and one huge page is much quicker to supply than its small ones.

#include <stdatomic.h>
#include <sys/mman.h>

#include "huge_pages.h"

// Go's heap grows by multiples of a chunk. The budget covers a heap of small objects. Beyond it lie
// large arrays, of which a program may touch little.
enum { HEAP_CHUNK = 4 << 20, BUDGET = 32 << 20 };

void advise_if_heap(void *memory, size_t size, int protection, int flags) {
	static atomic_size_t heap_size;
	// The runtime commits its heap at fixed addresses, within a range that it has reserved.
	if (protection != PROT_NONE && flags & MAP_FIXED && size % HEAP_CHUNK == 0 && atomic_fetch_add(&heap_size, size) + size <= BUDGET) {
		madvise(memory, size, MADV_HUGEPAGE); // A system without them only stays slower.
	}
}
