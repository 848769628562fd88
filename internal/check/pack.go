package check

// Stamps take up to 16 times the room of the words that they are about. But
// neighbouring words are mostly touched by neighbouring work-items, and then left
// alone, so the stamps of older tiles are packed as arithmetic progressions.
const (
	maxUnpacked   = 32 // tiles of a store
	maxUnpackings = 2  // of a tile; after that it stays as it is
	minMeanRun    = 8  // cells; less does not pay
)

// run is stamps that differ by a constant. All of them are zero, or none.
type run struct {
	first, step stamp
	count       int
}

// packedCells holds the runs of each of [tile.plainCells].
type packedCells [4][]run

// plainCells returns the cells of plain accesses, with first[kind] at that kind.
func (t *tile) plainCells() [4]*[]stamp {
	return [4]*[]stamp{&t.first[Read], &t.first[Write], &t.second[Read], &t.second[Write]}
}

// makeRoomFor notes that a tile is in use, and packs the oldest if there are many.
func (s *store) makeRoomFor(t *tile) {
	if s.space != Global || s.readOnly || s.alone || t.unpackings >= maxUnpackings {
		return
	}
	if s.unpacked = append(s.unpacked, t); len(s.unpacked) > maxUnpacked {
		s.unpacked[0].pack()
		s.unpacked = s.unpacked[1:]
	}
}

func (t *tile) pack() {
	if t.first[AtomicRead] != nil || t.first[AtomicWrite] != nil {
		return
	}
	packed := new(packedCells)
	for i, cells := range t.plainCells() {
		if packed[i] = runsOf(*cells); packed[i] == nil && *cells != nil {
			return
		}
	}
	for _, cells := range t.plainCells() {
		if *cells != nil {
			t.store.spare, *cells = append(t.store.spare, *cells), nil
		}
	}
	t.packed = packed
}

// runsOf returns nil if the runs are too short.
func runsOf(cells []stamp) (runs []run) {
	for most := len(cells) / minMeanRun; len(cells) > 0; {
		if len(runs) == most {
			return nil
		}
		r := run{first: cells[0], count: 1}
		if len(cells) > 1 && r.first != 0 {
			r.step = cells[1] - r.first
		}
		for next := r.first + r.step; r.count < len(cells) && cells[r.count] == next && (next != 0 || r.step == 0); next += r.step {
			r.count++
		}
		runs, cells = append(runs, r), cells[r.count:]
	}
	return runs
}

func (t *tile) unpack() {
	for i, cells := range t.plainCells() {
		if t.packed[i] == nil {
			continue
		}
		*cells = t.newCells()[:0]
		for _, r := range t.packed[i] {
			for j := range stamp(r.count) {
				*cells = append(*cells, r.first+j*r.step)
			}
		}
	}
	t.packed = nil
	t.unpackings++
}
