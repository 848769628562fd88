//go:build linux

// The socket to the launcher, which the program can neither close nor replace.
//
// A descriptor table belongs to threads, not to the process. Two threads of the library,
// one to receive and one to send, each have a table of their own with only the socket in
// it. The program's table has a copy too, which saves waking a thread for as long as it lasts.

#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <stddef.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include "guest.h"

// Headers from before Linux 5.9 lack these.
#ifndef SYS_close_range
#define SYS_close_range 436
#endif
enum { UNSHARE_TABLE = 2 };

// keeper is a thread that does one transfer at a time on its own copy of the socket.
typedef struct {
	bool sends;
	pid_t id;
	sem_t asked, answered;
	void *data;
	size_t size;
	// result is a number of bytes, or an error number negated.
	ssize_t result;
} keeper;

static keeper receiver, sender = {.sends = true};
static int line = -1;
static struct stat line_identity;

// has_line reports whether the socket is still in this thread's table.
static bool has_line(void) {
	struct stat now;
	return fstat(line, &now) == 0 && now.st_dev == line_identity.st_dev && now.st_ino == line_identity.st_ino;
}

static ssize_t transfer(bool sends, void *data, size_t size) {
	for (;;) {
		if (!has_line()) {
			return -EBADF;
		}
		ssize_t done = sends ? send(line, data, size, MSG_NOSIGNAL) : recv(line, data, size, 0);
		if (done >= 0 || errno != EINTR) {
			return done >= 0 ? done : -errno;
		}
	}
}

static void await(sem_t *semaphore) {
	while (sem_wait(semaphore) != 0) {
	}
}

static void *keep(void *argument) {
	keeper *k = argument;
	k->id = syscall(SYS_gettid);
	pthread_setname_np(pthread_self(), "urmock-line");
	// Copies of the program's descriptors would keep its pipes open.
	if (syscall(SYS_close_range, line + 1, ~0U, UNSHARE_TABLE) == 0) {
		syscall(SYS_close_range, 0, line - 1, 0);
	}
	for (;;) {
		sem_post(&k->answered);
		await(&k->asked);
		k->result = transfer(k->sends, k->data, k->size);
	}
	return NULL;
}

static int start_keeper(keeper *k) {
	sem_init(&k->asked, 0, 0);
	sem_init(&k->answered, 0, 0);
	sigset_t mask;
	guest_block_signals(&mask);
	pthread_attr_t attributes;
	pthread_attr_init(&attributes);
	pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
	pthread_t thread;
	int error = pthread_create(&thread, &attributes, keep, k);
	pthread_attr_destroy(&attributes);
	pthread_sigmask(SIG_SETMASK, &mask, NULL);
	return error;
}

static ssize_t ask(keeper *k, void *data, size_t size) {
	k->data = data;
	k->size = size;
	sem_post(&k->asked);
	await(&k->answered);
	return k->result;
}

// The launcher waits for the socket to close, which a forked child would put off.
static void close_in_child(void) {
	if (has_line()) {
		close(line);
	}
}

int guest_connect(const char *name, size_t length) {
	struct sockaddr_un address = {.sun_family = AF_UNIX};
	if (length >= sizeof address.sun_path) {
		return -ENAMETOOLONG;
	}
	memcpy(address.sun_path + 1, name, length);
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	if (fd < 0) {
		return -errno;
	}
	int failed;
	do {
		failed = connect(fd, (struct sockaddr *)&address, offsetof(struct sockaddr_un, sun_path) + 1 + length);
	} while (failed && errno == EINTR);
	// A program that has closed a standard stream may still print to it.
	int moved = failed ? -1 : fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	int error = errno;
	close(fd);
	return moved < 0 ? -error : moved;
}

int guest_line_open(const char *name, size_t length) {
	int fd = guest_connect(name, length);
	if (fd < 0) {
		return -fd;
	}
	line = fd;
	fstat(line, &line_identity);
	pthread_atfork(NULL, NULL, close_in_child);
	int error = start_keeper(&receiver);
	if (error == 0) {
		error = start_keeper(&sender);
	}
	if (error != 0) {
		close(line);
		return error;
	}
	await(&receiver.answered);
	await(&sender.answered);
	return 0;
}

pid_t guest_line_thread(bool sends) { return sends ? sender.id : receiver.id; }

ssize_t guest_line_receive(void *data, size_t size) { return ask(&receiver, data, size); }

// Outside a call, the program could replace its copy between the check and the send.
ssize_t guest_line_send(void *data, size_t size) {
	ssize_t sent = guest_current() ? transfer(true, data, size) : -EBADF;
	return sent >= 0 ? sent : ask(&sender, data, size);
}
