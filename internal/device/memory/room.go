package memory

// Room returns the addresses of a view of a live host block, widened by those around the block
// that belong to no allocation. Pages within them can be protected without harm to other data.
func (v View) Room() Range {
	b, room := v.Block, Range{v.Address(), v.Address() + v.Size}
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
