package hsa

import (
	"bytes"
	"encoding/binary"
	"fmt"
)

// The handles. Each is the one field of its struct in C.
type (
	// Agent is a CPU or a GPU.
	Agent uint64
	// MemoryPool is one of an agent's kinds of memory.
	MemoryPool uint64
	// ISA is a GPU's instruction set.
	ISA uint64
)

// System is the subject of queries about the whole machine.
type System struct{}

// Link is the subject of queries about an agent's way to a pool.
type Link struct {
	Agent Agent
	Pool  MemoryPool
}

// Subject is what can be queried.
type Subject interface {
	query(api API, attribute Attribute) ([]byte, error)
}

func (System) query(api API, a Attribute) ([]byte, error)       { return api.SystemGetInfo(a) }
func (h Agent) query(api API, a Attribute) ([]byte, error)      { return api.AgentGetInfo(h, a) }
func (h MemoryPool) query(api API, a Attribute) ([]byte, error) { return api.MemoryPoolGetInfo(h, a) }
func (h ISA) query(api API, a Attribute) ([]byte, error)        { return api.ISAGetInfoAlt(h, a) }
func (l Link) query(api API, a Attribute) ([]byte, error) {
	return api.AgentMemoryPoolGetInfo(l.Agent, l.Pool, a)
}

// Attribute is the number of a query.
type Attribute uint32

// Key is a query about an S whose answer is a T.
type Key[S Subject, T any] struct {
	Attribute Attribute
	// width is the size of a string's array, or zero if that is as long as the string needs.
	width int
}

// Encode returns a value as C would get it, for a hook to answer with.
func (k Key[S, T]) Encode(value T) []byte {
	text, isText := any(value).(string)
	switch {
	case !isText:
		data, _ := binary.Append(nil, binary.NativeEndian, value) // Every key's type has a fixed size.
		return data
	case k.width == 0:
		return append([]byte(text), 0)
	}
	data := make([]byte, k.width)
	copy(data[:k.width-1], text)
	return data
}

// Get returns the answer to a query.
func Get[S Subject, T any](api API, subject S, key Key[S, T]) (value T, err error) {
	data, err := subject.query(api, key.Attribute)
	if err != nil {
		return value, err
	}
	if text, isText := any(&value).(*string); isText {
		data, _, _ = bytes.Cut(data, []byte{0})
		*text = string(data)
	} else if _, err := binary.Decode(data, binary.NativeEndian, &value); err != nil {
		return value, fmt.Errorf("attribute %#x: %w", key.Attribute, err)
	}
	return value, nil
}

// DeviceType is hsa_device_type_t.
type DeviceType uint32

// The kinds of agent.
const (
	DeviceTypeCPU DeviceType = iota
	DeviceTypeGPU
)

// Segment is hsa_amd_segment_t.
type Segment uint32

// The segments that have a pool.
const (
	SegmentGlobal Segment = 0
	SegmentGroup  Segment = 3
)

// MemoryPoolGlobalFlag is a set of hsa_amd_memory_pool_global_flag_t.
type MemoryPoolGlobalFlag uint32

// What a global pool is good for.
const (
	MemoryPoolGlobalFlagKernargInit MemoryPoolGlobalFlag = 1 << iota
	MemoryPoolGlobalFlagFineGrained
	MemoryPoolGlobalFlagCoarseGrained
)

// MemoryPoolAccess is hsa_amd_memory_pool_access_t.
type MemoryPoolAccess uint32

// Whether an agent may use a pool.
const (
	MemoryPoolAccessNeverAllowed MemoryPoolAccess = iota
	MemoryPoolAccessAllowedByDefault
	MemoryPoolAccessDisallowedByDefault
)

// The queries of hsa_system_get_info.
var (
	SystemVersionMajor           = Key[System, uint16]{0, 0}
	SystemVersionMinor           = Key[System, uint16]{1, 0}
	SystemTimestamp              = Key[System, uint64]{2, 0}
	SystemTimestampFrequency     = Key[System, uint64]{3, 0}
	SystemSignalMaxWait          = Key[System, uint64]{4, 0}
	SystemEndianness             = Key[System, uint32]{5, 0}
	SystemMachineModel           = Key[System, uint32]{6, 0}
	SystemExtensions             = Key[System, [128]byte]{7, 0}
	SystemSVMSupported           = Key[System, bool]{0x201, 0}
	SystemSVMAccessibleByDefault = Key[System, bool]{0x202, 0}
)

