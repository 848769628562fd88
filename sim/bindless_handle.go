package sim

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/device/graph"
	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/internal/device/texel"
	"github.com/urmock/urmock/internal/report/misuse"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// imageHandle lets kernels reach image memory or USM as an image. It does not keep that alive.
type imageHandle struct {
	object
	context *context
	device  *device
	// backing is the image memory or the allocation.
	backing   *object
	forKernel launch.BindlessImage

	mu sync.Mutex
	// users are the launches that have used the handle, apart from some that the host has seen end.
	users []*graph.Command
}

// BindlessImagesUnsampledImageCreateExp implements [ur.API].
func (m *Machine) BindlessImagesUnsampledImageCreateExp(c ur.Context, d ur.Device, backing ur.ImageMemNativeHandle, format *ur.ImageFormat, desc *ur.ImageDesc) (ur.ImageNativeHandle, error) {
	return m.createImageHandle(ur.FunctionBindlessImagesUnsampledImageCreateExp, c, d, uint64(backing), format, desc, nil)
}

// BindlessImagesSampledImageCreateExp implements [ur.API].
func (m *Machine) BindlessImagesSampledImageCreateExp(c ur.Context, d ur.Device, backing ur.ImageMemNativeHandle, format *ur.ImageFormat, desc *ur.ImageDesc,
	sampler *ur.SamplerDesc,
) (ur.ImageNativeHandle, error) {
	return m.createImageHandle(ur.FunctionBindlessImagesSampledImageCreateExp, c, d, uint64(backing), format, desc, sampler)
}

func (m *Machine) createImageHandle(fn ur.Function, c ur.Context, d ur.Device, backing uint64, format *ur.ImageFormat, desc *ur.ImageDesc,
	sampler *ur.SamplerDesc,
) (_ ur.ImageNativeHandle, err error) {
	h, in, place := new(imageHandle), ur.ImageMemTypeOpaqueHandle, (*imageHandle).placeInImageMemory
	if backing != 0 && !imageMemoryNumbering.has(backing) {
		in, place = ur.ImageMemTypeUSMPointer, (*imageHandle).placeInUSM
	}
	h.context, h.device, err = m.contextDevice(fn, c, d)
	if err == nil {
		err = m.refuseCubemap(h.device, desc)
	}
	if err == nil {
		h.forKernel.Image, err = h.device.describeBindless(format, desc, in)
	}
	if err == nil {
		err = place(h, m, fn, backing, desc)
	}
	if err == nil {
		err = h.setSampler(sampler, in)
	}
	if err != nil {
		return 0, err
	}
	m.core().hasImageHandles.Store(true)
	number, err := imageNumbering.add(m, h, h.context.Object)
	return ur.ImageNativeHandle(number), err
}

// placeInImageMemory lets the handle have another format than its memory, if the texels are as large.
func (h *imageHandle) placeInImageMemory(m *Machine, fn ur.Function, number uint64, _ *ur.ImageDesc) error {
	b, err := m.imageMemory(fn, h.context, h.device, number)
	if err != nil {
		return err
	}
	h.backing, h.forKernel.View = &cmp.Or(b.mipmap, b).object, b.view
	if im := h.forKernel.Image; !sameTexels(im, b.image) {
		return ur.ErrInvalidImageFormatDescriptor.Because("the handle is for %s, but %v holds %s", describeTexels(im), b, describeTexels(b.image))
	}
	if b.mipmap != nil {
		return h.device.require(info.DeviceMipmapLevelReferenceSupportExp)
	}
	return nil
}

// sameTexels reports whether two packed images differ at most in what the bytes of a texel mean.
func sameTexels(a, b *texel.Image) bool {
	return a.Shape == b.Shape && a.Extent() == b.Extent() && a.Format.Size() == b.Format.Size() && a.Levels == b.Levels
}

func describeTexels(im *texel.Image) string {
	size := im.Extent()
	text := fmt.Sprintf("a %v of %v texels of %d bytes", im.Shape, size[:im.Shape.Coordinates()], im.Format.Size())
	if im.IsMipmap() {
		text += fmt.Sprintf(" in %d levels", im.Levels)
	}
	return text
}

func (h *imageHandle) placeInUSM(m *Machine, fn ur.Function, address uint64, desc *ur.ImageDesc) error {
	im, ptr := h.forKernel.Image, ur.PtrAt(address)
	if im.Shape == texel.Shape2D {
		im.RowPitch = desc.RowPitch
		if own, ok := ur.FindExtension[*ur.ImageUserPitchDesc](desc.Next); ok {
			im.RowPitch = own.RowPitch
		}
		if err := im.Validate(); err != nil {
			return ur.ErrInvalidImageSize.Because("%v", err)
		}
		if err := h.device.checkPitch(imageLayout(im).rowPitch); err != nil {
			return err
		}
	}
	texels, err := m.pointerSurface(fn, h.context, ptr, ur.RectOffset{}, imageLayout(im), imageExtent(im))
	if err != nil {
		return err
	}
	a, isUSM := texels.view.Block.Owner().(*allocation)
	if !isUSM {
		return ur.ErrInvalidValue.Because("%s is neither image memory nor USM", nameOf(texels.view.Block))
	}
	h.backing, h.forKernel.View = &a.object, texels.view
	if a.kind == ur.USMTypeShared {
		err = h.device.require(info.DeviceBindlessImagesSharedUSMSupportExp)
	}
	return cmp.Or(m.admitOn(fn, h.context, h.device, a.Object, a.context, a.device), err)
}

