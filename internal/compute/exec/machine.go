package exec

import (
	"math/rand/v2"

	"github.com/urmock/urmock/internal/compute/alu"
	"github.com/urmock/urmock/internal/compute/check"
	"github.com/urmock/urmock/internal/compute/clstd"
	"github.com/urmock/urmock/internal/compute/ir"
	"github.com/urmock/urmock/internal/compute/jit"
	"github.com/urmock/urmock/internal/compute/pattern"
	"github.com/urmock/urmock/internal/device/memory"
)

// machine runs one batch at a time. A batch is one work-group, or several that do not
// synchronise with each other. Each work-item is a lane.
type machine struct {
	*code
	r     *run
	group check.Group
	first uint64 // the linear id of the batch's first work-group
	lanes int    // less than Lanes if the last batch is short

	file         []uint64
	rows         []check.Row // for each access
	vectorAccess check.Vector
	taint
	// prologueTaints is set if a value that is computed once for the launch is undefined. Each
	// batch starts with every value defined, so it must compute that one again.
	prologueTaints bool

	activity
	spareSets []pattern.Bitset

	accelerator
	schedule
	// random decides the order of lanes in an atomic, if the launch has a seed, and shuffled
	// holds that order.
	random   rand.PCG
	shuffled []int

	images     *imageRows // nil until needed
	lastEvent  uint64     // the last event given to an asynchronous copy
	printed    printBuffer
	components [3 * clstd.MaxComponents]uint64
	word       [8]byte
	bytes      []byte
	origins    []*memory.Origin
}

func (r *run) newMachine() *machine {
	m, _ := r.idle.Get().(*machine)
	if m == nil {
		m = &machine{code: r.code, file: jit.Aligned(r.slots + jit.ChunkLanes)}
		m.rows = m.newRows()
	}
	m.r, m.lanes = r, int(min(uint64(r.Lanes), r.launch.Items()))
	for _, l := range r.leaves {
		r.supply(l.value, m.row(l.register, span{0, m.lanes}))
	}
	r.startCounting(m)
	m.activateAll()
	m.execute(r.prologue)
	m.prologueTaints = m.tainted
	m.dropSet(m.active)
	return m
}

// release returns the machine to the pool for another launch.
func (m *machine) release() {
	m.group.Release()
	m.forgetObjects()
	clear(m.origins)
	m.r, m.taint = nil, taint{}
	m.idle.Put(m)
}

func (m *machine) activateAll() {
	set := m.newSet()
	set.SetRange(0, m.lanes)
	m.activate(set)
}

// begin readies the machine for the launch's next batch.
func (m *machine) begin() {
	r, size := m.r, m.groupSize
	if m.uneven {
		own := r.launch.SizeOf(r.nextID)
		size = int(own[0] * own[1] * own[2])
	}
	groups := min(uint64(m.Groups), r.end-r.next)
	m.first, m.lanes = r.next, int(groups)*size
	r.next += groups
	m.group.Start(&r.checker, m.first, m.lanes)
	m.setGroupIDs(int(groups), size)
	m.forgetTaint()
	m.random.Seed(r.launch.Seed, m.first)
	m.iterations, m.stalls, m.changed, m.tried, m.lastEvent = 0, 0, false, false, 0
	m.activateAll()
	if m.prologueTaints {
		m.execute(m.prologue)
	}
	m.ready = append(m.ready, waiting{&m.blocks[0], m.active})
}

func (m *machine) setGroupIDs(groups, size int) {
	if !m.Scattered {
		for _, l := range m.groupIDs {
			m.file[l.at] = m.r.nextID[l.value.Imm]
		}
		m.r.passGroups(m.first, uint64(groups))
		return
	}
	for i := 0; i < groups && len(m.groupIDs) > 0; i++ {
		for _, l := range m.groupIDs {
			fill(m.row(l.register, span{i * size, (i + 1) * size}), m.r.nextID[l.value.Imm])
		}
		m.r.passGroups(m.first+uint64(i), 1)
	}
}

// passGroups advances nextID over some work-groups in a row, the first of which has the given
// place in the launch.
func (r *run) passGroups(first, n uint64) {
	if r.launch.GroupOrder != nil {
		r.nextID = r.launch.GroupID(first + n)
		return
	}
	for dim := range r.nextID {
		r.nextID[dim] += n
		if r.nextID[dim] < r.extent[dim] {
			break
		}
		r.nextID[dim], n = 0, 1
	}
}

