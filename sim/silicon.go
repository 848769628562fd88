package sim

import (
	"fmt"
	"sync/atomic"

	"github.com/urmock/urmock/internal/device/graph"
	"github.com/urmock/urmock/ur"
)

// silicon is the changing state of a root device and its sub-devices. The zero
// value is ready to use.
type silicon struct {
	// used is the bytes of device memory in use.
	used atomic.Uint64
	// lostBefore is the first era whose contexts may use the device, or never while it is
	// lost.
	lostBefore      atomic.Uint64
	copier, compute graph.Engine
}

// charge is device memory in use. The zero charge is none.
type charge struct {
	silicon *silicon
	size    uint64
}

// charge takes size bytes of a device's memory, until refund is called.
func (m *Machine) charge(c *context, d *device, size uint64) (charge, error) {
	if c.hasLost(d) {
		return charge{}, ur.ErrDeviceLost
	}
	capacity := d.limits().globalMemory
	if !d.silicon.take(size, capacity) {
		// Memory that was released may be waiting for commands that have yet to run.
		m.core().graph.Flush()
		if !d.silicon.take(size, capacity) {
			return charge{}, ur.ErrOutOfDeviceMemory.Because("%d bytes do not fit in %v, which has %d of its %d in use", size, d, d.silicon.used.Load(), capacity)
		}
	}
	return charge{d.silicon, size}, nil
}

// describeOversize says why a device has no allocation of that size.
func describeOversize(size uint64, d *device) string {
	return fmt.Sprintf("%v allocates 1 to %d bytes at a time (MAX_MEM_ALLOC_SIZE), not %d", d, d.limits().maxAllocation, int64(size))
}

func (s *silicon) take(size, capacity uint64) bool {
	for {
		used := s.used.Load()
		if size > capacity || used > capacity-size {
			return false
		}
		if s.used.CompareAndSwap(used, used+size) {
			return true
		}
	}
}

func (c charge) refund() {
	if c.silicon != nil {
		c.silicon.used.Add(-c.size)
	}
}

// limits is what a device enforces, and how fast it is. It does not change: an
// answered query gives the device new limits.
type limits struct {
	// Sizes are in bytes.
	globalMemory, maxAllocation, localMemory, baseAlignment uint64

	computeUnits uint64
	maxGroupSize uint64
	maxItemSizes [3]uint64
	// subGroupSizes starts with the size for a kernel that requires none.
	subGroupSizes []uint32
	// matrixSubGroupSizes takes its place for a kernel with cooperative matrices.
	matrixSubGroupSizes []uint32

	backend ur.Backend
	// queueFlags and deviceQueueFlags are the properties of queues on the host and
	// on the device.
	queueFlags, deviceQueueFlags ur.QueueFlags
	launchProperties             ur.KernelLaunchPropertiesFlags

	hostUSM, deviceUSM, sharedUSM, systemUSM bool
	lacksAtomics                             bool // on some kind of USM
	compiler, programConstants               bool
	timestamps                               bool

	// Latencies are in nanoseconds.
	copyLatency, launchLatency uint64
	// The rates are per nanosecond: bytes to or from the host, bytes within the
	// device, and instructions.
	hostBandwidth, deviceBandwidth, throughput float64
}
