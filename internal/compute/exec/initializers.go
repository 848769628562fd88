package exec

import (
	"sync"

	"github.com/urmock/urmock/internal/device/launch"
)

// initializers are the kernels with the execution mode Initializer, which construct a
// program's variables. They run once, ahead of the first launch of any of its kernels.
type initializers struct {
	kernels []*kernel
	once    sync.Once
	ran     bool
	// parts are the initializers of the programs that were linked into this one.
	parts []*initializers
}

// runBefore runs the initializers if they have not run yet, and reports whether the launch of
// k should go ahead. It should not if an initializer failed, or if k is itself one that has
// just run: hosts launch them explicitly for older drivers.
func (in *initializers) runBefore(k *kernel, l *launch.Launch, out *launch.Outcome) (proceed bool) {
	for _, part := range in.parts {
		if !part.runBefore(k, l, out) {
			return false
		}
	}
	proceed = true
	in.once.Do(func() {
		in.ran = true
		for _, initializer := range in.kernels {
			// An initializer's writes belong to no command, so only its findings are passed
			// on.
			var own launch.Outcome
			initializer.run(&launch.Launch{
				Dims: 1, GlobalSize: [3]uint64{1, 1, 1}, LocalSize: [3]uint64{1, 1, 1},
				SubGroupSize: l.SubGroupSize, Space: l.Space, StepBudget: l.StepBudget, Output: l.Output,
			}, &own)
			out.Failed, out.Findings = out.Failed || own.Failed, append(out.Findings, own.Findings...)
			proceed = proceed && !own.Failed && initializer != k
		}
	})
	return proceed
}
