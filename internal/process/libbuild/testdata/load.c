// load LIBRARY [ADDRESS] takes the address, loads the library, and says what it answers and where it lies.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

int main(int argc, char **argv) {
	if (argc > 2) {
		mmap((void *)strtoull(argv[2], NULL, 10), 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	}
	void *library = dlopen(argv[1], RTLD_LAZY);
	struct link_map *loaded;
	if (!library || dlinfo(library, RTLD_DI_LINKMAP, &loaded) != 0) {
		puts(dlerror());
		return 1;
	}
	int (*answer)(void) = (int (*)(void))dlsym(library, "answer");
	printf("%d %s\n", answer(), loaded->l_addr ? "moved" : "in place");
}
