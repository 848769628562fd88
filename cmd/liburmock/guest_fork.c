//go:build linux

// Forked children. A child has only the thread that forked, so Go cannot run in it and its
// calls are refused. The launcher is told, or work that was never checked would pass.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "guest.h"

static bool forked;
static atomic_bool reported;

static void after_fork(void) {
	forked = true;
	reported = false;
}

__attribute__((constructor)) static void watch_forks(void) { pthread_atfork(NULL, NULL, after_fork); }

bool guest_forked(void) { return forked; }

// is_exiting reports whether the caller is an exit handler or a static object's destructor.
static bool is_exiting(void) {
	guest_call call;
	guest_unwind(&call);
	for (int i = 0; i < call.depth; i++) {
		// A return address may lie just past the end of a function that never returns.
		Dl_info caller;
		if (dladdr((void *)(call.returns[i] - 1), &caller) && caller.dli_sname && strcmp(caller.dli_sname, "exit") == 0) {
			return true;
		}
	}
	return false;
}

// tell_launcher sends a wire.Hello with Forked set, and reports whether it could.
static bool tell_launcher(void) {
	// This is wire.LauncherVariable, in the form "@ADDRESS SECRET".
	const char *address = getenv("URMOCK_LAUNCHER");
	const char *space = address && address[0] == '@' ? strchr(address, ' ') : NULL;
	int fd = space ? guest_connect(address + 1, space - address - 1) : -1;
	if (fd < 0) {
		return false;
	}
	char hello[256];
	int length = snprintf(hello, sizeof hello, "{\"Secret\":\"%.128s\",\"PID\":%d,\"Forked\":true}\n", space + 1, getpid());
	bool sent = send(fd, hello, length, MSG_NOSIGNAL) == length;
	// The launcher hangs up once it has taken note. Until then this process keeps the run going.
	while (sent && recv(fd, hello, 1, 0) < 0 && errno == EINTR) {
	}
	close(fd);
	return sent;
}

// The exit handlers that a child runs are its parent's, and only wind down the parent's work.
void guest_report_forked_call(void) {
	if (reported || is_exiting() || atomic_exchange(&reported, true)) {
		return;
	}
	if (!tell_launcher()) {
		dprintf(STDERR_FILENO, "liburmock: a forked child cannot use the device until it calls exec\n");
	}
}
