package exec

import (
	"fmt"
	"slices"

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

// imageUse returns an operation's use of the image that [machine.imageOf] last returned.
func (m *machine) imageUse(call ir.Image) imageUse {
	return imageUse{m.bound, m.boundIndex, call.Op.Writes()}
}

// checkImageUse reports an operation on an image whose outcome is undefined whatever its
// coordinates are.
func (m *machine) checkImageUse(in *instruction, call ir.Image, im *imageAccess) {
	if call.Op == ir.ImageQuery {
		return
	}
	problem, use := misfit(call, im.Format.Type, ir.UnpackSampler(m.get(in.y, im.Lane))), m.imageUse(call)
	if problem == "" {
		problem = m.r.conflictOf(use)
		m.r.addImageUse(use)
	}
	if problem == "" {
		return
	}
	m.group.MisusedImage(im.Object, im.Lane, in.site, func() string {
		action := "read of"
		if call.Op.Writes() {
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

// conflictOf returns what is wrong with a use of an image that is new, if anything. Devices cache
// what a kernel reads through one argument, so it must not write the same image through another.
func (r *run) conflictOf(use imageUse) (problem string) {
	if slices.Contains(r.imageUses, use) {
		return ""
	}
	for _, other := range r.imageUses {
		if other.object == use.object && other.argument != use.argument && other.writes != use.writes {
			problem = fmt.Sprintf("it is both argument %d and argument %d, and the kernel reads one and writes the other", other.argument, use.argument)
		}
	}
	return problem
}

func (r *run) addImageUse(use imageUse) {
	if !slices.Contains(r.imageUses, use) {
		r.imageUses = append(r.imageUses, use)
	}
}
