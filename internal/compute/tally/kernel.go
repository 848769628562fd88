package tally

import (
	"slices"

	"github.com/urmock/urmock/coverage"
	"github.com/urmock/urmock/internal/compute/check"
	"github.com/urmock/urmock/internal/compute/ir"
	"github.com/urmock/urmock/internal/compute/kernelname"
	"github.com/urmock/urmock/internal/compute/spirv"
)

// Meter is a transfer whose size or address space is known only when it runs. The executor adds
// its bytes to the counter [Meter.In] that space.
type Meter struct {
	Pointer *ir.Value
	// Size is in bytes, unless Bytes gives it.
	Size  uint64
	Bytes *ir.Value
	first Counter
}

// spaces are those that a pointer can tell apart, in the order of a meter's counters.
var spaces = [...]check.Space{check.Global, check.Local, check.Private}

// In returns the counter for the memory that a pointer is into.
func (m *Meter) In(pointer uint64) Counter {
	for i, space := range spaces {
		if pointer>>check.SpaceShift == space.Tag() {
			return m.first + Counter(i)
		}
	}
	return m.first
}

// drafter draws up the sheet of a compiled kernel.
type drafter struct {
	*index
	plan *ir.Plan
	// kept has the instructions that optimisation has left.
	kept   map[*ir.Value]bool
	meters map[*ir.Value][]Meter
	copies map[inlinedLine]int // the index in [line.Copies]
	owners map[*ir.Place]*line // by the place of a call
}

// inlinedLine is a line in one call of its function.
type inlinedLine struct {
	frame
	call *ir.Place
}

// ofKernel returns the sheet of a kernel that was lowered with probes and has been legalized,
// and the meters that go with some of its instructions.
func ofKernel(symbol string, f *ir.Func, plan *ir.Plan) (*Sheet, map[*ir.Value][]Meter) {
	d := drafter{
		index: newIndex(), plan: plan, kept: map[*ir.Value]bool{}, meters: map[*ir.Value][]Meter{},
		copies: map[inlinedLine]int{}, owners: map[*ir.Place]*line{},
	}
	d.sheet.Kernel, d.sheet.Counters = kernelname.Short(symbol), int(Exit(len(f.Blocks), 0))
	for v := range f.Values {
		if v.Op >= ir.Load {
			d.kept[v] = true
		}
	}
	for _, b := range f.Blocks {
		for _, p := range b.Probes {
			d.add(p, passes(b.Index))
		}
		if len(b.Succs) < 2 || b.Ways[0].Kind == 0 && b.Ways[1].Kind == 0 {
			continue
		}
		for edge, p := range b.Ways {
			d.add(p, only(Exit(b.Index, edge)))
		}
		d.charge(b.Place, only(Splits(b.Index)), coverage.Counts{DivergentBranches: 1})
	}
	return &d.sheet, d.meters
}

// add notes what a probe stands for, which happens once for each unit of a sum.
func (d *drafter) add(p ir.Probe, times sum) {
	switch p.Kind {
	case ir.Executes:
		d.hit(p.Place, times)
		each := coverage.Counts{Instructions: 1}
		if op := p.Place.Value.Op; op == spirv.OpControlBarrier || op == spirv.OpControlBarrierWaitINTEL {
			each.Barriers = 1
		}
		d.charge(p.Place, times, each)
	case ir.GoesWay:
		if ways := d.ways(p.Place.Value); ways != nil {
			ways[p.Way] = append(ways[p.Way], times)
		}
	case ir.Accesses:
		d.access(p.Effect, times)
	}
}

// hit notes that a block holds code of an instruction's lines.
func (d *drafter) hit(at *ir.Place, block sum) {
	for _, f := range d.frames(at.Value) {
		key := inlinedLine{f, at.Caller}
		key.calls = false
		i, known := d.copies[key]
		switch {
		case !known:
			d.copies[key], f.Copies = len(f.Copies), append(f.Copies, []sum{block})
		case f.calls: // The callee's later blocks may be loops, which the line has not repeated.
		case f.Copies[i][len(f.Copies[i])-1] != block:
			f.Copies[i] = append(f.Copies[i], block)
		}
	}
}

