package capture

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/device/texel"
)

// image is a [launch.BindlessImage] with its handle.
type image struct {
	Handle   address            `json:"handle"`
	Owner    int                `json:"owner"`
	Fault    *launch.ImageFault `json:"fault,omitzero"`
	View     view               `json:"view,omitzero"`
	Image    *texel.Image       `json:"image,omitzero"`
	Sampler  *texel.Sampler     `json:"sampler,omitzero"`
	NoFetch  string             `json:"noFetch,omitzero"`
	NoSample string             `json:"noSample,omitzero"`
}

// watchImages has each bindless image sent when the kernel first looks it up, and so before it is touched
// through that handle.
func (r *recorder) watchImages(l *launch.Launch) {
	if l.Images == nil {
		return
	}
	l.Images = func(handle uint64) *launch.BindlessImage {
		r.mu.Lock()
		defer r.mu.Unlock()
		return r.image(handle)
	}
}

// image sends what a handle stands for, unless that has been done, and returns it.
func (r *recorder) image(handle uint64) *launch.BindlessImage {
	found := r.images[handle]
	if found != nil {
		return found
	}
	found = r.findImage(handle)
	if found == nil {
		return nil
	}
	r.images[handle] = found
	described := &image{
		Handle: address(handle), Owner: r.owner(found.Owner), Fault: found.Fault,
		Image: found.Image, Sampler: found.Sampler, NoFetch: found.NoFetch, NoSample: found.NoSample,
	}
	if found.Fault == nil {
		described.View = r.view(found.View)
	}
	r.emit(Record{Image: described})
	return found
}

func (b *builder) addImage(from *image) (err error) {
	to := &launch.BindlessImage{Fault: from.Fault, Image: from.Image, Sampler: from.Sampler, NoFetch: from.NoFetch, NoSample: from.NoSample}
	if b.images == nil {
		b.images = map[uint64]*launch.BindlessImage{}
	}
	b.images[uint64(from.Handle)] = to
	to.Owner, err = numbered(b.owners, from.Owner, "owner")
	switch {
	case err != nil:
		return err
	case to.Fault != nil && !slices.Contains(finding.Kinds(), to.Fault.Kind):
		return fmt.Errorf("%.40q is no kind of finding", to.Fault.Kind)
	case to.Fault != nil:
		return nil
	case to.Image == nil:
		return errors.New("an image needs a description")
	}
	to.View, err = b.view(from.View)
	if err := cmp.Or(err, to.Image.Validate()); err != nil {
		return err
	}
	if to.Image.Span() > int(to.View.Size) {
		return fmt.Errorf("the image's %d bytes do not fit in its view, which has %d", to.Image.Span(), to.View.Size)
	}
	if to.Sampler != nil {
		return checkSampler(*to.Sampler)
	}
	return nil
}

func checkSampler(s texel.Sampler) error {
	if max(s.Addressing, s.Later.Y, s.Later.Z) > texel.AddressInside || max(s.Filter, s.Mip.Filter) > texel.Linear {
		return errors.New("the sampler has an unknown mode")
	}
	return nil
}
