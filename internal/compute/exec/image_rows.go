package exec

import (
	"slices"

	"github.com/urmock/urmock/internal/compute/check"
	"github.com/urmock/urmock/internal/compute/ir"
	"github.com/urmock/urmock/internal/compute/pattern"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/internal/device/texel"
)

// maxImageSpread is how many lanes a row may span for each active one, and still be faster than
// going lane by lane.
const maxImageSpread = 16

// imageRows is a machine's working space for reading and writing images a row of lanes at a time.
// The rows that package texel sees run from the first active lane to the last.
type imageRows struct {
	texels   texel.Rows
	accesses map[*instruction]*check.Row
	access   *check.Row // that of the present instruction
	written  *texelSet  // see [imageOperation]
	fetching []int      // the active lanes whose texels are not skipped
	// These are indexed by lane. The spare rows stand in for the three coordinates and the four
	// components of a colour, where a register's own row will not do.
	offsets, words []uint64
	spare          [7][]uint64
}

// imageRow is the fast path of [machine.image], for all active lanes. It returns false if any of
// them may need a finding or an undefined value. What it has done by then, going lane by lane
// would do too.
func (m *machine) imageRow(in *instruction, call ir.Image) (done bool) {
	lanes := span{m.firstLane(), m.lastLane() + 1}
	if m.imagesByLane || m.count <= fewLanes || m.count*maxImageSpread < lanes.hi-lanes.lo || call.Op == ir.ImageReadWord || call.Op == ir.ImageWriteWord ||
		!m.isCommon(in.x) || !m.isCommon(in.y) || m.tainted && slices.ContainsFunc(in.args, m.undefined) {
		return false
	}
	bound := m.r.imageOf(m.get(in.x, lanes.lo))
	if bound.object == nil {
		return false
	}
	operation := m.r.operation(bound, call, m.get(in.y, lanes.lo))
	image := operation.Image
	if operation.problem != "" || call.Op == ir.ImageSampleFloat && (image.IsMipmap() || !m.samplesFirstLevel(in, call)) {
		return false
	}
	if call.Op == ir.ImageQuery {
		answers := queryImage(image)
		for _, result := range in.results {
			for _, lane := range m.writers(result.register) {
				m.file[result.slot(lane)] = answers[result.value.Imm]
			}
		}
		return true
	}
	m.prepareImageRows(in, bound.object)
	m.images.written = operation.written
	var coords texel.Coords
	for i := range image.Shape.Coordinates() {
		coords[i] = m.denseRow(in.args[2+i], lanes, m.images.spare[i])
	}
	if call.Op == ir.ImageWrite {
		return m.writeImageRow(in, call, image, &coords, lanes)
	}
	return m.readImageRow(in, operation.op, operation.sampler, image, &coords, lanes)
}

// samplesFirstLevel reports whether all active lanes give a sample the level 0.
func (m *machine) samplesFirstLevel(in *instruction, call ir.Image) bool {
	level := in.args[5]
	return !call.HasGradients && m.isCommon(level) && m.get(level, m.firstLane()) == 0
}

// isCommon reports whether all active lanes have the same value in a register.
func (m *machine) isCommon(r register) bool {
	first := m.get(r, m.firstLane())
	return !r.varying() || !slices.ContainsFunc(m.activeLanes(), func(lane int) bool { return m.file[r.at+lane] != first })
}

// prepareImageRows readies the working space, and all of its access that stays the same for an
// instruction.
func (m *machine) prepareImageRows(in *instruction, o *check.Object) {
	if m.images == nil {
		m.images = &imageRows{accesses: map[*instruction]*check.Row{}, offsets: make([]uint64, m.Lanes), words: make([]uint64, m.Lanes)}
		for i := range m.images.spare {
			m.images.spare[i] = make([]uint64, m.Lanes)
		}
	}
	w := m.images
	if w.accesses[in] == nil {
		w.accesses[in] = &check.Row{Word: check.Word{Site: in.site}, Addresses: pattern.Addresses{Index: w.offsets, Scale: 1}}
	}
	w.access = w.accesses[in]
	w.access.Object = o
}

// aimImageRow points the access at one word of some lanes' texels.
func (m *machine) aimImageRow(lanes pattern.Bitset, at, size int) *check.Row {
	r := m.images.access
	r.Base, r.Size, r.Lanes = r.Object.Base+uint64(at), uint64(size), m.group.Patterns.Lanes(lanes)
	return r
}

// isDense reports whether every lane between the first active one and the last is active.
func (m *machine) isDense() bool { return m.solid && len(m.spans) == 1 }

