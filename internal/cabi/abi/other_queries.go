package abi

import (
	"strings"

	"github.com/urmock/urmock/internal/cabi"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// A query that UR has since dropped is answered from those that have taken its place, so that
// a profile or a hook has the same effect in every revision.

// Without a size, the answer is that for the smallest allocation.
func (*cGranularityGetInfoWithoutSizeFrame) convertRest(x *cabi.Codec, g *ur.VirtualMemGranularityGetInfoParams) {
	if !x.Calling {
		g.AllocationSize = 1
	}
}

// The queries about Xe had their numbers for a week, before another query was put in front of them.
func (c *cDeviceGetInfoWithEarlyXeQueriesFrame) convertRest(x *cabi.Codec, g *ur.DeviceGetInfoParams) {
	const first, last = ur.DeviceInfoXeStackCount, ur.DeviceInfoMaxLanesPerHWThread
	if x.Returning {
		return
	}
	cabi.Number(x, &c.propName, &g.PropName)
	switch name := g.PropName; {
	case !x.Calling && first-1 <= name && name < last:
		g.PropName++
	case x.Calling && first <= name && name <= last:
		c.propName--
	case x.Calling && name == first-1:
		x.Fail(ur.ErrUnsupportedEnumeration)
	}
}

// launchQueries has what each dropped query about launches asks for. Any one of the flags will do.
var launchQueries = map[ur.DeviceInfo]ur.KernelLaunchPropertiesFlags{
	clusterLaunch:           ur.KernelLaunchPropertiesFlagClusterDimension,
	cooperativeKernelLaunch: ur.KernelLaunchPropertiesFlagCooperative,
	launchProperties:        ^ur.KernelLaunchPropertiesFlags(0),
}

const (
	clusterLaunch           ur.DeviceInfo = 0x1111
	launchProperties        ur.DeviceInfo = 0x3000
	cooperativeKernelLaunch ur.DeviceInfo = 0x5000
)

func (c *cDeviceGetInfoWithLaunchQueriesFrame) convertRest(x *cabi.Codec, g *ur.DeviceGetInfoParams) {
	cabi.Number(x, &c.propName, &g.PropName)
}

func (*cDeviceGetInfoWithLaunchQueriesFrame) answer(s *Server, p ur.Params) error {
	return answerWithLaunchQueries(s.API, p.(*ur.DeviceGetInfoParams))
}

func answerWithLaunchQueries(api ur.API, g *ur.DeviceGetInfoParams) error {
	wanted, isDropped := launchQueries[g.PropName]
	if !isDropped {
		return g.Call(api)
	}
	flags, err := info.Get(api, g.Device, info.DeviceKernelLaunchCapabilities)
	if err != nil {
		return err
	}
	return g.Answer(ur.BytesOf(flags&wanted != 0))
}

// extensionNames has the names by which a device's list of extensions once said what a query does now.
var extensionNames = []struct {
	name  string
	query ur.DeviceInfo
}{
	{"ur_exp_command_buffer", ur.DeviceInfoCommandBufferSupportExp},
	{"ur_exp_cooperative_kernels", cooperativeKernelLaunch},
	{"ur_exp_launch_properties", launchProperties},
	{"ur_exp_multi_device_compile", ur.DeviceInfoMultiDeviceCompileSupportExp},
	{"ur_exp_usm_p2p", ur.DeviceInfoUSMP2PSupportExp},
}

func (c *cDeviceGetInfoWithExtensionNamesFrame) convertRest(x *cabi.Codec, g *ur.DeviceGetInfoParams) {
	cabi.Number(x, &c.propName, &g.PropName)
}

func (*cDeviceGetInfoWithExtensionNamesFrame) answer(s *Server, p ur.Params) error {
	g := p.(*ur.DeviceGetInfoParams)
	switch {
	case g.PropName == ur.DeviceInfoExtensions:
		extensions, err := info.Get(s.API, g.Device, info.DeviceExtensions)
		if err != nil {
			return err
		}
		for _, e := range extensionNames {
			supported := &ur.DeviceGetInfoParams{Device: g.Device, PropName: e.query, PropValue: []byte{0}}
			if answerWithLaunchQueries(s.API, supported) == nil && supported.PropValue[0] != 0 {
				extensions += " " + e.name
			}
		}
		return g.Answer(append([]byte(strings.TrimSpace(extensions)), 0))
	case g.PropName == ur.DeviceInfoMaxMemoryBandwidth && len(g.PropValue) < 8:
		// The header has 32 bits for this, although SYCL asks for 64.
		bandwidth, err := info.Get(s.API, g.Device, info.DeviceMaxMemoryBandwidth)
		if err != nil {
			return err
		}
		return g.Answer(ur.BytesOf(uint32(min(bandwidth, 1<<32-1))))
	}
	return answerWithLaunchQueries(s.API, g)
}

// atomicQueries has the device's query for each that a context once answered for all of its devices.
var atomicQueries = map[ur.ContextInfo]ur.DeviceInfo{
	5: ur.DeviceInfoAtomicMemoryOrderCapabilities,
	6: ur.DeviceInfoAtomicMemoryScopeCapabilities,
	7: ur.DeviceInfoAtomicFenceOrderCapabilities,
	8: ur.DeviceInfoAtomicFenceScopeCapabilities,
}

func (c *cContextGetInfoWithAtomicsFrame) convertRest(x *cabi.Codec, g *ur.ContextGetInfoParams) {
	cabi.Number(x, &c.propName, &g.PropName)
}

func (*cContextGetInfoWithAtomicsFrame) answer(s *Server, p ur.Params) error {
	g := p.(*ur.ContextGetInfoParams)
	query, isDropped := atomicQueries[g.PropName]
	if !isDropped {
		return g.Call(s.API)
	}
	devices, err := info.Get(s.API, g.Context, info.ContextDevices)
	if err != nil {
		return err
	}
	common := ^uint32(0)
	for _, device := range devices {
		capabilities := make([]uint32, 1)
		if _, err := s.API.DeviceGetInfo(device, query, ur.Bytes(capabilities)); err != nil {
			return err
		}
		common &= capabilities[0]
	}
	return g.Answer(ur.BytesOf(common))
}
