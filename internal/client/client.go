// Package client knows the programs that call urmock: the rules of each API and language,
// and the habits of DPC++. Other packages hold none of that. They take options that say what
// to do, whoever is calling, and this package picks their values.
//
//   - [KernelRules] tells the kernel compiler what orders work-items.
//   - [Caller] tells the simulated device what depends on who made the call in progress.
//
// Package runtimes has the rest: the hooks, environment and blame of native programs.
package client

import (
	"time"

	"github.com/urmock/urmock/handles"
)

// Caller answers what a device cannot tell by itself about the native program that calls it.
// A Go test has no need of one.
type Caller interface {
	// MigratesBuffers reports whether the call in progress comes from a runtime that keeps
	// copies of a buffer on the host and on each device, and brings them up to date by itself.
	MigratesBuffers() bool
	// OwnsUSM reports whether an object is USM that such a runtime has allocated for itself, as
	// it may behind a buffer.
	OwnsUSM(o *handles.Object) bool
	// BindsUSMToContext reports whether the API of the call in progress lets a queue copy only the
	// USM of its own context, even if the host can reach other.
	BindsUSMToContext() bool
	// CommandTime estimates the least time that the program's API and runtime take to pass on a command.
	CommandTime() time.Duration
	// CanAct reports whether any of the program's threads can still do something, given
	// that so many of them are blocked in waits for the device.
	CanAct(blocked int) bool
}