// setSampler takes nil for an unsampled handle.
func (h *imageHandle) setSampler(desc *ur.SamplerDesc, in ur.ImageMemType) error {
	if desc == nil {
		return checkUnsampled(h.forKernel.Image, in)
	}
	s, modes, err := describeSampler(desc)
	if err == nil {
		s.Mip, err = h.device.describeMipSampler(desc, h.forKernel.Image)
	}
	if err != nil {
		return err
	}
	shape := h.forKernel.Image.Shape
	if slices.ContainsFunc(modes[:shape.Dims()], func(mode texel.Addressing) bool { return mode != modes[0] }) {
		err = h.device.require(info.DeviceBindlessUniqueAddressingPerDimSupportExp)
	}
	for axis, mode := range modes {
		// Code that comes from CUDA asks for this by default, and is right while it stays in the image.
		if mode.Repeats() && !s.Normalized {
			modes[axis] = texel.AddressInside
		}
	}
	s.Addressing, s.Later = modes[0], texel.LaterAxes{IsSet: true, Y: modes[1], Z: modes[2]}
	s.LayerMustExist, s.BlendsIntegers = true, true
	h.forKernel.Sampler = &s
	h.forKernel.NoFetch, h.forKernel.NoSample = h.device.limitsOfSampled(shape, in)
	return err
}

// BindlessImagesUnsampledImageHandleDestroyExp implements [ur.API].
func (m *Machine) BindlessImagesUnsampledImageHandleDestroyExp(c ur.Context, d ur.Device, h ur.ImageNativeHandle) error {
	return m.destroyImageHandle(ur.FunctionBindlessImagesUnsampledImageHandleDestroyExp, c, d, h, false)
}

// BindlessImagesSampledImageHandleDestroyExp implements [ur.API].
func (m *Machine) BindlessImagesSampledImageHandleDestroyExp(c ur.Context, d ur.Device, h ur.ImageNativeHandle) error {
	return m.destroyImageHandle(ur.FunctionBindlessImagesSampledImageHandleDestroyExp, c, d, h, true)
}

func (m *Machine) destroyImageHandle(fn ur.Function, contextHandle ur.Context, deviceHandle ur.Device, number ur.ImageNativeHandle, sampled bool) error {
	c, d, err := m.contextDevice(fn, contextHandle, deviceHandle)
	if err != nil {
		return err
	}
	h, err := numbered[*imageHandle](m, fn, imageNumbering, uint64(number))
	if err == nil {
		err = m.admitOn(fn, c, d, h.Object, h.context, h.device)
	}
	if err != nil {
		return err
	}
	if sampled != (h.forKernel.Sampler != nil) {
		m.reportCall(finding.WrongHandle, fn, h.Notes(), "%v is %s", h, map[bool]string{true: "unsampled", false: "sampled"}[sampled])
		return ur.ErrInvalidValue
	}
	return m.endUse(fn, &h.object, nil, c, func() []*graph.Command {
		h.mu.Lock()
		defer h.mu.Unlock()
		return slices.Clone(h.users)
	})
}

func (h *imageHandle) noteUser(c *command) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.users = append(pruneIfFull(h.users, func(users []*graph.Command) []*graph.Command {
		return slices.DeleteFunc(users, func(user *graph.Command) bool { return commandOf(user).IsOver() })
	}), &c.Command)
}

// bindlessImage is the [launch.Images] of the running command.
func (c *command) bindlessImage(number uint64) *launch.BindlessImage {
	faulty := func(owner memory.Owner, kind finding.Kind, format string, args ...any) *launch.BindlessImage {
		f := misuse.Phrasef(format, args...).Finding(kind, nil)
		return &launch.BindlessImage{Owner: owner, Fault: &launch.ImageFault{Kind: kind, Message: f.Message, Objects: f.Objects}}
	}
	o, err := imageNumbering.find(c.machine, number)
	if bad, ok := errors.AsType[*handles.Error](err); ok && errors.Is(bad, handles.ErrReleased) {
		return faulty(destroyedHandle{bad}, finding.UseAfterFree, "uses %v, which was already destroyed", bad.Handle)
	}
	if err != nil {
		return nil
	}
	switch h, ok := o.Value().(*imageHandle); {
	case !ok:
		return nil
	case !c.queue.context.is(h.context):
		return faulty(h, finding.WrongContext, "uses %v, which belongs to %v, in %v", h, h.context, c.queue.context)
	case c.queue.device.silicon != h.device.silicon:
		return faulty(h, finding.WrongContext, "uses %v, which belongs to %v, on %v", h, h.device, c.queue.device)
	case !h.backing.Alive() || h.backing.RefCount() == 0 && h.backing.Handle().Kind() == handles.ImageMem:
		return faulty(h.backing, finding.UseAfterFree, "uses %v, whose memory %v was already freed", h, h.backing)
	default:
		im := h.forKernel
		im.Owner, im.NoteUse = h, func() { h.noteUser(c) }
		return &im
	}
}

// destroyedHandle is what the table still knows of a handle.
type destroyedHandle struct{ known *handles.Error }

func (d destroyedHandle) Name() string { return d.known.Handle.String() }

func (d destroyedHandle) Notes() []finding.Note {
	return misuse.History(d.known.Handle, d.known.Made, d.known.Released)
}
