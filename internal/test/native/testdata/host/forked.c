// Forks a child after the first call. The argument says what the child does.

#include "../opencl/common.h"
#include <sys/wait.h>
#include <unistd.h>

static void finish_queue(void) { clFinish(queue); }

int main(int argc, char **argv) {
	start();
	if (fork() != 0) {
		if (strcmp(argv[1], "outlives") != 0) {
			wait(NULL);
		}
		return stop();
	}
	if (strcmp(argv[1], "cleans-up") == 0) {
		atexit(finish_queue);
		stop();
		puts("released");
		exit(0);
	}
	// As a daemon, it has nowhere to complain to.
	for (int fd = 0; fd < 1024; fd++) {
		close(fd);
	}
	usleep(100 * 1000);
	clCreateBuffer(context, 0, 16, NULL, &status);
	clFinish(queue);
	return 0;
}
