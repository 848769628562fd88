// Package control has the types that urmock's own packages pass to a simulated machine, beyond
// those of its public API.
package control

import (
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/itt"
	"github.com/urmock/urmock/ur"
)

// Set has the operations by which a test steers and observes a machine, which may be in
// another process. Each does what the machine's method of that name does. The type parameters
// are the types of the same names in package sim, which imports this one.
type Set[Command, Build, Completed any] struct {
	Enforce       func(device handles.Handle, property ur.DeviceInfo, value []byte) (undo func())
	Hold          func(match func(Command) bool) Hold[Command]
	LoseDevice    func(ur.Device) error
	RestoreDevice func(ur.Device) error
	LoseDeviceAt  func(match func(Command) bool) (stop func())
	CheckBuilds   func(check func(Build) error) (stop func())
	Observe       func(observer func(Completed)) (stop func())
	SubscribeITT  func(itt.Subscriber) (stop func())
	// Declare registers kernels that have no body.
	Declare func([]launch.Info)
}

// Hold has the methods of a hold on a machine's commands.
type Hold[Command any] struct {
	Held    func() []Command
	Step    func() bool
	Release func()
}

// ForeignKernel describes a kernel that other code made with the driver's own API.
// With only Name and Context set, it agrees with its program and its devices.
type ForeignKernel struct {
	// Name is that of a registered kernel, or else of one with no body.
	Name    string
	Context ur.Context

	// ProgramContext, if not null, is the context of its program instead.
	ProgramContext ur.Context
	// Devices, if not empty, are those of its program instead of the context's.
	Devices []ur.Device
	// Unlinked leaves its program a compiled object, not an executable.
	Unlinked bool
}
