// Package kernelinterop tests a runtime that is handed a kernel made from a native
// handle. Such a runtime asks for the kernel's context, its program, that
// program's devices and its binary type, and checks that all agree.
//
// The simulator knows the answers, so [Foreign] and [Inconsistent] are all that a
// test needs there. [Install] adds hooks that give agreeing answers on any back
// end. [Check] asks the questions.
package kernelinterop

import (
	"errors"
	"fmt"
	"slices"

	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// Flaw is a way in which a kernel can disagree with what surrounds it. The errors
// of [Check] wrap one.
type Flaw string //nolint:errname // it is also what Inconsistent is asked for

// The flaws.
//
//nolint:errname // as above
const (
	WrongContext        Flaw = "the kernel belongs to another context"
	WrongProgramContext Flaw = "the kernel's program belongs to another context"
	WrongDevices        Flaw = "the kernel's program is not for the context's devices"
	NotExecutable       Flaw = "the kernel's program is not an executable"
)

func (f Flaw) Error() string { return string(f) }

// Check returns nil if a kernel and its program belong to context, and the program
// is an executable for one or more of the context's devices and for no other. It
// returns the first [Flaw] that it finds, or the error of a query that fails.
func Check(api ur.API, kernel ur.Kernel, context ur.Context) error {
	home, homeErr := info.Get(api, kernel, info.KernelContext)
	program, programErr := info.Get(api, kernel, info.KernelProgram)
	if err := errors.Join(homeErr, programErr); err != nil {
		return fmt.Errorf("kernelinterop: asking about %v: %w", kernel, err)
	}
	if home != context {
		return fmt.Errorf("%w: that of %v is %v, not %v", WrongContext, kernel, home, context)
	}
	return checkProgram(api, program, context)
}

func checkProgram(api ur.API, program ur.Program, context ur.Context) error {
	home, homeErr := info.Get(api, program, info.ProgramContext)
	devices, devicesErr := info.Get(api, program, info.ProgramDevices)
	allowed, allowedErr := info.Get(api, context, info.ContextDevices)
	switch err := errors.Join(homeErr, devicesErr, allowedErr); {
	case err != nil:
		return fmt.Errorf("kernelinterop: asking about %v: %w", program, err)
	case home != context:
		return fmt.Errorf("%w: that of %v is %v, not %v", WrongProgramContext, program, home, context)
	case len(devices) == 0 || slices.ContainsFunc(devices, func(d ur.Device) bool { return !slices.Contains(allowed, d) }):
		return fmt.Errorf("%w: %v has %v, and %v has %v", WrongDevices, program, devices, context, allowed)
	}
	for _, device := range devices {
		binary, err := info.Get(api, program, info.ProgramBuildBinaryType.For(device))
		if err != nil {
			return fmt.Errorf("kernelinterop: asking about %v: %w", program, err)
		}
		if binary == ur.ProgramBinaryTypeExecutable {
			return nil
		}
	}
	return fmt.Errorf("%w: %v is built for none of %v", NotExecutable, program, devices)
}
