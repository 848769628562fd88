package handles

// Identity lets a table in another process act for this one. Both then give the same handles
// to the adapter, platforms and devices, and different handles to all other objects.
type Identity struct {
	// Hardware is the tag for the handles that they share, and Own the tag for the rest.
	Hardware, Own uint32
}

// StandIn returns a new identity for a table that stands in for t.
func (t *Table) StandIn() Identity { return Identity{t.identity.Hardware, nextTag()} }

// Assume gives t an identity. Call it before the table is used.
func (t *Table) Assume(identity Identity) { t.identity = identity }

// Owns reports whether h is from the table with this identity, and from no other.
func (id Identity) Owns(h Handle) bool { return h.Kind() > Device && h.tag() == id.Own }

// Owns reports whether h is from t, and from no table that stands in for it.
func (t *Table) Owns(h Handle) bool { return t.identity.Owns(h) }

func (id Identity) tagFor(kind Kind) uint32 {
	if kind <= Device {
		return id.Hardware
	}
	return id.Own
}

func nextTag() uint32 { return lastTag.Add(1)%(1<<tagBits-1) + 1 }
