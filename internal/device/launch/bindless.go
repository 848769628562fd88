package launch

import (
	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/internal/device/texel"
)

// The handle of a bindless image is ImageHandleBase plus a number of ImageNumberBits. So it is
// the same in every run, and no address or small number passes for one.
const (
	ImageHandleBase = 0x696d6167_80000000
	ImageNumberBits = 31
)

// IsImageHandle reports whether a word has the form of such a handle.
func IsImageHandle(word uint64) bool {
	return word>>ImageNumberBits == ImageHandleBase>>ImageNumberBits
}

// Images returns what the handle of a bindless image stands for, or nil if it was never handed
// out. The parts of a large launch call it in parallel.
type Images func(handle uint64) *BindlessImage

// BindlessImage is an image that a kernel reaches through a handle, which it gets as plain data.
type BindlessImage struct {
	// Owner gives reports their notes on the handle or, if that is what has gone, on its memory.
	Owner memory.Owner
	// Fault is set if the launch must not use the handle at all. The other fields are then unset.
	Fault *ImageFault

	View  memory.View
	Image *texel.Image
	// Sampler is nil for an unsampled handle.
	Sampler *texel.Sampler
	// NoFetch and NoSample say why the device cannot read the image without its sampler, or with
	// it. Each is empty if the device can.
	NoFetch, NoSample string
	// NoteUse, unless nil, is called when a work-item uses the handle. A kernel that only holds the
	// handle does not call it.
	NoteUse func()
}

// ImageFault is what is wrong with any use of a handle.
type ImageFault struct {
	Kind    finding.Kind `json:"kind"`
	Message string       `json:"message"`
	// Objects are those that the message names.
	Objects []string `json:"objects,omitempty"`
}
