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

// refuseCubemap returns an error for a cubemap, which no compiler can sample in a SPIR-V kernel.
func (m *Machine) refuseCubemap(d *device, desc *ur.ImageDesc) error {
	if desc.Type != ur.MemTypeImageCubemapExp {
		return nil
	}
	m.reportIfClaimed([]*device{d}, label("a cubemap"), info.DeviceCubemapSupportExp)
	return ur.ErrUnsupportedFeature.Because("a cubemap is not modelled")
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
	case desc.NumMipLevel > 1:
		err = d.makeMipmap(im, desc.NumMipLevel, in)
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

// checkUnsampled returns the reason, if any, why an image cannot have an unsampled handle.
func checkUnsampled(im *texel.Image, in ur.ImageMemType) error {
	switch {
	case in == ur.ImageMemTypeUSMPointer:
		return ur.ErrUnsupportedFeature.Because("an image in USM can have only a sampled handle")
	case im.IsMipmap():
		return ur.ErrUnsupportedFeature.Because("a mipmap can have only a sampled handle")
	}
	return nil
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

// supportedImage returns nil for an image that the device cannot have, which is no error.
func (m *Machine) supportedImage(fn ur.Function, c ur.Context, h ur.Device, desc *ur.ImageDesc, format *ur.ImageFormat, in ur.ImageMemType) (*texel.Image, error) {
	_, d, err := m.contextDevice(fn, c, h)
	if err != nil {
		return nil, err
	}
	if im, refusal := d.describeBindless(format, desc, in); refusal == nil {
		return im, nil
	}
	return nil, nil
}

// BindlessImagesGetImageMemoryHandleTypeSupportExp implements [ur.API].
func (m *Machine) BindlessImagesGetImageMemoryHandleTypeSupportExp(c ur.Context, d ur.Device, desc *ur.ImageDesc, format *ur.ImageFormat, in ur.ImageMemType) (bool, error) {
	im, err := m.supportedImage(ur.FunctionBindlessImagesGetImageMemoryHandleTypeSupportExp, c, d, desc, format, in)
	return im != nil, err
}

// BindlessImagesGetImageSampledHandleSupportExp implements [ur.API].
func (m *Machine) BindlessImagesGetImageSampledHandleSupportExp(c ur.Context, d ur.Device, desc *ur.ImageDesc, format *ur.ImageFormat, in ur.ImageMemType) (bool, error) {
	im, err := m.supportedImage(ur.FunctionBindlessImagesGetImageSampledHandleSupportExp, c, d, desc, format, in)
	return im != nil, err
}

// BindlessImagesGetImageUnsampledHandleSupportExp implements [ur.API].
func (m *Machine) BindlessImagesGetImageUnsampledHandleSupportExp(c ur.Context, d ur.Device, desc *ur.ImageDesc, format *ur.ImageFormat, in ur.ImageMemType) (bool, error) {
	im, err := m.supportedImage(ur.FunctionBindlessImagesGetImageUnsampledHandleSupportExp, c, d, desc, format, in)
	return im != nil && checkUnsampled(im, in) == nil, err
}

// BindlessImagesSupportsImportingHandleTypeExp implements [ur.API].
func (m *Machine) BindlessImagesSupportsImportingHandleTypeExp(d ur.Device, _ ur.ExternalMemType) (bool, error) {
	_, err := m.device(ur.FunctionBindlessImagesSupportsImportingHandleTypeExp, d)
	return false, err
}
