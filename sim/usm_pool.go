package sim

import (
	"sync"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// pool does the accounting of a USM pool. It never hands memory out twice, so a use after free
// is always seen, and its reserve takes no device memory.
type pool struct {
	object
	context *context
	// device is nil for a pool of the whole context.
	device *device
	zeroes bool
	// capacity is zero for no limit.
	capacity uint64

	mu             sync.Mutex
	used, reserved gauge
	// threshold is how many bytes stay reserved when they are freed.
	threshold uint64
}

// gauge is an amount of bytes and its high-water mark.
type gauge struct{ current, high uint64 }

func (g *gauge) set(size uint64) { g.current, g.high = size, max(g.high, size) }

func (m *Machine) pool(fn ur.Function, h ur.USMPool) (*pool, error) {
	return lookup(m, fn, h, dummyPool)
}

func dummyPool(m *Machine, o *handles.Object) *pool {
	return &pool{context: parentOr(m, o, handles.Context, dummyContext)}
}

// poolIn looks up a pool that is used in c.
func (m *Machine) poolIn(fn ur.Function, c *context, h ur.USMPool) (*pool, error) {
	p, err := m.pool(fn, h)
	if err != nil {
		return nil, err
	}
	return p, m.admit(fn, c, p.Object, p.context)
}

// take counts a fresh block as the pool's.
func (p *pool) take(block *memory.Block) error {
	if p.zeroes {
		if err := block.View().Fill([]byte{0}); err != nil {
			return err
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	used := p.used.current + block.Size()
	if p.capacity != 0 && used > p.capacity {
		return ur.ErrOutOfDeviceMemory.Because("%d bytes do not fit in the pool, which has %d of its %d in use", block.Size(), p.used.current, p.capacity)
	}
	p.used.set(used)
	p.reserved.set(max(p.reserved.current, used))
	return nil
}

func (p *pool) put(size uint64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.used.current -= size
	p.trim(p.threshold)
}

func (p *pool) isUnused() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.used.current == 0
}

func (p *pool) trim(keep uint64) {
	p.reserved.current = max(p.used.current, min(p.reserved.current, keep))
}

func (m *Machine) newPool(c *context, d *device, desc *ur.USMPoolDesc) (ur.USMPool, error) {
	if desc == nil {
		return 0, ur.ErrInvalidNullPointer
	}
	if _, ok := ur.FindExtension[*ur.USMPoolBufferDesc](desc.Next); ok {
		return 0, ur.ErrInvalidValue.Because("the simulated device makes no pool from the caller's memory")
	}
	p := &pool{context: c, device: d, zeroes: desc.Flags&ur.USMPoolFlagZeroInitializeBlock != 0}
	// A device's pool uses the limits as its capacity and threshold. For any other pool they
	// are only hints.
	if limits, ok := ur.FindExtension[*ur.USMPoolLimitsDesc](desc.Next); ok && d != nil {
		p.capacity, p.threshold = uint64(limits.MaxPoolableSize), uint64(limits.MinDriverAllocSize)
	}
	return add[ur.USMPool](m, p, c.Object), nil
}

func (c *context) checkPools() error {
	if c.devicesWith(info.DeviceUSMPoolSupport) < len(c.devices) {
		return ur.ErrUnsupportedFeature.Because("not every device of %v has pools", c)
	}
	return nil
}

// USMPoolCreate implements [ur.API].
func (m *Machine) USMPoolCreate(h ur.Context, desc *ur.USMPoolDesc) (ur.USMPool, error) {
	const fn = ur.FunctionUSMPoolCreate
	c, err := m.context(fn, h)
	if err == nil {
		err = c.checkPools()
	}
	if err != nil {
		return 0, err
	}
	return m.newPool(c, nil, desc)
}

// USMPoolRetain implements [ur.API].
func (m *Machine) USMPoolRetain(h ur.USMPool) error { return retain(m, ur.FunctionUSMPoolRetain, h) }

// USMPoolRelease implements [ur.API]. The pool's allocations must have been freed
// before its last reference goes.
func (m *Machine) USMPoolRelease(h ur.USMPool) error {
	const fn = ur.FunctionUSMPoolRelease
	o := m.table.Find(handles.Handle(h))
	if err := release(m, fn, h); err != nil || o.RefCount() > 0 || o.Alive() {
		return err
	}
	if p, ours := o.Value().(*pool); ours && p.isUnused() {
		return nil
	}
	if a := m.firstAllocationOf(o); a != nil {
		m.reportCall(finding.UseAfterFree, fn, append(history(o), a.Notes()...), "%v was released before %v, which it holds the memory of", o, a)
	}
	return nil
}

func (m *Machine) firstAllocationOf(pool *handles.Object) *allocation {
	for _, o := range m.table.Live() {
		if a, ok := o.Value().(*allocation); ok && a.pool != nil && a.pool.Object == pool {
			return a
		}
	}
	return nil
}

// USMPoolGetInfo implements [ur.API].
func (m *Machine) USMPoolGetInfo(h ur.USMPool, name ur.USMPoolInfo, dst []byte) (int, error) {
	return m.poolInfo(ur.FunctionUSMPoolGetInfo, h, name, dst)
}

// USMPoolGetInfoExp implements [ur.API].
func (m *Machine) USMPoolGetInfoExp(h ur.USMPool, name ur.USMPoolInfo, dst []byte) (int, error) {
	return m.poolInfo(ur.FunctionUSMPoolGetInfoExp, h, name, dst)
}

func (m *Machine) poolInfo(fn ur.Function, h ur.USMPool, name ur.USMPoolInfo, dst []byte) (int, error) {
	p, err := m.pool(fn, h)
	if err != nil {
		return 0, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	var size uint64
	switch name {
	case ur.USMPoolInfoReferenceCount:
		return info.USMPoolReferenceCount.Put(dst, p.refCount())
	case ur.USMPoolInfoContext:
		return info.USMPoolContext.Put(dst, p.context.lend())
	case ur.USMPoolInfoReleaseThresholdExp:
		size = p.threshold
	case ur.USMPoolInfoMaximumSizeExp:
		size = p.capacity
	case ur.USMPoolInfoReservedCurrentExp:
		size = p.reserved.current
	case ur.USMPoolInfoReservedHighExp:
		size = p.reserved.high
	case ur.USMPoolInfoUsedCurrentExp:
		size = p.used.current
	case ur.USMPoolInfoUsedHighExp:
		size = p.used.high
	default:
		return 0, ur.ErrUnsupportedEnumeration
	}
	return info.USMPoolUsedCurrentExp.Put(dst, int(size))
}

// USMPoolSetInfoExp implements [ur.API]. It sets the release threshold, or starts a
// high-water mark afresh.
func (m *Machine) USMPoolSetInfoExp(h ur.USMPool, name ur.USMPoolInfo, value []byte) error {
	p, err := m.pool(ur.FunctionUSMPoolSetInfoExp, h)
	if err != nil {
		return err
	}
	var size uint64
	if err := info.Decode(value, &size); err != nil {
		return ur.ErrInvalidValue.Because("%v", err)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	switch name {
	case ur.USMPoolInfoReleaseThresholdExp:
		p.threshold = size
	case ur.USMPoolInfoReservedHighExp:
		p.reserved.high = max(size, p.reserved.current)
	case ur.USMPoolInfoUsedHighExp:
		p.used.high = max(size, p.used.current)
	default:
		return ur.ErrUnsupportedEnumeration
	}
	return nil
}
