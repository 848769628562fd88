package check

// recentObjects remembers where addresses have led. A kernel that follows pointers, as to virtual
// tables or along lists, asks about another object for each lane.
type recentObjects struct {
	last *Object
	// byAddress is a direct-mapped cache. It is nil until so many searches have missed that it pays.
	byAddress *[1 << recentBits]*Object
	misses    int
}

const (
	recentBits        = 12
	missesBeforeCache = 256
)

func (r *recentObjects) slot(address uint64) **Object {
	const goldenRatio = 0x9E3779B97F4A7C15
	return &r.byAddress[address>>6*goldenRatio>>(64-recentBits)]
}

// find returns the object that holds an address, or nil if that has to be looked up.
func (r *recentObjects) find(address uint64) *Object {
	if r.last != nil && r.last.Holds(address, 1) {
		return r.last
	}
	if r.byAddress == nil {
		return nil
	}
	if o := *r.slot(address); o != nil && o.Holds(address, 1) {
		return o
	}
	return nil
}

// note records the object that a search for an address has found, and returns it.
func (r *recentObjects) note(address uint64, o *Object) *Object {
	if r.misses++; r.misses == missesBeforeCache {
		r.byAddress = new([1 << recentBits]*Object)
	}
	if r.last = o; r.byAddress != nil {
		*r.slot(address) = o
	}
	return o
}
