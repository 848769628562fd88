// Package libbuild adds this file to the Go runtime when it builds the library.

package runtime

// The library starts its runtime with signals blocked, but Go unblocks these two on each
// thread. They belong to the program, whose handlers do not fit on a goroutine's stack.
func init() {
	var blocked sigset
	for _, sig := range []int{_SIGCHLD, _SIGPROF} {
		sigtable[sig].flags &^= _SigUnblock
		sigaddset(&blocked, sig)
	}
	sigprocmask(_SIG_BLOCK, &blocked, nil)
}
