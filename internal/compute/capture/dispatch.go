package capture

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/bits"

	"github.com/urmock/urmock/internal/client"
	"github.com/urmock/urmock/internal/compute/exec"
	"github.com/urmock/urmock/internal/compute/spirv"
	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/device/memory"
)

// This file makes the checks that a device makes before it hands a launch to a kernel.

func (b *builder) newReplay(space *memory.Space) (*Replay, error) {
	d := b.dispatch
	if err := d.checkSizes(); err != nil {
		return nil, err
	}
	program, err := b.build(space)
	if err != nil {
		return nil, err
	}
	noAtomics, images := b.noAtomics, b.images
	r := &Replay{Header: *b.header, Program: program, blocks: b.blocks, notes: d.Notes, captured: b.result, printed: newDigest()}
	r.Launch = launch.Launch{
		Dims: d.Dims, Offset: d.Offset, GlobalSize: d.GlobalSize, LocalSize: d.LocalSize, SubGroupSize: d.SubGroupSize,
		Args: make([]launch.Arg, len(d.Args)), Space: space, SeesParts: d.SeesParts, Resident: d.Resident, Cooperative: d.Cooperative, StepBudget: d.StepBudget,
		WhyNoAtomics: func(block *memory.Block) string { return noAtomics[block] },
		Images:       func(handle uint64) *launch.BindlessImage { return images[handle] },
	}
	if d.Shuffle != nil {
		r.Launch.Shuffle(uint64(*d.Shuffle))
	}
	kernel := program.Kernels()[0].Info()
	if r.Launch.Remainder() != [3]uint64{} && !kernel.NonUniform {
		return nil, fmt.Errorf("the work-group size %d does not divide the global size %d", d.LocalSize, d.GlobalSize)
	}
	return r, b.bindArgs(kernel, r.Launch.Args)
}

func (b *builder) build(space *memory.Space) (*exec.Program, error) {
	if len(b.modules) == 0 {
		return nil, errors.New("the file has no module")
	}
	linked, err := spirv.Link(b.modules...)
	if err != nil {
		return nil, err
	}
	recipe := exec.Recipe{Module: linked, Kernel: b.dispatch.Symbol, Initializers: b.dispatch.Initializers, Variables: map[int]uint64{}}
	for i, at := range b.dispatch.Variables {
		recipe.Variables[i] = uint64(at)
	}
	return recipe.Build(space, client.KernelRules)
}

func (d *dispatch) checkSizes() error {
	if d.Dims < 1 || d.Dims > 3 {
		return fmt.Errorf("want 1 to 3 dimensions, found %d", d.Dims)
	}
	for axis := range d.GlobalSize {
		switch {
		case d.GlobalSize[axis] == 0 || d.LocalSize[axis] == 0:
			return errors.New("each size must be above 0")
		case d.Offset[axis] > math.MaxInt64:
			return fmt.Errorf("the offset %d is too large", d.Offset[axis])
		case axis >= d.Dims && (d.GlobalSize[axis] != 1 || d.LocalSize[axis] != 1 || d.Offset[axis] != 0):
			return fmt.Errorf("beyond its %d dimensions, a launch has sizes of 1 and offsets of 0", d.Dims)
		}
	}
	switch {
	case exceeds(d.GlobalSize, launch.MaxItems):
		return fmt.Errorf("the global size is over the limit of %d work-items", uint64(launch.MaxItems))
	case exceeds(d.LocalSize, launch.MaxGroupSize):
		return fmt.Errorf("the work-group size is over the limit of %d work-items", launch.MaxGroupSize)
	case d.SubGroupSize < 1 || d.SubGroupSize > launch.MaxGroupSize:
		return fmt.Errorf("want a sub-group size of 1 to %d, found %d", launch.MaxGroupSize, d.SubGroupSize)
	}
	return nil
}

func exceeds(sizes [3]uint64, limit uint64) bool {
	overflow, area := bits.Mul64(sizes[0], sizes[1])
	further, volume := bits.Mul64(area, sizes[2])
	return overflow != 0 || further != 0 || volume > limit
}

func (b *builder) bindArgs(kernel *launch.Info, args []launch.Arg) error {
	if len(args) != len(kernel.Params) && !kernel.AnyArgs {
		return fmt.Errorf("the kernel has %d parameters, and the launch %d arguments", len(kernel.Params), len(args))
	}
	for i := range args {
		err := b.bindArg(&b.dispatch.Args[i], &args[i])
		if err == nil && !kernel.AnyArgs {
			err = checkFit(&args[i], kernel.Params[i])
		}
		if err != nil {
			return fmt.Errorf("argument %d: %w", i, err)
		}
	}
	return nil
}

func (b *builder) bindArg(from *arg, to *launch.Arg) error {
	var kinds []string
	for kind := range launch.Sampler + 1 {
		kinds = append(kinds, kind.String())
	}
	kind, err := indexOf(kinds, from.Kind, "kind of argument")
	*to = launch.Arg{
		Kind: launch.Kind(kind), Bytes: from.Bytes, Address: uint64(from.Address),
		ReadOnly: from.ReadOnly, WriteOnly: from.WriteOnly, Size: from.Size, Image: from.Image,
	}
	if from.Sampler != nil {
		to.Sampler = *from.Sampler
	}
	if err == nil && from.View != nil {
		to.View, err = b.view(*from.View)
	}
	if err == nil && from.Owner != 0 {
		to.Owner, err = numbered(b.owners, from.Owner, "owner")
	}
	err = cmp.Or(err, checkSampler(to.Sampler))
	switch {
	case err != nil:
		return err
	case to.Kind != launch.Image:
		return nil
	case to.Image == nil || to.View.Block == nil:
		return errors.New("an image needs a description and a view")
	}
	return to.Image.Validate()
}

func checkFit(a *launch.Arg, param launch.Param) error {
	switch {
	case a.Kind != param.Kind:
		return fmt.Errorf("the parameter is of the kind %q, not %q", param.Kind, a.Kind)
	case a.Kind == launch.Value && uint64(len(a.Bytes)) != param.Size:
		return fmt.Errorf("the parameter has %d bytes, not %d", param.Size, len(a.Bytes))
	}
	return nil
}
