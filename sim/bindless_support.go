package sim

import (
	"cmp"
	"fmt"

	"github.com/urmock/urmock/internal/device/texel"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// This file says which bindless images a device can have. The queries and the calls that make
// images ask the same questions, so they cannot disagree.

type claim = info.Key[ur.Device, bool]

// require returns an error unless the device makes a claim.
func (d *device) require(c claim) error {
	if ask(d, c) {
		return nil
	}
	return ur.ErrUnsupportedFeature.Because("%s", d.lacks(c))
}

// lacks says that the device does not make a claim, or returns "" if it does.
func (d *device) lacks(c claim) string {
	if ask(d, c) {
		return ""
	}
	return fmt.Sprintf("the device lacks %v", c.Query().Property)
}

// unmodelledKind returns the name and the claim of a kind of image that is not modelled, if desc has one.
func unmodelledKind(desc *ur.ImageDesc) (name label, promise claim) {
	switch {
	case desc.NumMipLevel > 1:
		return "a mipmap", info.DeviceMipmapSupportExp
	case desc.Type == ur.MemTypeImageCubemapExp:
		return "a cubemap", info.DeviceCubemapSupportExp
	case desc.Type == ur.MemTypeImageGatherExp:
		return "an image for gathering", info.DeviceBindlessImagesGatherSupportExp
	}
	return "", claim{}
}

// refuseUnmodelled returns an error for a kind of image that is not modelled.
func (m *Machine) refuseUnmodelled(d *device, desc *ur.ImageDesc) error {
	name, promise := unmodelledKind(desc)
	if name == "" {
		return nil
	}
	m.reportIfClaimed([]*device{d}, name, promise)
	return ur.ErrUnsupportedFeature.Because("%v is not modelled", name)
}

// describeBindless returns an image without its pitches, if the device can have it in that kind of memory.
func (d *device) describeBindless(format *ur.ImageFormat, desc *ur.ImageDesc, in ur.ImageMemType) (*texel.Image, error) {
	if err := d.require(info.DeviceBindlessImagesSupportExp); err != nil {
		return nil, err
	}
	packed := *desc
	packed.RowPitch, packed.SlicePitch = 0, 0
	im, err := describeImage(format, &packed)
	switch {
	case err != nil:
		return nil, err
	case in == ur.ImageMemTypeUSMPointer:
		return im, d.checkLinear(im)
	case im.Shape.Arrayed():
		err = d.require(info.DeviceImageArraySupportExp)
	}
	return im, cmp.Or(err, d.checkImage(im))
}

// checkLinear returns the reason, if any, why the device cannot have an image in USM.
func (d *device) checkLinear(im *texel.Image) error {
	size, width, height := im.Extent(), ask(d, info.DeviceMaxImageLinearWidthExp), ask(d, info.DeviceMaxImageLinearHeightExp)
	var err error
	switch im.Shape {
	case texel.Shape1D:
		width, err = ask(d, info.DeviceImageMaxBufferSize), d.require(info.DeviceBindlessImages1DUSMSupportExp)
	case texel.Shape2D:
		err = d.require(info.DeviceBindlessImages2DUSMSupportExp)
	default:
		err = ur.ErrUnsupportedFeature.Because("a %v cannot lie in USM", im.Shape)
	}
	if err == nil && (size[0] > width || size[1] > height) {
		return ur.ErrInvalidImageSize.Because("the image has %d by %d texels, and %v allows %d by %d in USM", size[0], size[1], d, width, height)
	}
	return err
}

// checkPitch returns the reason, if any, why the rows of an image in USM cannot lie so far apart.
func (d *device) checkPitch(pitch uint64) error {
	switch most := uint64(ask(d, info.DeviceMaxImageLinearPitchExp)); {
	case pitch%d.pitchAlignment() != 0:
		return ur.ErrInvalidImageSize.Because("the row pitch %d is no multiple of %d, as %v needs", pitch, d.pitchAlignment(), d)
	case pitch > most:
		return ur.ErrInvalidImageSize.Because("the row pitch %d is above the limit of %d on %v", pitch, most, d)
	}
	return nil
}

func (d *device) pitchAlignment() uint64 {
	return uint64(max(ask(d, info.DeviceImagePitchAlignExp), 1))
}

// limitsOfSampled says why the device cannot fetch from a sampled image, and why it cannot sample it.
// Each is empty if it can. No query is about arrays.
func (d *device) limitsOfSampled(shape texel.Shape, in ur.ImageMemType) (noFetch, noSample string) {
	switch inUSM := in == ur.ImageMemTypeUSMPointer; {
	case shape == texel.Shape1D && inUSM:
		return d.lacks(info.DeviceBindlessSampledImageFetch1DUSMSupportExp), d.lacks(info.DeviceBindlessSample1DUSMSupportExp)
	case shape == texel.Shape2D && inUSM:
		return d.lacks(info.DeviceBindlessSampledImageFetch2DUSMSupportExp), d.lacks(info.DeviceBindlessSample2DUSMSupportExp)
	case shape == texel.Shape1D:
		noFetch = d.lacks(info.DeviceBindlessSampledImageFetch1DSupportExp)
	case shape == texel.Shape2D:
		noFetch = d.lacks(info.DeviceBindlessSampledImageFetch2DSupportExp)
	case shape == texel.Shape3D:
		noFetch = d.lacks(info.DeviceBindlessSampledImageFetch3DSupportExp)
	}
	return noFetch, ""
}

func (m *Machine) supportsBindless(fn ur.Function, c ur.Context, h ur.Device, desc *ur.ImageDesc, format *ur.ImageFormat, in ur.ImageMemType) (bool, error) {
	_, d, err := m.contextDevice(fn, c, h)
	if name, _ := unmodelledKind(desc); err != nil || name != "" {
		return false, err
	}
	_, refusal := d.describeBindless(format, desc, in)
	return refusal == nil, nil
}

// BindlessImagesGetImageMemoryHandleTypeSupportExp implements [ur.API].
func (m *Machine) BindlessImagesGetImageMemoryHandleTypeSupportExp(c ur.Context, d ur.Device, desc *ur.ImageDesc, format *ur.ImageFormat, in ur.ImageMemType) (bool, error) {
	return m.supportsBindless(ur.FunctionBindlessImagesGetImageMemoryHandleTypeSupportExp, c, d, desc, format, in)
}

// BindlessImagesGetImageSampledHandleSupportExp implements [ur.API].
func (m *Machine) BindlessImagesGetImageSampledHandleSupportExp(c ur.Context, d ur.Device, desc *ur.ImageDesc, format *ur.ImageFormat, in ur.ImageMemType) (bool, error) {
	return m.supportsBindless(ur.FunctionBindlessImagesGetImageSampledHandleSupportExp, c, d, desc, format, in)
}

// BindlessImagesGetImageUnsampledHandleSupportExp implements [ur.API].
func (m *Machine) BindlessImagesGetImageUnsampledHandleSupportExp(c ur.Context, d ur.Device, desc *ur.ImageDesc, format *ur.ImageFormat, in ur.ImageMemType) (bool, error) {
	supported, err := m.supportsBindless(ur.FunctionBindlessImagesGetImageUnsampledHandleSupportExp, c, d, desc, format, in)
	return supported && in == ur.ImageMemTypeOpaqueHandle, err
}

// BindlessImagesSupportsImportingHandleTypeExp implements [ur.API].
func (m *Machine) BindlessImagesSupportsImportingHandleTypeExp(d ur.Device, _ ur.ExternalMemType) (bool, error) {
	_, err := m.device(ur.FunctionBindlessImagesSupportsImportingHandleTypeExp, d)
	return false, err
}
