package pattern

// Access is the words of some of a pattern's lanes, with their offsets counted from Base.
type Access struct {
	*Pattern
	Lanes *Lanes
	Base  int64
}

// Offset returns the offset of a lane's word.
func (a *Access) Offset(lane int) int64 { return a.Base + a.offsets[lane] }

func (a *Access) word(lane int) Span { return Span{a.Offset(lane), a.Offset(lane) + a.size} }

func (a *Access) isWhole() bool { return a.Lanes.Count == a.known.Count }

// Extent returns a span that holds all the words, and may be wider than it need be.
func (a *Access) Extent() Span {
	if !a.linear {
		return a.extent.moved(a.Base)
	}
	first, last := a.Base+a.offsets[a.Lanes.First], a.Base+a.offsets[a.Lanes.Last]
	return Span{min(first, last), max(first, last) + a.size}
}

// Fits reports whether the addresses of all the words lie in a span, and are multiples of a power
// of two. Addresses are offsets without the stride between the copies of a variable.
func (a *Access) Fits(room Span, align uint64) bool {
	return (a.alignment|uint64(a.Base))&(align-1) == 0 && (room.Holds(a.reach.moved(a.Base)) || room.Holds(a.activeReach()))
}

func (a *Access) activeReach() Span {
	if a.linear && a.stride.Distance == 0 {
		return a.Extent()
	}
	return a.spanOf(a.relative, a.Lanes).moved(a.Base)
}

// IsUniform reports whether all lanes access the same word.
func (a *Access) IsUniform() bool { return a.linear && a.step == 0 }

// Solid returns the bytes that the access would touch if each word were width bytes long, and
// whether they are sure to have no gaps.
func (a *Access) Solid(width int64) (Span, bool) {
	if !a.linear || a.step != 0 && a.Lanes.Count > 1 && (max(a.step, -a.step) > width || !a.Lanes.isSolid()) {
		return Span{}, false
	}
	extent := a.Extent()
	extent.End += width - a.size
	return extent, true
}
