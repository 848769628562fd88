//go:build linux

// Relocating the library when the address that it was linked for is taken. The dynamic linker does
// not see these relocations: see internal/process/libbuild/prelink.go.

#include <link.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#pragma GCC visibility push(hidden)

// The linker defines these.
extern const ElfW(Ehdr) __ehdr_start;
extern const char _end[];

void guest_relocate(void);

#pragma GCC visibility pop

// This is deferredCount in package libbuild.
enum { DT_DEFERRED_COUNT = DT_LOOS + 0x7572 };

// segment returns the library's first segment of a type, or NULL.
static const ElfW(Phdr) *segment(ElfW(Word) type) {
	const ElfW(Phdr) *segments = (const void *)((const char *)&__ehdr_start + __ehdr_start.e_phoff);
	for (int i = 0; i < __ehdr_start.e_phnum; i++) {
		if (segments[i].p_type == type) {
			return &segments[i];
		}
	}
	return NULL;
}

static uintptr_t dynamic_value(uintptr_t shift, ElfW(Sxword) tag) {
	for (const ElfW(Dyn) *entry = (const void *)(segment(PT_DYNAMIC)->p_vaddr + shift); entry->d_tag != DT_NULL; entry++) {
		if (entry->d_tag == tag) {
			return entry->d_un.d_val;
		}
	}
	return 0;
}

// protect sets the protection of the pages that the dynamic linker has made read-only.
static void protect(uintptr_t shift, int protection) {
	const ElfW(Phdr) *relocated = segment(PT_GNU_RELRO);
	if (!relocated) {
		return;
	}
	uintptr_t page = getpagesize(), start = relocated->p_vaddr + shift, end = start + relocated->p_memsz;
	if (mprotect((void *)(start & -page), (end & -page) - (start & -page), protection) != 0) {
		perror("liburmock: relocating the library");
		_exit(2);
	}
}

// guest_relocate runs before the constructors, whose addresses are among those that it corrects.
// Until it returns, no pointer in the library's data may be used.
void guest_relocate(void) {
	uintptr_t start = (uintptr_t)&__ehdr_start, shift = start - segment(PT_LOAD)->p_vaddr;
	if (shift == 0) {
		return;
	}
	uintptr_t table = dynamic_value(shift, DT_RELA), count = dynamic_value(shift, DT_DEFERRED_COUNT);
	// Some C libraries have shifted the entry already.
	if (table < start || table >= (uintptr_t)_end) {
		table += shift;
	}
	const ElfW(Rela) *deferred = (const void *)(table + dynamic_value(shift, DT_RELASZ));
	protect(shift, PROT_READ | PROT_WRITE);
	for (uintptr_t i = 0; i < count; i++) {
		*(uintptr_t *)(deferred[i].r_offset + shift) = deferred[i].r_addend + shift;
	}
	protect(shift, PROT_READ);
}
