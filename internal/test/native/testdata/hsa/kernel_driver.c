// Before it calls HSA, rocminfo looks for AMD's kernel driver. Preloaded, this stands in for it.

#define _GNU_SOURCE
#include <fcntl.h>
#include <stdio.h>
#include <string.h>

FILE *popen(const char *command, const char *mode) {
	(void)command;
	static char modules[] = "amdgpu\n";
	return fmemopen(modules, strlen(modules), mode);
}

int pclose(FILE *stream) { return fclose(stream); }

int open(const char *path, int flags, ...) { return openat(AT_FDCWD, strcmp(path, "/dev/kfd") ? path : "/dev/null", flags, 0666); }