// owner returns the innermost of the user's own lines that lead to a place, or nil.
func (d *drafter) owner(at *ir.Place) *line {
	if own := d.frames(at.Value); len(own) > 0 {
		return own[0].line
	}
	l, known := d.owners[at.Caller]
	if !known && at.Caller != nil {
		l = d.owner(at.Caller)
		d.owners[at.Caller] = l
	}
	return l
}

// charge adds work to the line that owns a place.
func (d *drafter) charge(at *ir.Place, times sum, each coverage.Counts) {
	terms := &d.sheet.Unplaced
	if l := d.owner(at); l != nil {
		terms = &l.Work
	}
	if last := len(*terms) - 1; last >= 0 && (*terms)[last].Times == times {
		(*terms)[last].Each = (*terms)[last].Each.Plus(each)
		return
	}
	*terms = append(*terms, term{times, each})
}

// transfer is one direction of an access.
type transfer struct {
	*ir.Value
	Meter
	writes bool
}

func (d *drafter) access(v *ir.Value, times sum) {
	switch image, _ := v.Detail.(ir.Image); {
	case v.Op == ir.Atomic:
		d.charge(v.Place, times, coverage.Counts{Atomics: 1})
	case v.Op == ir.Copy:
		const size, roots = 2, 3
		d.transfer(transfer{v, Meter{Pointer: v.Args[roots], Bytes: v.Args[size]}, true}, times)
		d.transfer(transfer{v, Meter{Pointer: v.Args[roots+1], Bytes: v.Args[size]}, false}, times)
	case v.Op != ir.Call:
		d.transfer(transfer{v, Meter{Pointer: v.Args[0], Size: v.Access().Size}, v.Op == ir.Store}, times)
	case image.Op.Writes():
		d.charge(v.Place, times, coverage.Counts{Image: coverage.Traffic{Written: 1}})
	case image.Op != ir.ImageQuery:
		d.charge(v.Place, times, coverage.Counts{Image: coverage.Traffic{Read: 1}})
	}
}

func (d *drafter) transfer(t transfer, times sum) {
	if t.Bytes != nil && t.Bytes.Op == ir.Const {
		t.Size, t.Bytes = t.Bytes.Imm, nil
	}
	if space, known := d.spaceOf(t); known && t.Bytes == nil {
		d.charge(t.Place, times, t.bytesIn(space).Times(t.Size))
		return
	}
	t.first = Counter(d.sheet.Counters)
	d.sheet.Counters += len(spaces)
	d.meters[t.Value] = append(d.meters[t.Value], t.Meter)
	for i, space := range spaces {
		d.charge(t.Place, only(t.first+Counter(i)), t.bytesIn(space))
	}
}

// spaceOf returns the memory that a transfer is in, if that is the same whenever it runs.
func (d *drafter) spaceOf(t transfer) (_ check.Space, known bool) {
	switch a := t.Access(); {
	case !d.kept[t.Value]: // Its variable has become a value.
		return check.Private, true
	case t.Pointer.Op == ir.Variable:
		return t.Pointer.Storage().Space, true
	case a != nil && a.NamesSpace:
		return a.Space, true
	}
	// The host can give a kernel no pointer to a local or private variable.
	return check.Global, t.Pointer.Op == ir.Input || t.Pointer.Op == ir.Const || len(d.plan.Variables) == 0
}

// bytesIn returns the work of moving one byte.
func (t transfer) bytesIn(space check.Space) (c coverage.Counts) {
	traffic := &c.Global
	switch {
	case space == check.Local:
		traffic = &c.Local
	case space == check.Private:
		traffic = &c.Private
	case !t.writes && slices.ContainsFunc(t.Place.Value.Args, isConstantPointer): // No generic pointer can be one.
		traffic = &c.Constant
	}
	if t.writes {
		traffic.Written = 1
	} else {
		traffic.Read = 1
	}
	return c
}

func isConstantPointer(v *spirv.Value) bool {
	return v.Type.Kind == spirv.KindPointer && v.Type.Storage == spirv.StorageClassUniformConstant
}
