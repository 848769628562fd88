package sim

import (
	"errors"
	"fmt"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/client/cxxname"
	"github.com/urmock/urmock/internal/compute/exec"
	"github.com/urmock/urmock/internal/compute/feature"
	"github.com/urmock/urmock/internal/compute/kernelname"
	"github.com/urmock/urmock/ur/info"
)

// checkFit returns the build log for the kernels that ask for more than the device's compiler can
// give. Intel's compiler fails the whole module for one such kernel, even if it is never launched.
func (d *device) checkFit(program *exec.Program) error {
	var errs []error
	uses := feature.Uses(program.Module(), feature.LackedBy(d.description()))
	for _, use := range append(uses, feature.MatrixEngineOf(d.description()).Misfits(program.Module())...) {
		note := finding.Note{Text: use.Describe(kernelname.Short(use.Kernel), d.description().String()), Stack: cxxname.KernelFrames(use.Stack, use.Kernel)}
		errs = append(errs, errors.New(note.String()))
	}
	limit := uint64(ask(d, info.DeviceMaxParameterSize))
	for _, k := range program.Kernels() {
		var size uint64
		for _, param := range k.Info().Params {
			size += param.Size
		}
		if size > limit {
			errs = append(errs, fmt.Errorf("the arguments of kernel %s take %d bytes, and %v allows %d (MAX_PARAMETER_SIZE)", kernelname.Short(k.Info().Name), size, d.description(), limit))
		}
	}
	return errors.Join(errs...)
}
