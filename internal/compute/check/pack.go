package check

import "slices"

// Shadow cells take up to 16 times the space of the memory that they describe. But
// neighbouring words are mostly accessed by neighbouring work-items and then left alone, so
// the cells of older tiles are compressed into arithmetic progressions: one for an array of
// words, and several interleaved ones for an array of structs.
const (
	maxUnpacked   = 32  // tiles of one store that stay uncompressed
	maxUnpackings = 2   // times a tile is unpacked before it is left that way
	minMeanRun    = 8   // cells per stored stamp, below which packing does not pay
	maxPeriod     = 256 // cells
)

// run is a sequence of cells in which each holds step more than the cell one period earlier,
// or zero if that cell is zero.
type run struct {
	step  stamp
	count int
}

// progressions is a compressed array of shadow cells.
type progressions struct {
	period int
	runs   []run
	heads  []stamp // the first period of each run
}

// packedCells holds the compressed form of each array in [tile.plainCells].
type packedCells [4]progressions

// plainCells returns the shadow cells of non-atomic accesses. Index Read and index Write are
// the first slots of those kinds.
func (t *tile) plainCells() [4]*[]stamp {
	return [4]*[]stamp{&t.first[Read], &t.first[Write], &t.second[Read], &t.second[Write]}
}

// makeRoomFor notes that a tile is in use, and packs the oldest if there are many.
func (s *store) makeRoomFor(t *tile) {
	if s.space != Global || s.readOnly || s.singleItem || s.atomic || t.unpackings >= maxUnpackings {
		return
	}
	s.unpacked = append(s.unpacked, t)
	if len(s.unpacked) > maxUnpacked {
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
		if period := periodOf(*cells); !packed[i].fill(*cells, period) && (period == 1 || !packed[i].fill(*cells, 1)) {
			return
		}
	}
	for _, cells := range t.plainCells() {
		t.store.recycle(*cells, t.shift)
		*cells = nil
	}
	t.packed, t.visit = packed, visit{}
}

// periodOf guesses how many cells lie between the same access of neighbouring work-items.
func periodOf(cells []stamp) int {
	cells = cells[:min(len(cells), maxPeriod+1)]
	for i, s := range cells {
		if s != 0 {
			return max(1, slices.Index(cells[i:], s+laneUnit))
		}
	}
	return 1
}

// fill compresses cells into p. It returns false if the runs are too short to save space.
func (p *progressions) fill(cells []stamp, period int) bool {
	*p = progressions{period: period}
	for most := len(cells) / minMeanRun; len(cells) > 0; {
		head := cells[:min(period, len(cells))]
		if len(p.heads)+len(head) > most {
			return false
		}
		r := runAfter(cells, len(head))
		p.runs, p.heads, cells = append(p.runs, r), append(p.heads, head...), cells[r.count:]
	}
	return true
}

// runAfter returns the longest run that starts with the first period of cells.
func runAfter(cells []stamp, period int) run {
	var step stamp
	later := cells[period:]
	for i, s := range later[:min(period, len(later))] {
		if cells[i] != 0 {
			step = s - cells[i]
			break
		}
	}
	for i, s := range later {
		if earlier := cells[i]; s != earlier.after(step) || s == 0 && earlier != 0 {
			return run{step, period + i}
		}
	}
	return run{step, len(cells)}
}

func (s stamp) after(step stamp) stamp {
	if s == 0 {
		return 0
	}
	return s + step
}

// all yields each run with its first period.
func (p *progressions) all(yield func([]stamp, run) bool) {
	heads := p.heads
	for _, r := range p.runs {
		n := min(p.period, r.count)
		if !yield(heads[:n], r) {
			return
		}
		heads = heads[n:]
	}
}

func (t *tile) unpack() {
	for i, cells := range t.plainCells() {
		if t.packed[i].runs == nil {
			continue
		}
		*cells = t.newCells()
		rest := *cells
		for head, r := range t.packed[i].all {
			for j := copy(rest, head); j < r.count; j++ {
				rest[j] = rest[j-len(head)].after(r.step)
			}
			rest = rest[r.count:]
		}
	}
	t.packed = nil
	t.unpackings++
}
