// Gets rid of all descriptors in the way that the argument names, and puts files and sockets
// of its own in their places. It then overruns a buffer, and checks that they were left alone.

#define _GNU_SOURCE
#include "../opencl/common.h"
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK(condition) must(!(condition), __LINE__)

enum { FIRST = 3, END = 35 };

static const char *way;

// Each socket has one byte waiting in it, and each file is empty.
static void replace_descriptors(void) {
	if (strcmp(way, "close_range") == 0) {
		MUST(syscall(SYS_close_range, FIRST, ~0U, 0));
	}
	for (int fd = FIRST; fd < 1024 && strcmp(way, "close") == 0; fd++) {
		close(fd);
	}
	for (int fd = FIRST; fd < END; fd += 2) {
		int pair[2];
		if (strcmp(way, "dup2") == 0) {
			MUST(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, pair));
			CHECK(write(pair[0], "a", 1) == 1 && write(pair[1], "b", 1) == 1);
		} else {
			pair[0] = open(".", O_TMPFILE | O_RDWR, 0600), pair[1] = open(".", O_TMPFILE | O_RDWR, 0600);
		}
		int moved[2] = {fcntl(pair[0], F_DUPFD, END), fcntl(pair[1], F_DUPFD, END)};
		close(pair[0]), close(pair[1]);
		CHECK(dup2(moved[0], fd) == fd && dup2(moved[1], fd + 1) == fd + 1);
		close(moved[0]), close(moved[1]);
	}
}

static void check_descriptors(void) {
	for (int fd = FIRST; fd < END; fd++) {
		char waiting[2];
		CHECK(strcmp(way, "dup2") == 0 ? recv(fd, waiting, 2, MSG_PEEK) == 1 : lseek(fd, 0, SEEK_END) == 0);
	}
}

static void CL_CALLBACK replace_in_callback(cl_mem released, void *unused) { replace_descriptors(); }

// churn makes a long trace, and has Go collect garbage and set timers.
static void churn(void) {
	for (int i = 0; i < 1500; i++) {
		MUST(clReleaseMemObject(counting(1 << 14)));
	}
	usleep(50 * 1000);
}

int main(int argc, char **argv) {
	way = argv[1];
	// The library must not keep a copy of a pipe's end open.
	int ends[2];
	char byte;
	MUST(pipe2(ends, O_NONBLOCK));
	start();
	close(ends[1]);
	CHECK(read(ends[0], &byte, 1) == 0);

	cl_kernel kernel = kernel_of("kernel void fill(global int *v) { v[get_global_id(0)] = 1; }", "fill");
	cl_mem buffer = counting(16), other = counting(1);
	MUST(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
	churn();
	replace_descriptors();
	churn();
	check_descriptors();
	MUST(clSetMemObjectDestructorCallback(other, replace_in_callback, NULL));
	MUST(clReleaseMemObject(other));
	MUST(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, AT(17, 1, 1), NULL, NOW));
	clFinish(queue);
	check_descriptors();

	int child_status;
	if (fork() == 0) {
		check_descriptors();
		_exit(0);
	}
	CHECK(wait(&child_status) > 0 && child_status == 0);
	puts("ok");
	MUST(clReleaseMemObject(buffer));
	MUST(clReleaseKernel(kernel));
	return stop();
}
