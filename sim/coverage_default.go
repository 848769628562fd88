package sim

import "github.com/urmock/urmock/coverage"

// Recorder returns the recorder that counts the machine's kernels, which it adds if there is none.
// It comes before the machine is used.
func (f friends) Recorder() *coverage.Recorder {
	if f.machine.config.Coverage == nil {
		f.machine.config.Coverage = new(coverage.Recorder)
	}
	return f.machine.config.Coverage
}
