package memory

// Range is the bytes from Start up to, but not including, End.
type Range struct{ Start, End uint64 }

// IsEmpty reports whether the range has no bytes.
func (r Range) IsEmpty() bool { return r.Start >= r.End }

// Range returns the view's offsets in its block.
func (v View) Range() Range { return Range{v.Offset, v.Offset + v.Size} }

// Overlaps reports whether each of two ranges starts before the other ends.
func (r Range) Overlaps(other Range) bool { return r.Start < other.End && other.Start < r.End }

// Addresses returns the addresses of the view's bytes.
func (v View) Addresses() Range { return Range{v.Address(), v.Address() + v.Size} }

// Addresses returns the addresses of the block's bytes.
func (b *Block) Addresses() Range { return b.View().Addresses() }

// Room returns the addresses of a view of a live host block, widened by those around the block
// that belong to no allocation. Pages within them can be protected without harm to other data.
func (v View) Room() Range {
	b, room := v.Block, v.Addresses()
	if b.backing == nil {
		return room
	}
	if v.Offset == 0 {
		room.Start = b.addressRange.Start
	}
	if v.Offset+v.Size == b.size {
		room.End = b.addressRange.Start + uint64(cap(b.backing))
	}
	return room
}
