// Package client knows the programs that call urmock: the rules of each API and language,
// and the habits of DPC++. Other packages hold none of that. They take options that say what
// to do, whoever is calling, and this package picks their values.
//
//   - [KernelRules] tells the kernel compiler what orders work-items.
//   - [DeviceRules] tells the simulated device what holds for every caller.
//   - [Caller] tells it what depends on who made the call in progress. A rule that differs
//     between APIs, such as whether a free waits for pending commands, belongs there.
//
// Package runtimes has the rest: the hooks, environment and blame of native programs.
package client

import "github.com/urmock/urmock/handles"

// Caller answers what a device cannot tell by itself about the native program that calls it.
// A Go test has no need of one.
type Caller interface {
	// MigratesBuffers reports whether the call in progress comes from a runtime that keeps
	// copies of a buffer on the host and on each device, and brings them up to date by itself.
	MigratesBuffers() bool
	// OwnsUSM reports whether an object is USM that such a runtime has allocated for itself, as
	// it may behind a buffer.
	OwnsUSM(o *handles.Object) bool
	// CanAct reports whether any of the program's threads can still do something, given
	// that so many of them are blocked in waits for the device.
	CanAct(blocked int) bool
}

// Device holds the choices that the simulated device makes for the sake of its clients,
// where the specification allows several.
type Device struct {
	// PollOfDoneFlushes makes the first poll of a command run all that are ready, if the
	// schedule has already run that one.
	PollOfDoneFlushes bool
}

// DeviceRules returns the choices that suit every known client.
func DeviceRules() Device {
	return Device{
		// The SYCL runtime breaks if it polls two events and only the first is done.
		PollOfDoneFlushes: true,
	}
}
