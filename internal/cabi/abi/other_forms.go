package abi

import (
	"cmp"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/cabi"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// A form that is not Go's own has a method convertRest, for the parameters that the two do not
// share. It runs before the others are converted, both before the call and after it. The forms
// of launches and queries have files of their own.

// This form takes a list of adapters, but a loader gives each adapter only its own.
func (c *cPlatformGetOfAdaptersFrame) convertRest(x *cabi.Codec, g *ur.PlatformGetParams) {
	switch {
	case x.Returning:
		return
	case x.Calling:
		c.NumAdapters = 1
	case c.phAdapters == 0:
		x.Fail(ur.ErrInvalidNullPointer)
	case c.NumAdapters != 1:
		x.Fail(ur.ErrInvalidSize)
		return
	}
	cabi.Indirect(x, cabi.As[cabi.Ptr[word]](&c.phAdapters), &g.Adapter, cabi.Handle)
}

// A pool knows its context and its device, so Go has no need of them and cannot give them.
func (c *cUSMPoolSetThresholdFrame) convertRest(x *cabi.Codec, g *ur.USMPoolSetInfoExpParams) {
	if x.Calling {
		x.Fail(errNotInForm)
	} else {
		g.PropName, g.PropValue = ur.USMPoolInfoReleaseThresholdExp, ur.BytesOf(c.newThreshold)
	}
}

// The caller has room for the token, where later revisions lend it the driver's own.
func (c *cIPCGetMemHandleIntoBufferFrame) convertRest(x *cabi.Codec, g *ur.IPCGetMemHandleExpParams) {
	if x.Calling {
		x.Fail(errNotInForm)
	} else if token, _, ok := g.Data.Spanning(g.Size).Host(); x.Returning && ok {
		copy(cabi.Slice[byte](c.pIPCMemHandleData, g.Size), token)
	}
}

// This form takes a sampler, where later ones take its description.
func (c *cSampledImageCreateWithSamplerFrame) convertRest(x *cabi.Codec, _ *ur.BindlessImagesSampledImageCreateExpParams) {
	if x.Calling {
		x.Fail(errNotInForm)
	}
}

func (c *cSampledImageCreateWithSamplerFrame) answer(s *Server, p ur.Params) error {
	desc, err := describeSampler(s.API, ur.Sampler(s.Handle(c.hSampler, handles.Sampler, false)))
	if err != nil {
		return err
	}
	g := p.(*ur.BindlessImagesSampledImageCreateExpParams)
	g.SamplerDesc = &desc
	return g.Call(s.API)
}

// describeSampler returns what a sampler was made from. A back end without extensions tells only what
// the queries cover.
func describeSampler(api ur.API, h ur.Sampler) (ur.SamplerDesc, error) {
	addressing, err := info.Get(api, h, info.SamplerAddressingMode)
	if err != nil {
		return ur.SamplerDesc{}, err
	}
	if whole, err := ur.Extensions(api).SamplerGetDescExt(h); err == nil {
		return whole, nil
	}
	filter, filterErr := info.Get(api, h, info.SamplerFilterMode)
	normalized, normalizedErr := info.Get(api, h, info.SamplerNormalizedCoords)
	return ur.SamplerDesc{NormalizedCoords: normalized, AddressingMode: addressing, FilterMode: filter}, cmp.Or(filterErr, normalizedErr)
}

// In 2025.1 the host's side of a copy is packed. Its row pitch means nothing, and DPC++ puts the device's there.
func (*cBindlessImagesImageCopyExpFrame) answer(s *Server, p ur.Params) error {
	g := p.(*ur.BindlessImagesImageCopyExpParams)
	onHost := map[ur.ImageCopyFlags]*ur.ImageDesc{ur.ImageCopyFlagHostToDevice: g.SrcImageDesc, ur.ImageCopyFlagDeviceToHost: g.DstImageDesc}[g.ImageCopyFlags]
	if onHost != nil && s.Revisions != nil {
		if possible := s.Revisions(); len(possible) == 1 && possible[0].Name == "2025.1.0" {
			onHost.RowPitch = 0
		}
	}
	return g.Call(s.API)
}

type cEventDescWithDevice struct {
	link    cabi.Link
	hDevice word
	flags   ur.EventFlags
}

func (c *cEventCreateWithDeviceInDescFrame) convertRest(x *cabi.Codec, g *ur.EventCreateExpParams) {
	if x.Returning {
		return
	}
	cabi.Reference(x, cabi.As[cabi.Ptr[cEventDescWithDevice]](&c.pEventDesc), &g.EventDesc, func(x *cabi.Codec, c *cEventDescWithDevice, desc *ur.EventDesc) {
		cabi.Stamp(x, &c.link.SType, uint32(desc.StructureType()))
		cabi.Chain(x, &c.link.Next, &desc.Next, convertExtension)
		cabi.Handle(x, &c.hDevice, &g.Device)
		cabi.Number(x, &c.flags, &desc.Flags)
	})
}

// The event of this form is an input too: a reusable event that is there already is signalled.
func (c *cBarrierWithReusableEventFrame) convertRest(x *cabi.Codec, g *ur.EnqueueEventsWaitWithBarrierExtParams) {
	event := cabi.As[cabi.Ptr[word]](&c.phEvent)
	if x.Returning && x.Calling && g.Event != nil && *g.Event != 0 && *event.At() == x.HandleToC(handles.Handle(*g.Event), handles.Event) {
		return
	}
	cabi.Output(x, event, &g.Event, cabi.NewHandle)
	switch {
	case x.Returning || g.Event == nil:
	case x.Calling:
		cabi.Handle(x, event.At(), g.Event)
	default:
		// A caller that wants a new event may have left anything there.
		if h := x.HandleToGo(*event.At(), handles.Event, false); h.Kind() == handles.Event {
			*g.Event = ur.Event(h)
		}
	}
}
