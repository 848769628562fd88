// Package spirvtest checks the compiler on the kernels that tests run.
package spirvtest

import (
	"cmp"
	"testing"

	"github.com/urmock/urmock/internal/compute/ir"
	"github.com/urmock/urmock/internal/compute/lower"
	"github.com/urmock/urmock/internal/compute/spirv"
)

// Verifying returns the settings that fail a test as soon as a pass leaves the IR malformed.
// An optimised kernel runs as machine code from the start, and an unoptimised one never does.
func Verifying(t testing.TB, unoptimized bool) ir.Debug {
	tiering := ir.AtOnce
	if unoptimized {
		tiering = ir.Never
	}
	return ir.Debug{Unoptimized: unoptimized, MachineCode: tiering, AfterPass: func(pass string, f *ir.Func) {
		if err := f.Verify(); err != nil {
			t.Fatalf("after the pass %q: %v\n%v", pass, err, f)
		}
	}}
}

// VerifyModule takes each kernel of a module through every pass, for one work-item and
// for several groups of many. It returns how many kernels there were, without those
// that need a missing import or something unsupported.
func VerifyModule(t testing.TB, module *spirv.Module) (verified int) {
	config := lower.Config{SubGroupSize: 8, Addresses: map[*spirv.Value]uint64{}, Debug: Verifying(t, false)}
	for i, v := range module.Globals {
		if lower.InMemory(v) {
			config.Addresses[v] = uint64(i+1) << 32
		}
	}
	for _, k := range module.Kernels {
		if cmp.Or(compile(k, config, 1), compile(k, config, 24)) == nil {
			verified++
		}
	}
	return verified
}

func compile(k *spirv.Kernel, config lower.Config, groupSize int) error {
	if _, err := lower.Reach(k); err != nil {
		return err
	}
	config.LocalSize = [3]uint64{uint64(groupSize), 1, 1}
	f, err := lower.Kernel(k, config)
	if err != nil {
		return err
	}
	if err := f.Optimize(); err != nil {
		return err
	}
	batching := ir.InARow
	if groupSize == 1 {
		batching = ir.Singly
	}
	plan, err := f.Prepare(groupSize, max(1, 256/groupSize), batching)
	if err != nil {
		return err
	}
	plan.Legalize(f)
	return nil
}
