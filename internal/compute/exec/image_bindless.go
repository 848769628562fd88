package exec

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/urmock/urmock/internal/compute/check"
	"github.com/urmock/urmock/internal/compute/ir"
	"github.com/urmock/urmock/internal/compute/pattern"
	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/device/texel"
)

// A kernel may read a bindless image and then write it, but devices cache what it reads.
const readAfterWrite = "the kernel has written the texel, and only a later kernel is sure to see that"

// bindlessImage is what a launch keeps for the handle of an image.
type bindlessImage struct {
	*launch.BindlessImage
	isUsed  bool
	written *texelSet
	// retyped is the image with the format of the latest write.
	retyped texel.Image
}

// bindHandle looks up an image whose value may be the low half of a handle.
func (r *run) bindHandle(im *boundImage) {
	if r.launch.Images == nil || im.value>>launch.ImageNumberBits != 1 {
		return
	}
	found := r.launch.Images(launch.ImageHandleBase | im.value)
	if found == nil {
		return
	}
	im.bindless = &bindlessImage{BindlessImage: found}
	if found.Fault != nil {
		return
	}
	im.layout, im.object = found.Image, r.checker.Bind(found.View, nil)
	if r.writtenTexels == nil {
		r.writtenTexels = map[*check.Object]*texelSet{}
	}
	if r.writtenTexels[im.object] == nil {
		r.writtenTexels[im.object] = newTexelSet(found.Image)
	}
	im.bindless.written, im.bindless.retyped = r.writtenTexels[im.object], *found.Image
}

// operation is [run.operation] for a handle. No compiler has seen that image, so the kernel may take
// it for anything.
func (b *bindlessImage) operation(call ir.Image, sampler uint64) imageOperation {
	if !b.isUsed && b.NoteUse != nil {
		b.NoteUse()
	}
	b.isUsed = true
	o := imageOperation{Image: b.Image, op: call.Op, sampler: ir.UnpackSampler(sampler), written: b.written}
	switch {
	case call.Op == ir.ImageQuery:
		return o
	case call.Op == ir.ImageWrite:
		b.retyped.Format = b.Image.Format.Verbatim(call.Channels, call.Components, call.ComponentSize)
		o.Image = &b.retyped
	case sampler == ir.OwnSampler && call.Op == ir.ImageSampleInt:
		o.op = ir.ImageRead // This is how SYCL fetches through a sampled handle, whose sampler has no effect then.
	case sampler == ir.OwnSampler && b.Sampler != nil:
		o.sampler = *b.Sampler
	}
	// A read gives the bits that are stored, whichever sign the kernel gives them.
	if isInteger := call.Channels == texel.SignedChannels || call.Channels == texel.UnsignedChannels; isInteger && !o.op.Writes() {
		call.Channels = texel.IntegerChannels
	}
	call.Op = o.op
	o.problem = b.misfit(call, sampler == ir.OwnSampler)
	if o.problem == "" {
		o.problem = misfit(call, o.Format.Type, o.sampler)
	}
	return o
}

// misfit says why an operation does not suit the handle or the device, or returns "".
func (b *bindlessImage) misfit(call ir.Image, takenAsSampled bool) string {
	switch {
	case call.Shape != b.Image.Shape:
		return fmt.Sprintf("it is a %v, and the kernel takes it for a %v", b.Image.Shape, call.Shape)
	case takenAsSampled && b.Sampler == nil:
		return "the handle is unsampled, and the kernel takes it for a sampled one"
	case call.Op.Writes() && b.Sampler != nil:
		return "the handle is sampled, and so only for reading"
	case call.Op == ir.ImageRead:
		return b.NoFetch
	case call.Op == ir.ImageSampleFloat:
		return b.NoSample
	}
	return ""
}

// texelSet holds texels of an image by their offsets. A nil one is empty, and stays so.
type texelSet struct {
	// shift takes an offset to a number that no other texel has.
	shift int
	words pattern.Bitset
}

func newTexelSet(im *texel.Image) *texelSet {
	return &texelSet{shift: bits.Len(uint(im.Format.Size())) - 1}
}

func (s *texelSet) add(offsets ...uint64) {
	if s == nil {
		return
	}
	for _, offset := range offsets {
		n := offset >> s.shift
		if missing := int(n/64) + 1 - len(s.words); missing > 0 {
			s.words = append(s.words, make([]uint64, missing)...)
		}
		s.words.Set(int(n))
	}
}

func (s *texelSet) has(offset uint64) bool {
	if s == nil {
		return false
	}
	n := offset >> s.shift
	return n/64 < uint64(len(s.words)) && s.words.Has(int(n))
}

func (s *texelSet) hasAny(offsets []uint64) bool {
	return s != nil && len(s.words) > 0 && slices.ContainsFunc(offsets, s.has)
}