// The queries of hsa_agent_get_info.
var (
	AgentName                                 = Key[Agent, string]{0, 64}
	AgentVendorName                           = Key[Agent, string]{1, 64}
	AgentFeature                              = Key[Agent, uint32]{2, 0}
	AgentMachineModel                         = Key[Agent, uint32]{3, 0}
	AgentProfile                              = Key[Agent, uint32]{4, 0}
	AgentDefaultFloatRoundingMode             = Key[Agent, uint32]{5, 0}
	AgentWavefrontSize                        = Key[Agent, uint32]{6, 0}
	AgentWorkgroupMaxDim                      = Key[Agent, [3]uint16]{7, 0}
	AgentWorkgroupMaxSize                     = Key[Agent, uint32]{8, 0}
	AgentGridMaxDim                           = Key[Agent, [3]uint32]{9, 0}
	AgentGridMaxSize                          = Key[Agent, uint32]{10, 0}
	AgentFbarrierMaxSize                      = Key[Agent, uint32]{11, 0}
	AgentQueuesMax                            = Key[Agent, uint32]{12, 0}
	AgentQueueMinSize                         = Key[Agent, uint32]{13, 0}
	AgentQueueMaxSize                         = Key[Agent, uint32]{14, 0}
	AgentQueueType                            = Key[Agent, uint32]{15, 0}
	AgentNode                                 = Key[Agent, uint32]{16, 0}
	AgentDevice                               = Key[Agent, DeviceType]{17, 0}
	AgentCacheSize                            = Key[Agent, [4]uint32]{18, 0}
	AgentISA                                  = Key[Agent, ISA]{19, 0}
	AgentExtensions                           = Key[Agent, [128]byte]{20, 0}
	AgentVersionMajor                         = Key[Agent, uint16]{21, 0}
	AgentVersionMinor                         = Key[Agent, uint16]{22, 0}
	AgentBaseProfileDefaultFloatRoundingModes = Key[Agent, uint32]{23, 0}
	AgentFastF16Operation                     = Key[Agent, bool]{24, 0}

	AgentChipID                      = Key[Agent, uint32]{0xA000, 0}
	AgentCachelineSize               = Key[Agent, uint32]{0xA001, 0}
	AgentComputeUnitCount            = Key[Agent, uint32]{0xA002, 0}
	AgentMaxClockFrequency           = Key[Agent, uint32]{0xA003, 0}
	AgentDriverNodeID                = Key[Agent, uint32]{0xA004, 0}
	AgentMaxAddressWatchPoints       = Key[Agent, uint32]{0xA005, 0}
	AgentBDFID                       = Key[Agent, uint32]{0xA006, 0}
	AgentMemoryWidth                 = Key[Agent, uint32]{0xA007, 0}
	AgentMemoryMaxFrequency          = Key[Agent, uint32]{0xA008, 0}
	AgentProductName                 = Key[Agent, string]{0xA009, 64}
	AgentMaxWavesPerCU               = Key[Agent, uint32]{0xA00A, 0}
	AgentNumSIMDsPerCU               = Key[Agent, uint32]{0xA00B, 0}
	AgentNumShaderEngines            = Key[Agent, uint32]{0xA00C, 0}
	AgentNumShaderArraysPerSE        = Key[Agent, uint32]{0xA00D, 0}
	AgentDomain                      = Key[Agent, uint32]{0xA00F, 0}
	AgentCooperativeQueues           = Key[Agent, bool]{0xA010, 0}
	AgentUUID                        = Key[Agent, string]{0xA011, 0}
	AgentASICRevision                = Key[Agent, uint32]{0xA012, 0}
	AgentSVMDirectHostAccess         = Key[Agent, bool]{0xA013, 0}
	AgentCooperativeComputeUnitCount = Key[Agent, uint32]{0xA014, 0}
)

// The queries of hsa_amd_memory_pool_get_info.
var (
	MemoryPoolSegment               = Key[MemoryPool, Segment]{0, 0}
	MemoryPoolGlobalFlags           = Key[MemoryPool, MemoryPoolGlobalFlag]{1, 0}
	MemoryPoolSize                  = Key[MemoryPool, uint64]{2, 0}
	MemoryPoolRuntimeAllocAllowed   = Key[MemoryPool, bool]{5, 0}
	MemoryPoolRuntimeAllocGranule   = Key[MemoryPool, uint64]{6, 0}
	MemoryPoolRuntimeAllocAlignment = Key[MemoryPool, uint64]{7, 0}
	MemoryPoolAccessibleByAll       = Key[MemoryPool, bool]{15, 0}
	MemoryPoolAllocMaxSize          = Key[MemoryPool, uint64]{16, 0}
)

// AgentMemoryPoolAccess is the query of hsa_amd_agent_memory_pool_get_info.
var AgentMemoryPoolAccess = Key[Link, MemoryPoolAccess]{0, 0}

// The queries of hsa_isa_get_info_alt.
var (
	ISANameLength                             = Key[ISA, uint32]{0, 0}
	ISAName                                   = Key[ISA, string]{1, 0}
	ISACallConventionCount                    = Key[ISA, uint32]{2, 0}
	ISACallConventionWavefrontSize            = Key[ISA, uint32]{3, 0}
	ISACallConventionWavefrontsPerComputeUnit = Key[ISA, uint32]{4, 0}
	ISAMachineModels                          = Key[ISA, [2]bool]{5, 0}
	ISAProfiles                               = Key[ISA, [2]bool]{6, 0}
	ISADefaultFloatRoundingModes              = Key[ISA, [3]bool]{7, 0}
	ISABaseProfileDefaultFloatRoundingModes   = Key[ISA, [3]bool]{8, 0}
	ISAFastF16Operation                       = Key[ISA, bool]{9, 0}
	ISAWorkgroupMaxDim                        = Key[ISA, [3]uint16]{12, 0}
	ISAWorkgroupMaxSize                       = Key[ISA, uint32]{13, 0}
	ISAGridMaxDim                             = Key[ISA, [3]uint32]{14, 0}
	ISAGridMaxSize                            = Key[ISA, uint64]{16, 0}
	ISAFbarrierMaxSize                        = Key[ISA, uint32]{17, 0}
)
