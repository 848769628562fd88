// Builds programs in a process that has the habit that its argument names. The exit
// status is the line of the first check that fails.

#include "common.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK(holds) if (!(holds)) _exit(__LINE__)

static volatile sig_atomic_t signals;

static void reap(int signal) {
	signals++;
	while (waitpid(-1, NULL, WNOHANG) > 0) {
	}
}

int main(int argc, char **argv) {
#define HABIT(name) (strcmp(argv[1], name) == 0)
	start();
	sigset_t all, pending;
	sigfillset(&all);
	if (HABIT("ignores")) {
		signal(SIGCHLD, SIG_IGN);
	} else if (HABIT("reaps")) {
		signal(SIGCHLD, reap);
	} else if (HABIT("no-zombies")) {
		sigaction(SIGCHLD, &(struct sigaction){.sa_handler = reap, .sa_flags = SA_NOCLDWAIT}, NULL);
	} else if (HABIT("blocks")) {
		sigprocmask(SIG_BLOCK, &all, NULL);
	} else if (HABIT("closes")) {
		close(0), close(1), close(2);
	} else if (HABIT("moves")) {
		char folder[] = "goneXXXXXX";
		CHECK(mkdtemp(folder) && chdir(folder) == 0 && unlinkat(open("..", O_RDONLY), folder, AT_REMOVEDIR) == 0);
	}
	struct sigaction before, after;
	sigaction(SIGCHLD, NULL, &before);

	cl_program good = from_source("kernel void k(void) {}"), bad = from_source("kernel void k(void) { typo; }");
	CHECK(clBuildProgram(good, 0, NULL, NULL, NULL, NULL) == CL_SUCCESS);
	CHECK(clBuildProgram(bad, 0, NULL, NULL, NULL, NULL) == CL_BUILD_PROGRAM_FAILURE);
	char log[4096];
	MUST(clGetProgramBuildInfo(bad, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL));
	CHECK(strstr(log, "typo"));

	sigaction(SIGCHLD, NULL, &after);
	sigpending(&pending);
	CHECK(after.sa_handler == before.sa_handler && after.sa_flags == before.sa_flags);
	CHECK(signals == 0 && !sigismember(&pending, SIGCHLD));
	CHECK(waitpid(-1, NULL, WNOHANG | __WALL) < 0 && errno == ECHILD);
	MUST(clReleaseProgram(good) | clReleaseProgram(bad));
	return stop();
}
