package handles

// Identity lets a table in another process act for this one. Both then give the same handles
// to the adapter, platforms and devices, and different handles to all other objects.
type Identity struct {
	// Hardware is the tag for the handles that they share, and Own the tag for the rest.
	Hardware, Own uint32
}

// StandIn returns a new identity for a table that stands in for this one.
func (f friends) StandIn() Identity {
	f.table.hasStandIns.Store(true)
	return Identity{f.table.identity.Hardware, nextTag()}
}

// Assume gives the table an identity. Call it before the table is used.
func (f friends) Assume(identity Identity) { f.table.identity = identity }

// Owns reports whether h is from the table with this identity, and from no other.
func (id Identity) Owns(h Handle) bool { return h.Kind() > Device && h.tag()&^dummyTag == id.Own }

// Owns reports whether h is from the table, and from no table that stands in for it.
func (f friends) Owns(h Handle) bool { return f.table.identity.Owns(h) }

// IsTestsDummy reports whether h is a dummy of the table that this one stands in for.
func (f friends) IsTestsDummy(h Handle) bool { return h.tag() == f.table.identity.Hardware|dummyTag }

// HandleOf returns the handle that the table gives to the object of a kind with a serial.
func (f friends) HandleOf(kind Kind, serial uint64) Handle {
	return makeHandle(f.table.identity.tagFor(kind), kind, serial)
}

func (id Identity) isOwnDummy(h Handle) bool { return h.tag() == id.Own|dummyTag }

func (id Identity) tagFor(kind Kind) uint32 {
	if kind <= Device {
		return id.Hardware
	}
	return id.Own
}

// A tag is a fixed prefix, the number of a table, and a bit that is set for a dummy. No address
// and no small number has the prefix, so neither passes for a handle.
const (
	prefixShift = tagBits - 3
	tagPrefix   = 0b011
	dummyTag    = 1
)

func nextTag() uint32 { return tagPrefix<<prefixShift | lastTag.Add(1)<<1%(1<<prefixShift) }
