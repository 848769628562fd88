package profile

import (
	"time"

	"github.com/urmock/urmock/ur"
)

// maxTiles is far above what any card has.
const maxTiles = 64

// Traits are the facts about a device that no UR query reports. Each has a
// [Setting] of its name.
type Traits struct {
	Bandwidth    uint64 // in bytes per second
	Latency      time.Duration
	Tiles        int
	Peers        PeerLevel
	Temperature  float64 // in degrees Celsius
	MemoryHealth Health
	// Pipes and FineGrainSVM are parts of OpenCL that the real device has. They are not
	// modelled, so a program that uses one gets a finding that says so.
	Pipes, FineGrainSVM bool
	Composite           bool
}

// PeerLevel is what two devices may do to each other's memory.
type PeerLevel uint8

// The levels, each of which includes those before it.
const (
	PeerNone PeerLevel = iota
	PeerAccess
	PeerAtomics
)

// Health is the state of a device's memory.
type Health uint8

// The states, from best to worst.
const (
	HealthOK Health = iota
	HealthDegraded
	HealthCritical
	HealthReplace
)

// Bandwidth sets the speed of copies and fills on the virtual clock.
func Bandwidth(bytesPerSecond uint64) Setting[ur.Device] {
	return Setting[ur.Device]{func(s *facts) { s.traits.Bandwidth = max(bytesPerSecond, 1) }}
}

// Latency sets the virtual time that every command takes, apart from its work.
func Latency(latency time.Duration) Setting[ur.Device] {
	return Setting[ur.Device]{func(s *facts) { s.traits.Latency = max(latency, 0) }}
}

// Tiles sets how many sub-devices, up to 64, a partition by affinity domain gives. A
// device with fewer than two cannot be partitioned that way.
func Tiles(count int) Setting[ur.Device] {
	return Setting[ur.Device]{func(s *facts) { s.traits.Tiles = min(max(count, 1), maxTiles) }}
}

// Composite sets whether the device's tiles are listed in its place, as the components of a
// composite device. It has no effect on a device with one tile.
func Composite(is bool) Setting[ur.Device] {
	return Setting[ur.Device]{func(s *facts) { s.traits.Composite = is }}
}

// Peers sets what the device and the others of its platform may do to each other's
// memory. The lower level of a pair holds.
func Peers(level PeerLevel) Setting[ur.Device] {
	return Setting[ur.Device]{func(s *facts) { s.traits.Peers = min(level, PeerAtomics) }}
}

// Temperature sets what the device's sensor reads.
func Temperature(celsius float64) Setting[ur.Device] {
	return Setting[ur.Device]{func(s *facts) { s.traits.Temperature = celsius }}
}

// MemoryHealth sets what the device reports about the state of its memory.
func MemoryHealth(health Health) Setting[ur.Device] {
	return Setting[ur.Device]{func(s *facts) { s.traits.MemoryHealth = min(health, HealthReplace) }}
}

// Pipes sets whether the real device has OpenCL's pipes.
func Pipes(has bool) Setting[ur.Device] {
	return Setting[ur.Device]{func(s *facts) { s.traits.Pipes = has }}
}

// FineGrainSVM sets whether the real device has OpenCL's fine-grained shared virtual memory.
func FineGrainSVM(has bool) Setting[ur.Device] {
	return Setting[ur.Device]{func(s *facts) { s.traits.FineGrainSVM = has }}
}
