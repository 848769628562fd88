package exec

import (
	"fmt"
	"slices"

	"github.com/urmock/urmock/internal/compute/check"
	"github.com/urmock/urmock/internal/compute/ir"
)

// imageUse is a read or a write of an image through one of the kernel's arguments.
type imageUse struct {
	object   *check.Object
	argument uint64
	writes   bool
}

// checkImageUse reports an operation on an image whose outcome is undefined whatever its
// coordinates are.
func (m *machine) checkImageUse(in *instruction, call ir.Image, im *imageAccess) {
	if call.Op == ir.ImageQuery {
		return
	}
	stored, problem := im.Format.Type, ""
	switch {
	case !call.Channels.Suits(stored):
		problem = fmt.Sprintf("its channels are %s to a kernel, and not %s", stored.Channels(), call.Channels)
	case call.Op == ir.ImageSampleInt || call.Op == ir.ImageSampleFloat:
		problem = ir.UnpackSampler(m.get(in.y, im.Lane)).Misfit(stored, call.Op == ir.ImageSampleInt)
	}
	if use := (imageUse{im.Object, m.boundIndex, call.Op.Writes()}); problem == "" && !slices.Contains(m.r.imageUses, use) {
		problem = m.r.addImageUse(use)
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

// addImageUse records a new use of an image, and returns what is wrong with it, if anything.
// Devices cache what a kernel reads through one argument, so it must not write the same image
// through another.
func (r *run) addImageUse(use imageUse) (problem string) {
	for _, other := range r.imageUses {
		if other.object == use.object && other.argument != use.argument && other.writes != use.writes {
			problem = fmt.Sprintf("it is both argument %d and argument %d, and the kernel reads one and writes the other", other.argument, use.argument)
		}
	}
	r.imageUses = append(r.imageUses, use)
	return problem
}
