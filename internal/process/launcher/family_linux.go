package launcher

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

// start starts a program that dies with the launcher, as when ctest kills that. It
// stays in the launcher's process group, and so keeps the terminal. Once exited is
// closed, cmd.ProcessState says how it ended.
func start(cmd *exec.Cmd) (exited <-chan struct{}, err error) {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.Pdeathsig = syscall.SIGKILL
	started, done := make(chan error), make(chan struct{})
	go func() {
		defer close(done)
		// Linux sends the signal when this thread ends, as it might in another goroutine's hands.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		started <- withFixedAddresses(cmd.Start)
		_ = cmd.Wait()
	}()
	return done, <-started
}

// withFixedAddresses has the processes that this thread starts laid out alike in each
// run, as a debugger does. The halves of old pointers that a program leaves in padding
// are then the same in each trace. Some containers forbid it, and nothing else needs it.
func withFixedAddresses(start func() error) error {
	const query, addrNoRandomize = 0xffffffff, 0x40000
	personality := func(persona uintptr) (old uintptr) {
		old, _, _ = unix.RawSyscall(unix.SYS_PERSONALITY, persona, 0, 0)
		return old
	}
	defer personality(personality(personality(query) | addrNoRandomize))
	return start()
}

// descendants returns the program and the processes below it, unless it has exited.
func descendants(program *os.Process, exited <-chan struct{}) []*os.Process {
	select {
	case <-exited:
		return nil // Its ID may be another's by now.
	default:
	}
	children := map[int][]int{}
	stats, _ := filepath.Glob("/proc/[0-9]*/stat") // The pattern is well formed.
	for _, name := range stats {
		// A line is "PID (NAME) STATE PARENT ...", with anything in NAME.
		line, _ := os.ReadFile(name)
		var pid, parent int
		var state string
		_, _ = fmt.Sscan(string(line), &pid)
		if _, err := fmt.Sscan(string(line[bytes.LastIndexByte(line, ')')+1:]), &state, &parent); err == nil {
			children[parent] = append(children[parent], pid)
		}
	}
	family := []*os.Process{program}
	for i := 0; i < len(family); i++ {
		for _, pid := range children[family[i].Pid] {
			if child, err := os.FindProcess(pid); err == nil {
				family = append(family, child)
			}
		}
	}
	return family
}

// NotifySignals catches, for the rest of this process's life, the signals that are
// meant for its program, and returns those that must be passed on.
func NotifySignals() <-chan os.Signal {
	caught, passed := make(chan os.Signal, 8), make(chan os.Signal)
	for _, s := range []os.Signal{unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGTERM, unix.SIGUSR1, unix.SIGUSR2, unix.SIGALRM} {
		// The program inherits what nohup has ignored.
		if !signal.Ignored(s) {
			signal.Notify(caught, s)
		}
	}
	go func() {
		for s := range caught {
			if (s == unix.SIGINT || s == unix.SIGQUIT) && hasKeyboard() {
				s = typed{}
			}
			passed <- s
		}
	}()
	return passed
}

// hasKeyboard reports whether the terminal sends its signals to this process's group.
func hasKeyboard() bool {
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer terminal.Close() //nolint:errcheck // It is only read.
	group, err := unix.IoctlGetUint32(int(terminal.Fd()), unix.TIOCGPGRP)
	return err == nil && int(group) == unix.Getpgrp()
}
