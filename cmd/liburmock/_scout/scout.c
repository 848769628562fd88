// The scout is a small library of its own, which package libbuild stores inside liburmock.so.
//
// A SYCL runtime loads it just before its loader chooses adapters, which is the last moment at which
// the process can still be sent another way. It holds no Go, so a program may still fork afterwards.
// See internal/process/launcher/detour.go for the other side.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

// dial connects to the launcher's abstract socket, or returns -1.
static int dial(const char *name, size_t length) {
	struct sockaddr_un address = {.sun_family = AF_UNIX};
	if (length >= sizeof address.sun_path) {
		return -1;
	}
	memcpy(address.sun_path + 1, name, length);
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	while (fd >= 0 && connect(fd, (struct sockaddr *)&address, offsetof(struct sockaddr_un, sun_path) + 1 + length) != 0) {
		if (errno != EINTR) {
			close(fd);
			return -1;
		}
	}
	return fd;
}

static bool send_all(int fd, const char *data, size_t size) {
	while (size > 0) {
		ssize_t sent = send(fd, data, size, MSG_NOSIGNAL);
		if (sent < 0 && errno != EINTR) {
			return false;
		}
		if (sent > 0) {
			data += sent;
			size -= sent;
		}
	}
	return true;
}

// put adds an item to a list. An empty item would end the list, so it is left out.
static void put(FILE *message, const char *item) {
	if (*item) {
		fwrite(item, 1, strlen(item) + 1, message);
	}
}

static int put_module(struct dl_phdr_info *module, size_t size, void *message) {
	(void)size;
	put(message, module->dlpi_name);
	return 0;
}

// describe sends a wire.Hello with Scout set, and then a wire.Surroundings.
static bool describe(int fd, const char *secret) {
	char *text;
	size_t size;
	FILE *message = open_memstream(&text, &size);
	if (!message) {
		return false;
	}
	fprintf(message, "{\"Secret\":\"%s\",\"PID\":%d,\"Scout\":true}\n", secret, getpid());
	dl_iterate_phdr(put_module, message);
	fputc(0, message);
	for (char **variable = environ; *variable; variable++) {
		put(message, *variable);
	}
	fputc(0, message);
	bool sent = fclose(message) == 0 && send_all(fd, text, size);
	free(text);
	return sent;
}

// obey makes the changes to the environment that the launcher sends before it hangs up.
static void obey(FILE *reply) {
	char *setting = NULL;
	size_t room = 0;
	for (;;) {
		if (getdelim(&setting, &room, 0, reply) > 0) {
			char *value = strchr(setting, '=');
			if (value) {
				*value = 0;
				setenv(setting, value + 1, true);
			} else {
				unsetenv(setting);
			}
		} else if (ferror(reply) && errno == EINTR) {
			clearerr(reply);
		} else {
			break;
		}
	}
	free(setting);
}

static void ask_the_way(void) {
	// This is wire.LauncherVariable, in the form "@ADDRESS SECRET".
	const char *address = getenv("URMOCK_LAUNCHER");
	const char *space = address && address[0] == '@' ? strchr(address, ' ') : NULL;
	int fd = space ? dial(address + 1, space - address - 1) : -1;
	FILE *reply = fd >= 0 && describe(fd, space + 1) ? fdopen(fd, "r") : NULL;
	if (reply) {
		obey(reply);
		fclose(reply);
	} else if (fd >= 0) {
		close(fd);
	}
}

// vector is how C++ lays out a std::vector, which a function returns as it does this.
typedef struct {
	void *begin, *end, *capacity;
} vector;

// probe reports whether a runtime has a platform. Its description is wire.ProbeVariable: a line
// for the function that lists the platforms, and one for each library to load.
static bool probe(char *description) {
	const char *function = strsep(&description, "\n");
	while (description) {
		if (!dlopen(strsep(&description, "\n"), RTLD_LAZY | RTLD_GLOBAL)) {
			return false;
		}
	}
	vector (*list)(void) = (vector(*)(void))dlsym(RTLD_DEFAULT, function);
	vector platforms = list ? list() : (vector){0};
	return platforms.begin != platforms.end;
}

__attribute__((constructor)) static void scout(void) {
	int saved = errno;
	const char *description = getenv("URMOCK_PROBE");
	if (description) {
		_exit(!probe(strdup(description)));
	}
	ask_the_way();
	errno = saved;
}
