package exec

import (
	"fmt"

	"github.com/urmock/urmock/internal/compute/check"
	"github.com/urmock/urmock/internal/compute/ir"
	"github.com/urmock/urmock/internal/device/texel"
)

// imageUse is a read or a write of an image through one of the kernel's arguments.
type imageUse struct {
	object   *check.Object
	argument uint64
	writes   bool
}

// imageOperation is what an instruction does to a certain image.
type imageOperation struct {
	*texel.Image
	op      ir.ImageOp
	sampler texel.Sampler
	// problem says why the outcome is undefined whatever the coordinates are, if it is.
	problem string
	// written is nil unless the kernel must not read the texels that it has written.
	written *texelSet
}

// operation notes the use of an image by an instruction with a sampler, and returns what that does.
func (r *run) operation(im *boundImage, call ir.Image, sampler uint64) imageOperation {
	if im.bindless != nil {
		return im.bindless.operation(call, sampler)
	}
	o := imageOperation{Image: im.layout, op: call.Op, sampler: ir.UnpackSampler(sampler)}
	if call.Op == ir.ImageQuery {
		return o
	}
	o.problem = misfit(call, o.Format.Type, o.sampler)
	if o.problem == "" {
		o.problem = r.addImageUse(imageUse{im.object, im.value - 1, call.Op.Writes()})
	}
	return o
}

func (m *machine) reportImageMisuse(im *imageAccess, problem string) {
	m.group.MisusedImage(im.Object, im.Lane, im.Site, func() string {
		action := "read of"
		if im.op.Writes() {
			action = "write to"
		}
		return fmt.Sprintf("a %s image %s is undefined: %s", action, im.Object.Name(), problem)
	})
}

// misfit says why an operation or its sampler does not suit a channel type, or returns "".
func misfit(call ir.Image, stored texel.Type, sampler texel.Sampler) string {
	switch {
	case !call.Channels.Suits(stored):
		return fmt.Sprintf("its channels are %s to a kernel, and not %s", stored.Channels(), call.Channels)
	case call.Op == ir.ImageSampleInt || call.Op == ir.ImageSampleFloat:
		return sampler.Misfit(stored, call.Op == ir.ImageSampleInt)
	}
	return ""
}

// addImageUse returns what is wrong with a use of an image, if anything. Devices cache what a kernel
// reads through one argument, so it must not write the same image through another. The use that
// comes second gets the blame.
func (r *run) addImageUse(use imageUse) (problem string) {
	problem, known := r.imageUses[use]
	if known {
		return problem
	}
	for index := range uint64(len(r.launch.Args)) {
		if _, used := r.imageUses[imageUse{use.object, index, !use.writes}]; used && index != use.argument {
			problem = fmt.Sprintf("it is both argument %d and argument %d, and the kernel reads one and writes the other", index, use.argument)
		}
	}
	if r.imageUses == nil {
		r.imageUses = map[imageUse]string{}
	}
	r.imageUses[use] = problem
	return problem
}
