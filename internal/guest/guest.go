// Package guest is the part of urmock that lives inside a native program: the
// process's one mock, and its line to the launcher, which owns the verdict.
//
// It holds no cgo. What needs C, liburmock passes in as a [Host].
package guest

import (
	"cmp"
	"fmt"
	"os"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/sim"
	"github.com/urmock/urmock/urmock"
)

// Host is what the guest needs from the C side of its process.
type Host struct {
	// Getenv is C's getenv. Go's misses what the program set before it loaded the library.
	Getenv func(name string) string
}

// Process is a native process on the simulated machine.
type Process struct {
	// Mock answers every call that the process makes, and takes its findings.
	Mock *urmock.Mock
}

// Start sets up the process's mock. Call it once, at the first call that needs it.
func Start(host Host) (*Process, error) {
	schedule, err := sim.ParseSchedule(cmp.Or(host.Getenv("URMOCK_SCHEDULE"), "late"))
	if err != nil {
		return nil, fmt.Errorf("URMOCK_SCHEDULE: %w", err)
	}
	return &Process{Mock: urmock.Open(
		urmock.WithSchedule(schedule),
		urmock.WithOutput(os.Stdout),
		urmock.WithListener(func(f finding.Finding) { fmt.Fprintln(os.Stderr, f.Error()) }),
	)}, nil
}
