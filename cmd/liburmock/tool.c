//go:build linux

// A program may ignore SIGCHLD or reap every child, which loses a tool's status, and it
// may count its children, which an extra one upsets. Linux hides a child from both if
// the child has no exit signal, but exec gives it one. So the tool is the child of a
// supervisor that never calls exec. The supervisor shares our memory, and has signal
// handlers and descriptors of its own.

#define _GNU_SOURCE
#include "tool.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

// Both children run on the stack of the thread, which sleeps until they are done with it.
enum { STACK_SIZE = 32 << 10 };

typedef struct {
	char *const *arguments, *const *environment;
	const char *input;
	size_t input_size;
	tool_result result;
} job;

static int start_tool(void *argument) {
	job *j = argument;
	// The tool keeps the other signals blocked, so those sent to the program's group pass it
	// by. It ends when the program does.
	sigset_t child_ended;
	sigemptyset(&child_ended);
	sigaddset(&child_ended, SIGCHLD);
	sigprocmask(SIG_UNBLOCK, &child_ended, NULL);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	execve(j->arguments[0], j->arguments, j->environment);
	j->result.error = errno;
	return 1;
}

// open_streams makes files in memory the only descriptors, and returns -1 if it cannot.
static int open_streams(const job *j) {
	// A copy of a pipe would keep its reader waiting. Before Linux 5.9, that is all that is lost.
	syscall(SYS_close_range, 0, ~0U, 0);
	for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
		syscall(SYS_close, stream);
		if (memfd_create("urmock", 0) != stream) {
			return -1;
		}
	}
	for (size_t done = 0; done < j->input_size;) {
		ssize_t written = pwrite(STDIN_FILENO, j->input + done, j->input_size - done, done);
		if (written < 0) {
			return -1;
		}
		done += written;
	}
	return 0;
}

static int map_stream(int stream, tool_text *text) {
	struct stat file;
	if (fstat(stream, &file) < 0) {
		return -1;
	}
	void *data = file.st_size == 0 ? NULL : mmap(NULL, file.st_size, PROT_READ, MAP_PRIVATE, stream, 0);
	if (data == MAP_FAILED) {
		return -1;
	}
	*text = (tool_text){data, file.st_size};
	return 0;
}

static int supervise(void *argument) {
	job *j = argument;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
	_Alignas(16) char stack[STACK_SIZE];
	int status;
	pid_t tool = open_streams(j) < 0 ? -1 : clone(start_tool, stack + sizeof stack, CLONE_VM | CLONE_VFORK | SIGCHLD, j);
	if (tool < 0 || waitpid(tool, &status, 0) < 0 || map_stream(STDOUT_FILENO, &j->result.output) < 0 ||
	    map_stream(STDERR_FILENO, &j->result.messages) < 0) {
		j->result.error = errno;
		return 1;
	}
	j->result.status = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
	return 0;
}

tool_result tool_run(char *const arguments[], char *const environment[], const void *input, size_t input_size) {
	// The status stays if the supervisor is killed.
	job j = {arguments, environment, input, input_size, {.status = -1}};
	_Alignas(16) char stack[2 * STACK_SIZE];
	// A handler that ran in a child would change the program's memory.
	sigset_t all, before;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	pid_t supervisor = clone(supervise, stack + sizeof stack, CLONE_VM | CLONE_VFORK, &j);
	if (supervisor < 0) {
		j.result.error = errno;
	} else {
		waitpid(supervisor, NULL, __WCLONE);
	}
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return j.result;
}
