package ze

import (
	"errors"

	"github.com/urmock/urmock/internal/front"
	"github.com/urmock/urmock/ur/info"
)

// SysmanDeviceProperties is zes_device_properties_t.
type SysmanDeviceProperties struct {
	Core                                            DeviceProperties
	NumSubdevices                                   uint32
	SerialNumber, BoardNumber                       string
	BrandName, ModelName, VendorName, DriverVersion string

	Ext SysmanDeviceExtProperties
}

// SysmanSubdeviceExpProperties is zes_subdevice_exp_properties_t.
type SysmanSubdeviceExpProperties struct {
	SubdeviceID uint32
	UUID        [16]byte
}

// ResetReasonFlags is zes_reset_reason_flags_t.
type ResetReasonFlags uint32

// ResetReasonFlagWedged is set for a device that is lost.
const ResetReasonFlagWedged ResetReasonFlags = 1

// SysmanDeviceState is zes_device_state_t.
type SysmanDeviceState struct {
	Reset    ResetReasonFlags
	Repaired uint32
}

// PCIAddress is zes_pci_address_t.
type PCIAddress struct{ Domain, Bus, Device, Function uint32 }

// PCISpeed is zes_pci_speed_t, where -1 means unknown.
type PCISpeed struct {
	Gen, Width   int32
	MaxBandwidth int64
}

// PCIProperties is zes_pci_properties_t.
type PCIProperties struct {
	Address                                                       PCIAddress
	MaxSpeed                                                      PCISpeed
	HaveBandwidthCounters, HavePacketCounters, HaveReplayCounters bool
}

// MemType is zes_mem_type_t.
type MemType uint32

// MemTypeDDR is the type of every memory module.
const MemTypeDDR MemType = 1

// MemLoc is zes_mem_loc_t.
type MemLoc uint32

// Where a device's memory lies.
const (
	MemLocSystem MemLoc = iota
	MemLocDevice
)

// MemProperties is zes_mem_properties_t.
type MemProperties struct {
	Type                  MemType
	OnSubdevice           bool
	SubdeviceID           uint32
	Location              MemLoc
	PhysicalSize          uint64
	BusWidth, NumChannels int32
}

// MemHealth is zes_mem_health_t.
type MemHealth uint32

// The states of a memory module.
const (
	MemHealthUnknown MemHealth = iota
	MemHealthOK
	MemHealthDegraded
	MemHealthCritical
	MemHealthReplace
)

// MemState is zes_mem_state_t.
type MemState struct {
	Health     MemHealth
	Free, Size uint64
}

// TempSensors is zes_temp_sensors_t.
type TempSensors uint32

// What a sensor measures.
const (
	TempSensorsGlobal TempSensors = iota
	TempSensorsGPU
	TempSensorsMemory
)

// TempProperties is zes_temp_properties_t.
type TempProperties struct {
	Type                                                                  TempSensors
	OnSubdevice                                                           bool
	SubdeviceID                                                           uint32
	MaxTemperature                                                        float64
	IsCriticalTempSupported, IsThreshold1Supported, IsThreshold2Supported bool
}

func (b *backend) SysmanDeviceGetProperties(d Device) (p SysmanDeviceProperties, err error) {
	traits, err := b.ur.DeviceGetTraitsExt(d)
	if err != nil {
		return p, err
	}
	if traits.Tiles > 1 {
		p.NumSubdevices = uint32(traits.Tiles)
	}
	q := b.inquiry()
	p.Core, q.Err = b.DeviceGetProperties(d)
	// The specification has this word for what a driver cannot find out.
	p.SerialNumber, p.BoardNumber = "unknown", "unknown"
	p.VendorName, p.DriverVersion = front.Ask(q, d, info.DeviceVendor), front.Ask(q, d, info.DeviceDriverVersion)
	p.BrandName, p.ModelName = p.VendorName, p.Core.Name
	p.Ext = SysmanDeviceExtProperties{p.Core.UUID, p.Core.Type, p.Core.Flags}
	return p, q.Err
}

func (b *backend) SysmanDeviceGetState(d Device) (SysmanDeviceState, error) {
	err := b.DeviceGetStatus(d)
	if errors.Is(err, ErrDeviceLost) {
		return SysmanDeviceState{Reset: ResetReasonFlagWedged}, nil
	}
	return SysmanDeviceState{}, err
}

func (b *backend) SysmanDevicePciGetProperties(d Device) (PCIProperties, error) {
	q := b.inquiry()
	address, known := front.ParsePCIAddress(front.Ask(q, d, info.DevicePCIAddress))
	if q.Err == nil && !known {
		return PCIProperties{}, ErrUnsupportedFeature
	}
	return PCIProperties{Address: PCIAddress(address), MaxSpeed: PCISpeed{-1, -1, -1}}, q.Err
}

func (b *backend) SysmanDeviceEnumMemoryModules(d Device) ([]Memory, error) {
	return []Memory{Memory(d)}, valid(b, d)
}

func (b *backend) SysmanDeviceEnumTemperatureSensors(d Device) ([]Sensor, error) {
	return []Sensor{Sensor(d)}, valid(b, d)
}

func (b *backend) SysmanDeviceEnumFans(d Device) ([]Component, error) { return nil, valid(b, d) }

func (b *backend) SysmanDeviceEnumFrequencyDomains(d Device) ([]Component, error) {
	return nil, valid(b, d)
}

func (b *backend) SysmanDeviceEnumPowerDomains(d Device) ([]Component, error) {
	return nil, valid(b, d)
}

func (b *backend) SysmanDeviceEnumEngineGroups(d Device) ([]Component, error) {
	return nil, valid(b, d)
}

func (b *backend) SysmanMemoryGetProperties(memory Memory) (MemProperties, error) {
	q, d := b.inquiry(), Device(memory)
	p := MemProperties{
		Type:         MemTypeDDR,
		Location:     flagIf(!front.Ask(q, d, info.DeviceHostUnifiedMemory), MemLocDevice),
		PhysicalSize: front.Ask(q, d, info.DeviceGlobalMemSize),
		BusWidth:     int32(front.Ask(q, d, info.DeviceMemoryBusWidth)),
		NumChannels:  -1,
	}
	p.SubdeviceID, p.OnSubdevice = b.tileOf(q, d)
	return p, q.Err
}

func (b *backend) SysmanMemoryGetState(memory Memory) (MemState, error) {
	d := Device(memory)
	traits, err := b.ur.DeviceGetTraitsExt(d)
	q := &front.Inquiry{API: b.ur, Err: err}
	return MemState{
		Health: MemHealthOK + MemHealth(traits.MemoryHealth),
		Free:   front.Ask(q, d, info.DeviceGlobalMemFree),
		Size:   front.Ask(q, d, info.DeviceGlobalMemSize),
	}, q.Err
}

func (b *backend) SysmanTemperatureGetProperties(sensor Sensor) (p TempProperties, err error) {
	q := b.inquiry()
	p.SubdeviceID, p.OnSubdevice = b.tileOf(q, Device(sensor))
	return p, q.Err
}

func (b *backend) SysmanTemperatureGetState(sensor Sensor) (float64, error) {
	traits, err := b.ur.DeviceGetTraitsExt(Device(sensor))
	return traits.Temperature, err
}
