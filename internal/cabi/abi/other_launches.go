package abi

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/cabi"
	"github.com/urmock/urmock/internal/call/successor"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// A launch's properties have been missing, in functions of their own, a list, and a chain.

func (*cLaunchWithoutPropertiesFrame) convertRest(x *cabi.Codec, g *ur.EnqueueKernelLaunchParams) {
	if x.Calling && len(g.Properties) > 0 {
		x.Fail(errNotInForm)
	}
}

func (*cLaunchCooperativeFrame) convertRest(x *cabi.Codec, g *ur.EnqueueKernelLaunchParams) {
	cooperative := successor.ListOf(&ur.KernelLaunchExtProperties{Flags: ur.KernelLaunchFlagCooperative})
	if !x.Calling {
		g.Properties = cooperative
	} else if !slices.Equal(g.Properties, cooperative) {
		x.Fail(errNotInForm)
	}
}

// The properties of this form have another name, and the same layout.
func (c *cLaunchCustomFrame) convertRest(x *cabi.Codec, g *ur.EnqueueKernelLaunchParams) {
	if !x.Returning {
		propertyList(x, &c.launchPropList, &c.numPropsInLaunchPropList, &g.Properties)
	}
}

func (c *cLaunchWithChainFrame) convertRest(x *cabi.Codec, g *ur.EnqueueKernelLaunchParams) {
	if x.Returning {
		return
	}
	chain := successor.ChainOf(g.Properties)
	cabi.Reference(x, cabi.As[cabi.Ptr[cKernelLaunchExtProperties]](&c.launchPropList), &chain, convertKernelLaunchExtProperties)
	if x.ToGo() {
		g.Properties = successor.ListOf(chain)
	}
}

func (c *cLaunchWithArgsAndListFrame) convertRest(x *cabi.Codec, g *ur.EnqueueKernelLaunchWithArgsExpParams) {
	if x.Returning {
		return
	}
	list := successor.ListOf(g.Properties)
	propertyList(x, &c.launchPropList, &c.numPropsInLaunchPropList, &list)
	if x.ToGo() {
		g.Properties = successor.ChainOf(list)
	}
}

func propertyList(x *cabi.Codec, c, count *word, g *[]ur.KernelLaunchProperty) {
	if x.ToGo() && *c == 0 && *count > 0 {
		x.Fail(ur.ErrInvalidNullPointer)
	}
	cabi.Array(x, cabi.As[cabi.Ptr[cKernelLaunchProperty]](c), count, g, convertKernelLaunchProperty)
}

// This form names no device. It asks about those that the kernel was built for.
func (*cSuggestGroupCountWithoutDeviceFrame) convertRest(*cabi.Codec, *ur.KernelSuggestMaxCooperativeGroupCountParams) {
}

func (*cSuggestGroupCountWithoutDeviceFrame) answer(s *Server, p ur.Params) error {
	g := p.(*ur.KernelSuggestMaxCooperativeGroupCountParams)
	program, err := info.Get(s.API, g.Kernel, info.KernelProgram)
	if err != nil {
		return err
	}
	devices, err := info.Get(s.API, program, info.ProgramDevices)
	if err != nil || len(devices) == 0 {
		return cmp.Or(err, error(ur.ErrInvalidKernel))
	}
	g.Device = devices[0]
	return g.Call(s.API)
}

// cLaunchUpdateWithoutCommand is the description of an update from when each call made one.
type cLaunchUpdateWithoutCommand struct {
	link cabi.Link
	rest launchUpdateRest
}

// launchUpdateRest is the fields of an update that follow its command.
type launchUpdateRest [unsafe.Sizeof(cCommandBufferUpdateKernelLaunchDesc{}) - unsafe.Offsetof(cCommandBufferUpdateKernelLaunchDesc{}.hNewKernel)]byte

func (c *cUpdateOneLaunchFrame) convertRest(x *cabi.Codec, g *ur.CommandBufferUpdateKernelLaunchExpParams) {
	var update cCommandBufferUpdateKernelLaunchDesc
	link, rest := cabi.As[cabi.Link](&update), cabi.As[launchUpdateRest](&update.hNewKernel)
	switch {
	case x.Returning:
	case x.Calling && len(g.UpdateKernelLaunch) != 1:
		x.Fail(errNotInForm)
	case x.Calling:
		convertCommandBufferUpdateKernelLaunchDesc(x, &update, &g.UpdateKernelLaunch[0])
		c.hCommand, c.pUpdateKernelLaunch = update.hCommand, word(cabi.Lend(x, []cLaunchUpdateWithoutCommand{{*link, *rest}}))
	case c.hCommand == 0:
		x.Fail(ur.ErrInvalidNullHandle)
	case c.pUpdateKernelLaunch == 0:
		x.Fail(ur.ErrInvalidNullPointer)
	default:
		given := cabi.At[cLaunchUpdateWithoutCommand](c.pUpdateKernelLaunch)
		*link, update.hCommand, *rest = given.link, c.hCommand, given.rest
		g.UpdateKernelLaunch = make([]ur.CommandBufferUpdateKernelLaunchDesc, 1)
		convertCommandBufferUpdateKernelLaunchDesc(x, &update, &g.UpdateKernelLaunch[0])
	}
}

func (*cUpdateOneLaunchFrame) answer(s *Server, p ur.Params) error {
	g := p.(*ur.CommandBufferUpdateKernelLaunchExpParams)
	g.CommandBuffer = ur.CommandBuffer(s.Parent(handles.Handle(g.UpdateKernelLaunch[0].Command)))
	if g.CommandBuffer == 0 {
		return ur.ErrInvalidCommandBufferCommandHandleExp
	}
	return g.Call(s.API)
}
