package sim

import (
	"math"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/device/texel"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// makeMipmap gives an image some levels, or as many as it takes to reach one texel.
func (d *device) makeMipmap(im *texel.Image, levels uint32, in ur.ImageMemType) error {
	switch {
	case in == ur.ImageMemTypeUSMPointer:
		return ur.ErrUnsupportedFeature.Because("a mipmap cannot lie in USM")
	case im.Shape.Arrayed():
		return ur.ErrUnsupportedFeature.Because("a %v cannot be a mipmap", im.Shape)
	}
	im.Levels = min(int(levels), im.MostLevels())
	return d.require(info.DeviceMipmapSupportExp)
}

// addLevels gives each level of a mipmap a number. The program borrows those, so they cannot leak.
func (b *imageMemory) addLevels(m *Machine) error {
	for n := range b.image.Levels {
		im, start := b.image.Level(n)
		view, _ := b.view.Sub(uint64(start), uint64(im.Size())) // The block has all levels.
		level := &imageMemory{mem: mem{context: b.context, view: view, image: &im}, device: b.device, mipmap: b}
		if _, err := imageMemoryNumbering.add(m, level, b.Object); err != nil {
			b.Release()
			b.endLevels()
			return err
		}
		level.makeBorrowed()
		b.levels = append(b.levels, level)
	}
	return nil
}

// endLevels makes the numbers of the levels stale, once the mipmap has been freed.
func (b *imageMemory) endLevels() {
	_, freed := b.Sites()
	for _, level := range b.levels {
		level.NoteReleased(freed)
		level.Unhold()
	}
}

// checkMayFree reports image memory that is given to the function for another kind.
func (m *Machine) checkMayFree(fn ur.Function, b *imageMemory, asMipmap bool) error {
	switch isMipmap := b.image.IsMipmap(); {
	case b.mipmap != nil:
		m.reportCall(finding.WrongHandle, fn, b.Notes(), "%v is a level of %v, which can be freed only as a whole", b, b.mipmap)
	case isMipmap && !asMipmap:
		m.reportCall(finding.WrongHandle, fn, b.Notes(), "%v is a mipmap", b)
	case asMipmap && !isMipmap:
		m.reportCall(finding.WrongHandle, fn, b.Notes(), "%v is no mipmap", b)
	default:
		return nil
	}
	return ur.ErrInvalidValue
}

// BindlessImagesMipmapFreeExp implements [ur.API].
func (m *Machine) BindlessImagesMipmapFreeExp(c ur.Context, d ur.Device, h ur.ImageMemNativeHandle) error {
	return m.freeImageMemory(ur.FunctionBindlessImagesMipmapFreeExp, c, d, h, true)
}

// BindlessImagesMipmapGetLevelExp implements [ur.API].
func (m *Machine) BindlessImagesMipmapGetLevelExp(c ur.Context, d ur.Device, h ur.ImageMemNativeHandle, level uint32) (ur.ImageMemNativeHandle, error) {
	b, err := m.imageMemoryOn(ur.FunctionBindlessImagesMipmapGetLevelExp, c, d, h)
	switch {
	case err != nil:
		return 0, err
	case !b.image.IsMipmap():
		return 0, ur.ErrInvalidValue.Because("%v is no mipmap", b)
	case int(level) >= len(b.levels):
		return 0, ur.ErrInvalidValue.Because("%v has no level %d, as its last is %d", b, level, len(b.levels)-1)
	}
	return ur.ImageMemNativeHandle(imageMemoryNumbering.of(b.levels[level].Handle())), nil
}

// describeMipSampler returns how a sampler chooses among an image's levels. An anisotropy that the
// device lacks is lowered, as on GPUs.
func (d *device) describeMipSampler(desc *ur.SamplerDesc, im *texel.Image) (s texel.MipSampler, err error) {
	mip, ok := ur.FindExtension[*ur.SamplerMipProperties](desc.Next)
	switch {
	case !ok || !im.IsMipmap():
		return s, nil
	case mip.MipFilterMode > ur.SamplerFilterModeLinear:
		return s, ur.ErrInvalidEnumeration.Because("%v is no filter mode", mip.MipFilterMode)
	case math.IsNaN(float64(mip.MinMipmapLevelClamp)) || math.IsNaN(float64(mip.MaxMipmapLevelClamp)) || mip.MinMipmapLevelClamp > mip.MaxMipmapLevelClamp:
		return s, ur.ErrInvalidValue.Because("there are no levels from %v to %v", mip.MinMipmapLevelClamp, mip.MaxMipmapLevelClamp)
	}
	existing := func(level float32) float32 { return min(max(level, 0), float32(im.Levels-1)) }
	s = texel.MipSampler{Filter: texel.Filter(mip.MipFilterMode), MinLevel: existing(mip.MinMipmapLevelClamp), MaxLevel: existing(mip.MaxMipmapLevelClamp)}
	if mip.MaxAnisotropy > 1 && ask(d, info.DeviceMipmapAnisotropySupportExp) {
		s.Anisotropy = int(min(mip.MaxAnisotropy, float32(ask(d, info.DeviceMipmapMaxAnisotropyExp))))
	}
	return s, nil
}
