package memory

// Range is the bytes from Start up to, but not including, End.
type Range struct{ Start, End uint64 }

// IsEmpty reports whether the range has no bytes.
func (r Range) IsEmpty() bool { return r.Start >= r.End }

// Range returns the view's offsets in its block.
func (v View) Range() Range { return Range{v.Offset, v.Offset + v.Size} }
