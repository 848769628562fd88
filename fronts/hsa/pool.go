package hsa

import "github.com/urmock/urmock/ur/info"

const allocationGranule = 4096

// pool is one of an agent's kinds of memory.
type pool struct {
	segment Segment
	flags   MemoryPoolGlobalFlag
}

func (a *agent) pools() []pool {
	if a.isGPU {
		return []pool{{SegmentGlobal, MemoryPoolGlobalFlagCoarseGrained}, {SegmentGroup, 0}}
	}
	return []pool{
		{SegmentGlobal, MemoryPoolGlobalFlagFineGrained},
		{SegmentGlobal, MemoryPoolGlobalFlagFineGrained | MemoryPoolGlobalFlagKernargInit},
		{SegmentGlobal, MemoryPoolGlobalFlagCoarseGrained},
	}
}

func (b *backend) findPool(h MemoryPool) (*agent, pool, error) {
	index := h % (1 << nodeShift)
	owner, err := b.find(uint64(h-index), poolTag, ErrInvalidMemoryPool)
	if err != nil {
		return nil, pool{}, err
	}
	if pools := owner.pools(); int(index) < len(pools) {
		return owner, pools[index], nil
	}
	return nil, pool{}, ErrInvalidMemoryPool
}

func (b *backend) AgentIterateMemoryPools(h Agent, callback func(MemoryPool) error) error {
	a, err := b.find(uint64(h), agentTag, ErrInvalidAgent)
	if err != nil {
		return err
	}
	var all []MemoryPool
	for i := range a.pools() {
		all = append(all, MemoryPool(a.handle(poolTag)+uint64(i)))
	}
	return walk(all, callback)
}

func (b *backend) MemoryPoolGetInfo(h MemoryPool, attribute Attribute) ([]byte, error) {
	a, p, err := b.findPool(h)
	if err != nil {
		return nil, err
	}
	var value []byte
	switch attribute {
	case MemoryPoolSegment.Attribute:
		return MemoryPoolSegment.Encode(p.segment), nil
	case MemoryPoolSize.Attribute:
		size := info.DeviceGlobalMemSize
		if p.segment == SegmentGroup {
			size = info.DeviceLocalMemSize
		}
		return a.answer(MemoryPoolSize.Encode(ask(a, size)))
	case MemoryPoolGlobalFlags.Attribute:
		value = MemoryPoolGlobalFlags.Encode(p.flags)
	case MemoryPoolRuntimeAllocAllowed.Attribute:
		value = MemoryPoolRuntimeAllocAllowed.Encode(true)
	case MemoryPoolRuntimeAllocGranule.Attribute, MemoryPoolRuntimeAllocAlignment.Attribute:
		value = MemoryPoolRuntimeAllocGranule.Encode(allocationGranule)
	case MemoryPoolAccessibleByAll.Attribute:
		value = MemoryPoolAccessibleByAll.Encode(!a.isGPU)
	case MemoryPoolAllocMaxSize.Attribute:
		value = MemoryPoolAllocMaxSize.Encode(ask(a, info.DeviceMaxMemAllocSize))
	}
	// Nothing is allocated from a work-group's memory.
	if p.segment == SegmentGroup {
		clear(value)
	}
	return a.answer(value)
}

func (b *backend) AgentMemoryPoolGetInfo(h Agent, poolHandle MemoryPool, attribute Attribute) ([]byte, error) {
	a, err := b.find(uint64(h), agentTag, ErrInvalidAgent)
	if err != nil {
		return nil, err
	}
	owner, p, err := b.findPool(poolHandle)
	access := MemoryPoolAccessNeverAllowed
	switch {
	case err != nil:
		return nil, err
	case attribute != AgentMemoryPoolAccess.Attribute:
		return nil, ErrInvalidArgument
	case owner.node == a.node:
		access = MemoryPoolAccessAllowedByDefault
	case !owner.isGPU, p.segment == SegmentGlobal && a.reaches(owner):
		access = MemoryPoolAccessDisallowedByDefault
	}
	return a.answer(AgentMemoryPoolAccess.Encode(access))
}

// reaches reports whether an agent can be given access to a GPU's memory.
func (a *agent) reaches(gpu *agent) bool {
	return a.isGPU && ask(a, info.DeviceUSMP2PSupportExp) && ask(a, info.PeerAccessSupport.For(gpu.device)) != 0
}
