package sim

import (
	"slices"
	"sync"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// physicalMem is device memory that is reached through mappings. It is the owner of
// its block.
type physicalMem struct {
	object
	machine *Machine
	context *context
	device  *device
	flags   ur.PhysicalMemFlags
	view    memory.View
	charge  charge

	mu sync.Mutex
	// mapped counts the bytes of all mappings, which together have one hold.
	mapped uint64
	// mappings counts those of each granule.
	mappings []uint32
}

func (m *Machine) physicalMem(fn ur.Function, h ur.PhysicalMem) (*physicalMem, error) {
	return lookup(m, fn, h, dummyPhysicalMem)
}

func dummyPhysicalMem(m *Machine, o *handles.Object) *physicalMem {
	const size = 256 << 20
	c := parentOr(m, o, handles.Context, dummyContext)
	p := &physicalMem{machine: m, context: c, device: c.devices[0]}
	if block, err := m.core().space.Device(size, p); err == nil {
		p.view = block.View()
	}
	return p
}

func (p *physicalMem) Finalize() {
	if p.view.Block != nil {
		p.machine.discard(p.view.Block)
	}
	p.charge.refund()
	p.object.Finalize()
}

// mappingsOf returns the counts of mappings for a part of p. The caller holds mu.
func (p *physicalMem) mappingsOf(part memory.View) []uint32 {
	if p.mappings == nil {
		p.mappings = make([]uint32, p.view.Size/granularity)
	}
	return p.mappings[part.Offset/granularity:][:part.Size/granularity]
}

// addMapped counts a new mapping of a part of p, and reports false if p is dead.
func (p *physicalMem) addMapped(part memory.View) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.mapped == 0 && !p.Hold() {
		return false
	}
	p.mapped += part.Size
	counts := p.mappingsOf(part)
	for i := range counts {
		counts[i]++
	}
	return true
}

func (p *physicalMem) dropMapped(part memory.View) {
	p.mu.Lock()
	counts := p.mappingsOf(part)
	for i := range counts {
		counts[i]--
	}
	p.mapped -= part.Size
	last := p.mapped == 0
	p.mu.Unlock()
	if last {
		p.Unhold()
	}
}

// isMappedTwice reports whether some of a part of p can be reached at two addresses.
func (p *physicalMem) isMappedTwice(part memory.View) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Max(p.mappingsOf(part)) > 1
}

// PhysicalMemCreate implements [ur.API].
func (m *Machine) PhysicalMemCreate(contextHandle ur.Context, deviceHandle ur.Device, size int, properties *ur.PhysicalMemProperties) (ur.PhysicalMem, error) {
	c, d, err := m.contextDevice(ur.FunctionPhysicalMemCreate, contextHandle, deviceHandle)
	switch {
	case err != nil:
		return 0, err
	case !ask(d, info.DeviceVirtualMemorySupport):
		return 0, ur.ErrUnsupportedFeature.Because("%v has no virtual memory", d)
	case size <= 0 || size%granularity != 0:
		return 0, ur.ErrInvalidSize.Because("%d bytes are not a positive multiple of the granularity, %d", size, granularity)
	}
	p := &physicalMem{machine: m, context: c, device: d}
	if properties != nil {
		p.flags = properties.Flags
	}
	p.charge, err = m.charge(c, d, uint64(size))
	if err != nil {
		return 0, err
	}
	block, err := m.core().space.Device(uint64(size), p)
	if err != nil {
		p.charge.refund()
		return 0, ur.ErrOutOfDeviceMemory
	}
	p.view = block.View()
	return add[ur.PhysicalMem](m, p, c.Object), nil
}

// PhysicalMemRetain implements [ur.API].
func (m *Machine) PhysicalMemRetain(h ur.PhysicalMem) error {
	return retain(m, ur.FunctionPhysicalMemRetain, h)
}

// PhysicalMemRelease implements [ur.API].
func (m *Machine) PhysicalMemRelease(h ur.PhysicalMem) error {
	return release(m, ur.FunctionPhysicalMemRelease, h)
}

// PhysicalMemGetInfo implements [ur.API].
func (m *Machine) PhysicalMemGetInfo(h ur.PhysicalMem, name ur.PhysicalMemInfo, dst []byte) (int, error) {
	p, err := m.physicalMem(ur.FunctionPhysicalMemGetInfo, h)
	if err != nil {
		return 0, err
	}
	switch name {
	case ur.PhysicalMemInfoContext:
		return info.PhysicalMemContext.Put(dst, p.context.lend())
	case ur.PhysicalMemInfoDevice:
		return info.PhysicalMemDevice.Put(dst, ur.Device(p.device.Lend()))
	case ur.PhysicalMemInfoSize:
		return info.PhysicalMemSize.Put(dst, int(p.view.Size))
	case ur.PhysicalMemInfoProperties:
		return info.PhysicalMemProperties.Put(dst, ur.PhysicalMemProperties{Flags: p.flags})
	case ur.PhysicalMemInfoReferenceCount:
		return info.PhysicalMemReferenceCount.Put(dst, p.refCount())
	}
	return 0, ur.ErrUnsupportedEnumeration
}
