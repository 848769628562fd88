package hsa

import (
	"encoding/hex"
	"math"

	"github.com/urmock/urmock/internal/front"
	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// A handle packs a tag for its kind, its agent's node, and a byte for a pool's index.
const (
	agentTag = (iota + 1) << 48
	poolTag
	isaTag

	nodeShift = 8
)

// Values of C's enumerations.
const (
	versionMajor, versionMinor = 1, 1
	machineModelLarge          = 1
	profileBase, profileFull   = 0, 1
	roundNear                  = 2
	kernelDispatch             = 1
	agentDispatch              = 2
)

// agent is the view of one agent during a single call.
type agent struct {
	front.Inquiry
	node   uint32
	device ur.Device
	isGPU  bool
}

func (a *agent) handle(tag uint64) uint64 { return tag | uint64(a.node)<<nodeShift }

// ask returns one of the facts of an agent's device.
func ask[T any](a *agent, key info.Key[ur.Device, T]) T {
	if a.device == 0 {
		return profile.Get(profile.CPU(), key)
	}
	return front.Ask(&a.Inquiry, a.device, key)
}

// answer returns what a query gave, which is nil if there is no such attribute.
func (a *agent) answer(value []byte) ([]byte, error) {
	switch {
	case a.Err != nil:
		return nil, a.Err
	case value == nil:
		return nil, ErrInvalidArgument
	}
	return value, nil
}

// find returns the agent whose handle with that tag is h, or else the error invalid.
func (b *backend) find(h, tag uint64, invalid Status) (*agent, error) {
	agents, err := b.agents()
	if err != nil {
		return nil, err
	}
	for i := range agents {
		if agents[i].handle(tag) == h {
			return &agents[i], nil
		}
	}
	return nil, invalid
}

func walk[H any](all []H, callback func(H) error) error {
	if callback == nil {
		return ErrInvalidArgument
	}
	for _, h := range all {
		if err := callback(h); err != nil {
			return err
		}
	}
	return nil
}

func (b *backend) SystemGetInfo(attribute Attribute) ([]byte, error) {
	if _, err := b.agents(); err != nil {
		return nil, err
	}
	switch attribute {
	case SystemVersionMajor.Attribute:
		return SystemVersionMajor.Encode(versionMajor), nil
	case SystemVersionMinor.Attribute:
		return SystemVersionMinor.Encode(versionMinor), nil
	case SystemTimestamp.Attribute:
		now, err := b.ur.AdapterGetTimeExt()
		if err != nil {
			return nil, err
		}
		return SystemTimestamp.Encode(now), nil
	case SystemTimestampFrequency.Attribute:
		return SystemTimestampFrequency.Encode(1e9), nil
	case SystemSignalMaxWait.Attribute:
		return SystemSignalMaxWait.Encode(math.MaxUint64), nil
	case SystemEndianness.Attribute:
		return SystemEndianness.Encode(0), nil
	case SystemMachineModel.Attribute:
		return SystemMachineModel.Encode(machineModelLarge), nil
	case SystemExtensions.Attribute:
		return SystemExtensions.Encode([128]byte{}), nil
	case SystemSVMSupported.Attribute, SystemSVMAccessibleByDefault.Attribute:
		return SystemSVMSupported.Encode(false), nil
	}
	return nil, ErrInvalidArgument
}

func (b *backend) IterateAgents(callback func(Agent) error) error {
	agents, err := b.agents()
	if err != nil {
		return err
	}
	var all []Agent
	for _, a := range agents {
		all = append(all, Agent(a.handle(agentTag)))
	}
	return walk(all, callback)
}

func (b *backend) AgentGetInfo(h Agent, attribute Attribute) ([]byte, error) {
	a, err := b.find(uint64(h), agentTag, ErrInvalidAgent)
	if err != nil {
		return nil, err
	}
	for _, query := range []func(Attribute) []byte{a.identity, a.hardware} {
		if value := query(attribute); value != nil {
			return a.answer(value)
		}
	}
	value := a.dispatchLimit(attribute)
	if !a.isGPU {
		clear(value)
	}
	return a.answer(value)
}

// either returns the first value for a GPU, and the second for a CPU.
func either[T any](a *agent, gpu, cpu T) T {
	if a.isGPU {
		return gpu
	}
	return cpu
}

func (a *agent) identity(attribute Attribute) []byte {
	switch attribute {
	case AgentName.Attribute, AgentProductName.Attribute:
		return AgentName.Encode(ask(a, info.DeviceName))
	case AgentVendorName.Attribute:
		return AgentVendorName.Encode(ask(a, info.DeviceVendor))
	case AgentUUID.Attribute:
		return AgentUUID.Encode(a.uuid())
	case AgentDevice.Attribute:
		return AgentDevice.Encode(either(a, DeviceTypeGPU, DeviceTypeCPU))
	case AgentFeature.Attribute:
		return AgentFeature.Encode(either[uint32](a, kernelDispatch, agentDispatch))
	case AgentProfile.Attribute:
		return AgentProfile.Encode(either[uint32](a, profileBase, profileFull))
	case AgentNode.Attribute, AgentDriverNodeID.Attribute:
		return AgentNode.Encode(a.node)
	case AgentMachineModel.Attribute:
		return AgentMachineModel.Encode(machineModelLarge)
	case AgentDefaultFloatRoundingMode.Attribute, AgentBaseProfileDefaultFloatRoundingModes.Attribute:
		return AgentDefaultFloatRoundingMode.Encode(roundNear)
	case AgentExtensions.Attribute:
		return AgentExtensions.Encode([128]byte{})
	case AgentVersionMajor.Attribute:
		return AgentVersionMajor.Encode(versionMajor)
	case AgentVersionMinor.Attribute:
		return AgentVersionMinor.Encode(versionMinor)
	case AgentChipID.Attribute:
		return AgentChipID.Encode(ask(a, info.DeviceDeviceID))
	case AgentBDFID.Attribute:
		at, _ := front.ParsePCIAddress(ask(a, info.DevicePCIAddress))
		return AgentBDFID.Encode(at.Bus<<8 | at.Device<<3 | at.Function)
	case AgentDomain.Attribute:
		at, _ := front.ParsePCIAddress(ask(a, info.DevicePCIAddress))
		return AgentDomain.Encode(at.Domain)
	case AgentASICRevision.Attribute, AgentMaxAddressWatchPoints.Attribute:
		return AgentASICRevision.Encode(0)
	}
	return nil
}

// uuid returns the name that ROCR_VISIBLE_DEVICES can pick a GPU by.
func (a *agent) uuid() string {
	const digits = 16
	if whole := hex.EncodeToString(ask(a, info.DeviceUUID)); a.isGPU && len(whole) >= digits {
		return "GPU-" + whole[:digits]
	}
	return either(a, "GPU-XX", "CPU-XX")
}

func (a *agent) hardware(attribute Attribute) []byte {
	switch attribute {
	case AgentCacheSize.Attribute:
		return AgentCacheSize.Encode([4]uint32{uint32(min(ask(a, info.DeviceGlobalMemCacheSize), math.MaxUint32))})
	case AgentCachelineSize.Attribute:
		return AgentCachelineSize.Encode(ask(a, info.DeviceGlobalMemCachelineSize))
	case AgentComputeUnitCount.Attribute:
		return AgentComputeUnitCount.Encode(ask(a, info.DeviceMaxComputeUnits))
	case AgentMaxClockFrequency.Attribute:
		return AgentMaxClockFrequency.Encode(ask(a, info.DeviceMaxClockFrequency))
	case AgentMemoryWidth.Attribute:
		return AgentMemoryWidth.Encode(ask(a, info.DeviceMemoryBusWidth))
	case AgentMemoryMaxFrequency.Attribute:
		return AgentMemoryMaxFrequency.Encode(ask(a, info.DeviceMemoryClockRate))
	case AgentSVMDirectHostAccess.Attribute:
		return AgentSVMDirectHostAccess.Encode(ask(a, info.DeviceHostUnifiedMemory))
	}
	return nil
}

// dispatchLimit answers the queries that are zero for an agent that runs no kernels.
// The figures that no profile has are those usual for a GPU.
func (a *agent) dispatchLimit(attribute Attribute) []byte {
	switch attribute {
	case AgentISA.Attribute:
		return AgentISA.Encode(ISA(a.handle(isaTag)))
	case AgentFastF16Operation.Attribute:
		return AgentFastF16Operation.Encode(ask(a, info.DeviceHalfFPConfig) != 0)
	case AgentWavefrontSize.Attribute:
		return AgentWavefrontSize.Encode(append(ask(a, info.DeviceSubGroupSizesIntel), 1)[0])
	case AgentWorkgroupMaxDim.Attribute:
		var dims [3]uint16
		for i, size := range ask(a, info.DeviceMaxWorkItemSizes) {
			if i < len(dims) {
				dims[i] = uint16(min(size, math.MaxUint16))
			}
		}
		return AgentWorkgroupMaxDim.Encode(dims)
	case AgentWorkgroupMaxSize.Attribute:
		return AgentWorkgroupMaxSize.Encode(uint32(ask(a, info.DeviceMaxWorkGroupSize)))
	case AgentGridMaxDim.Attribute:
		return AgentGridMaxDim.Encode([3]uint32{math.MaxUint32, math.MaxUint32, math.MaxUint32})
	case AgentGridMaxSize.Attribute:
		return AgentGridMaxSize.Encode(math.MaxUint32)
	case AgentFbarrierMaxSize.Attribute:
		return AgentFbarrierMaxSize.Encode(32)
	case AgentQueuesMax.Attribute:
		return AgentQueuesMax.Encode(128)
	case AgentQueueMinSize.Attribute:
		return AgentQueueMinSize.Encode(64)
	case AgentQueueMaxSize.Attribute:
		return AgentQueueMaxSize.Encode(1 << 17)
	case AgentQueueType.Attribute:
		return AgentQueueType.Encode(0)
	case AgentMaxWavesPerCU.Attribute:
		return AgentMaxWavesPerCU.Encode(max(ask(a, info.DeviceMaxNumSubGroups), 1))
	case AgentNumSIMDsPerCU.Attribute, AgentNumShaderArraysPerSE.Attribute:
		return AgentNumSIMDsPerCU.Encode(1)
	case AgentNumShaderEngines.Attribute:
		return AgentNumShaderEngines.Encode(max(ask(a, info.DeviceGPUEUSlices), 1))
	case AgentCooperativeQueues.Attribute:
		return AgentCooperativeQueues.Encode(ask(a, info.DeviceKernelLaunchCapabilities)&ur.KernelLaunchPropertiesFlagCooperative != 0)
	case AgentCooperativeComputeUnitCount.Attribute:
		return AgentCooperativeComputeUnitCount.Encode(ask(a, info.DeviceMaxComputeUnits))
	}
	return nil
}