// denseRow returns a register's values for a span of lanes. An inactive lane gets the value of the
// first active one, so that it cannot be what makes a row fail.
func (m *machine) denseRow(r register, lanes span, spare []uint64) []uint64 {
	if r.varying() && m.isDense() {
		return m.row(r, lanes)
	}
	row := spare[lanes.lo:lanes.hi]
	fill(row, m.get(r, lanes.lo))
	if r.varying() {
		for _, lane := range m.activeLanes() {
			spare[lane] = m.file[r.at+lane]
		}
	}
	return row
}

func (m *machine) readImageRow(in *instruction, op ir.ImageOp, s texel.Sampler, image *texel.Image, coords *texel.Coords, lanes span) (done bool) {
	w := m.images
	inPlace := func(r register) bool { return r.varying() && m.isDense() }
	var colors texel.Colors
	for _, result := range in.results {
		if i := result.value.Imm; inPlace(result.register) {
			colors[i] = m.row(result.register, lanes)
		} else {
			colors[i] = w.spare[3+i][lanes.lo:lanes.hi]
		}
	}
	switch op {
	case ir.ImageSampleFloat:
		done = w.texels.Sample(s, image, coords, &colors, m.fetchTexels)
	case ir.ImageSampleInt:
		done = w.texels.SampleInt(s, image, coords, &colors, m.fetchTexels)
	default:
		done = w.texels.Read(image, coords, &colors, m.fetchTexels)
	}
	for _, result := range in.results {
		if done && !inPlace(result.register) {
			for _, lane := range m.writers(result.register) {
				m.file[result.slot(lane)] = w.spare[3+result.value.Imm][lane]
			}
		}
	}
	return done
}

// fetchTexels is a [texel.RowFetch] for the active lanes.
func (m *machine) fetchTexels(offsets []uint64, skips bool, at, size int, dst []uint64) bool {
	w, set, lanes, first := m.images, m.active, m.activeLanes(), m.firstLane()
	if w.written.hasAny(offsets) {
		return false
	}
	copy(w.offsets[first:], offsets)
	if skips {
		set, w.fetching = m.newSet(), w.fetching[:0]
		defer m.dropSet(set)
		for _, lane := range lanes {
			if w.offsets[lane] < texel.Skipped {
				set[uint(lane)/64] |= 1 << (uint(lane) % 64)
				w.fetching = append(w.fetching, lane)
			}
		}
		lanes = w.fetching
	}
	if len(lanes) == 0 {
		return true
	}
	words, done := w.words[:m.lanes], true
	if !m.group.LoadRow(m.aimImageRow(set, at, size), words, func(*check.Object, pattern.Bitset, uint64, *memory.Origin) { done = false }) {
		v := m.imageVector(lanes)
		m.group.Gather(v, words)
		done = len(v.Lanes) == 0
	}
	copy(dst, words[first:])
	return done
}

// imageVector returns the access in the form for the checker's next fastest path.
func (m *machine) imageVector(lanes []int) *check.Vector {
	r := m.images.access
	m.vectorAccess = check.Vector{Word: r.Word, Object: r.Object, Lanes: lanes, Addresses: r.Addresses}
	return &m.vectorAccess
}

func (m *machine) writeImageRow(in *instruction, call ir.Image, image *texel.Image, coords *texel.Coords, lanes span) (done bool) {
	w := m.images
	offsets, inside := w.texels.Offsets(image, coords)
	if !inside {
		return false
	}
	copy(w.offsets[lanes.lo:], offsets)
	w.written.add(offsets...)
	var colors texel.Colors
	for i := range colors {
		colors[i] = m.denseRow(in.args[5+i], lanes, w.spare[3+i])
	}
	count, size := image.Format.Words()
	for i, words := range w.texels.Encode(image.Format, &colors) {
		copy(w.words[lanes.lo:], words)
		switch {
		case m.group.StoreRow(m.aimImageRow(m.active, i*size, size), w.words[:m.lanes]):
		case count > 1:
			return false // Lanes that race must each write a whole texel in turn.
		default:
			m.scatterTexels(in, call)
		}
	}
	return true
}

// scatterTexels writes texels of one word in the order of the lanes.
func (m *machine) scatterTexels(in *instruction, call ir.Image) {
	for v := m.imageVector(m.activeLanes()); len(v.Lanes) > 0; v.Lanes = v.Lanes[1:] {
		m.group.Scatter(v, m.images.words[:m.lanes])
		if len(v.Lanes) == 0 {
			return
		}
		m.image(in, call, v.Lanes[0])
	}
}