func fill(row []uint64, x uint64) {
	for i := range row {
		row[i] = x
	}
}

// row returns a register's values for some lanes, or its one value if it is uniform.
func (m *machine) row(r register, lanes span) []uint64 {
	if !r.varying() {
		return m.file[r.at : r.at+1]
	}
	return m.file[r.at+lanes.lo : r.at+lanes.hi]
}

// wholeRow returns a varying register's values, by lane.
func (m *machine) wholeRow(r register) []uint64 { return m.file[r.at : r.at+m.lanes] }

func (m *machine) get(r register, lane int) uint64 { return m.file[r.slot(lane)] }

// execute runs straight-line code for the active lanes.
func (m *machine) execute(code []instruction) {
	f := m.file
	for i := range code {
		in := &code[i]
		switch in.form {
		case binaryOnce:
			f[in.d.at] = in.Once(f[in.x.at], f[in.y.at], in.Constant)
		case ternaryOnce:
			f[in.d.at] = in.Once(f[in.x.at], f[in.y.at], f[in.z.at])
		case binaryRows:
			if m.sparse {
				for _, lane := range m.activeLanes() {
					f[in.d.at+lane] = in.Once(f[in.x.at+lane], f[in.y.slot(lane)], in.Constant)
				}
				break
			}
			for _, s := range m.spans {
				in.Binary(f[in.d.at+s.lo:in.d.at+s.hi], f[in.x.at+s.lo:in.x.at+s.hi], m.row(in.y, s))
			}
		case ternaryRows:
			if m.sparse || !m.solid && in.value.Calc.Code == alu.Call {
				for _, lane := range m.activeLanes() {
					f[in.d.at+lane] = in.Once(f[in.x.at+lane], f[in.y.at+lane], f[in.z.at+lane])
				}
				break
			}
			for _, s := range m.spans {
				in.Ternary(f[in.d.at+s.lo:in.d.at+s.hi], f[in.x.at+s.lo:], f[in.y.at+s.lo:], f[in.z.at+s.lo:])
			}
		default:
			m.perform(in)
			if m.r.failed {
				return
			}
			continue
		}
		if m.mayBeUndefined(in) {
			m.trackUndefined(in)
		}
	}
}

func (m *machine) mayBeUndefined(in *instruction) bool { return m.tainted || in.hazard != nil }

// trackUndefined marks the lanes in which an operation's result is undefined, because an operand
// was or because the operation is undefined for its operands.
func (m *machine) trackUndefined(in *instruction) {
	if m.tainted {
		m.propagate(in)
	}
	if in.hazard != nil {
		m.checkHazard(in)
	}
}

func (m *machine) perform(in *instruction) {
	switch in.op {
	case ir.Load:
		m.load(in)
	case ir.Store:
		m.store(in)
	case ir.Splat:
		m.move(in.d, in.x, !m.sparse)
	case ir.Keep:
		m.move(in.d, in.x, m.solid)
	case ir.Phi:
		m.move(in.d, in.x, m.solid || in.back && !m.sparse)
	case ir.Undef:
		m.undefine(in)
	case ir.Touch:
		m.touch(in)
	case ir.Atomic:
		m.atomic(in)
	case ir.Copy:
		m.copy(in)
	case ir.Forget:
		m.forget(in)
	case ir.CheckIndex:
		m.checkIndex(in)
	case ir.Fence:
		for _, lane := range m.activeLanes() {
			m.fence(in, lane)
		}
	case ir.Barrier:
		m.barrier(in)
	case ir.Collective:
		m.collective(in)
	default:
		m.call(in)
	}
}

// move copies a register for the active lanes. With bySpans set it copies whole spans, which
// may overwrite inactive lanes.
func (m *machine) move(dst, src register, bySpans bool) {
	switch {
	case !dst.varying():
		m.file[dst.at] = m.file[src.at]
	case !bySpans:
		f := m.file
		for _, lane := range m.activeLanes() {
			f[dst.at+lane] = f[src.slot(lane)]
		}
	case src.varying():
		for _, s := range m.spans {
			copy(m.file[dst.at+s.lo:dst.at+s.hi], m.file[src.at+s.lo:])
		}
	default:
		for _, s := range m.spans {
			fill(m.file[dst.at+s.lo:dst.at+s.hi], m.file[src.at])
		}
	}
	if m.tainted {
		m.moveTaint(dst, src)
	}
}
