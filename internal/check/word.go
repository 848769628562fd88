package check

// Peek is the short cut of [Group.Gather] for one word in a launch of one
// work-item, where nothing can race. It reports whether it applied.
func (o *Object) Peek(address, size, align uint64) (uint64, bool) {
	t, at := o.locate(address, size, align, Read)
	if t == nil || t.marks != nil && getWord(t.marks, at, size) != 0 {
		return 0, false
	}
	return getWord(t.data, at, size), true
}

// Poke is to [Group.Scatter] what [Object.Peek] is to [Group.Gather].
func (o *Object) Poke(address, size, align, value uint64) bool {
	t, at := o.locate(address, size, align, Write)
	if t == nil {
		return false
	}
	if putWord(t.data, at, size, value); t.marks != nil {
		putWord(t.marks, at, size, 0)
	}
	return true
}

func (o *Object) locate(address, size, align uint64, kind Kind) (*tile, uint64) {
	offset := address - o.Base + o.view.Offset
	if o.store == nil || !o.Holds(address, size) || (address|offset)&(max(size, align)-1)|size&(size-1) != 0 || o.Constant && kind == Write {
		return nil, 0
	}
	t := o.store.tile(offset, kind == Write)
	if o.Space == Global {
		t.seen[kind&Write].addWord(offset, size)
	}
	return t, offset % tileSize
}

func getWord(data []byte, at, size uint64) uint64 {
	switch size {
	case 4:
		return get[uint32](data, at)
	case 8:
		return get[uint64](data, at)
	case 2:
		return get[uint16](data, at)
	}
	return get[uint8](data, at)
}

func putWord(data []byte, at, size, value uint64) {
	switch size {
	case 4:
		put[uint32](data, at, value)
	case 8:
		put[uint64](data, at, value)
	case 2:
		put[uint16](data, at, value)
	default:
		put[uint8](data, at, value)
	}
}
