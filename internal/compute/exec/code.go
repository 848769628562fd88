package exec

import (
	"fmt"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/urmock/urmock/internal/compute/alu"
	"github.com/urmock/urmock/internal/compute/check"
	"github.com/urmock/urmock/internal/compute/ir"
	"github.com/urmock/urmock/internal/compute/kernelname"
	"github.com/urmock/urmock/internal/device/launch"
)

// maxSlots limits the size of a machine's register file.
const maxSlots = 1 << 25

// maxVariableBytes limits a machine's local and private memory.
const maxVariableBytes = 1 << 30

func variableBytes(plan *ir.Plan) (bytes uint64) {
	for _, v := range plan.Variables {
		bytes += v.Storage().Size * uint64(plan.Copies(v))
	}
	return bytes
}

// code is a kernel compiled for one shape of launch.
type code struct {
	*ir.Plan
	kernel       *kernel
	atomicsOrder bool
	groupSize    int
	uneven       bool // some work-groups are smaller than others
	shuffles     bool // some collective depends on which lanes are active together

	leaves       []leaf // values that are set once for each launch
	groupIDs     []leaf // values that are set for each batch
	prologue     []instruction
	blocks       []block
	scalarCode   func() *scalarCode // built on first use
	tiering      ir.Tiering
	size         uint64 // in instructions
	rowTier      tier[machineCode]
	loneTier     tier[segments]
	imagesByLane bool        // see [ir.Debug]
	everyLane    []int       // 0, 1, 2, ...
	places       []*ir.Place // by site, from 1
	// These are the memory that the kernel reads, writes, and accesses non-atomically.
	read, written, nonAtomic targets

	counting *counting // nil unless its launches are counted

	conduct launch.Conduct
	// channels are the roots of the pointers through which it may talk to the host.
	channels []*ir.Value
	// work is that of its launches so far, which decides when they get wider batches.
	work atomic.Uint64

	// estimate is a rough count of the steps that one work-item takes.
	estimate uint64
	// serial is set if launches must not be split across cores, because the order of
	// work-groups could be observed or a split launch has failed.
	serial atomic.Bool

	assignments                []register // by value
	registers, slots, accesses int
	idle                       sync.Pool // of *machine
}

type leaf struct {
	value *ir.Value
	register
}

type block struct {
	index     int
	code      []instruction
	steps     uint64
	gate      ir.Scope // the lanes that must all arrive before it runs; Active if it need not wait
	root      bool     // it starts with a root barrier
	edges     []edge
	cond      register
	condValue *ir.Value
	site      check.Site
}

type edge struct {
	to    *block
	index int           // below twice the number of blocks
	moves []instruction // those that cannot be done before the branch
	polls bool
}

// form says how an instruction is dispatched. The first four are calculations, done either
// once for a uniform result or on rows with a value for each lane.
type form uint8

const (
	binaryOnce form = iota
	binaryRows
	ternaryOnce
	ternaryRows
	loading
	storing
	other
)

type instruction struct {
	form        form
	op          ir.Op
	site        check.Site
	d, x, y, z  register
	alu.Routine // the calculation, or the operator of an atomic or a collective

	hazard  *alu.Hazard // nil unless a calculation's result may be undefined
	value   *ir.Value
	args    []register
	results []leaf
	access  *ir.Access
	word    check.Word
	update  *check.Update // nil unless it is an atomic that a part of a launch can postpone
	from    *ir.Value     // what a phi is set to
	back    bool          // that is for a loop's next iteration
	cache   int           // index of its entry in machine.rows
}

type generator struct {
	*code
	*allocator
	sites  map[*ir.Place]check.Site
	listed map[*ir.Value]bool
	// outlive marks, by ID, the values that may be read after their loop's back edge is decided.
	outlive  []bool
	raceFree map[*ir.Value]bool
}

func generate(k *kernel, f *ir.Func, plan *ir.Plan, subGroupSize int) (*code, error) {
	if variableBytes(plan) > maxVariableBytes {
		return nil, fmt.Errorf("the local and private variables of %d work-items are over the limit of %d bytes", plan.Lanes, maxVariableBytes)
	}
	hoisted := plan.Legalize(f)
	c := &code{Plan: plan, kernel: k, groupSize: plan.Lanes / plan.Groups, atomicsOrder: f.AtomicsOrder, blocks: make([]block, len(f.Blocks))}
	g := generator{code: c, allocator: allocate(f, plan.Lanes), sites: map[*ir.Place]check.Site{}, listed: map[*ir.Value]bool{}}
	c.assignments, c.tiering, c.imagesByLane = g.allocator.registers, f.MachineCode, f.ImagesByLane
	if k.program.book != nil {
		g.placeCounters(f, subGroupSize)
	}
	for _, v := range hoisted {
		c.prologue = append(c.prologue, g.instruction(v))
	}
	g.outlive, g.raceFree = outliveTheirLoops(f), raceFreeReads(plan, f)
	for _, b := range f.Blocks {
		g.block(b)
		c.size += uint64(len(b.Code))
	}
	uses := c.countUses()
	for _, b := range f.Blocks {
		c.survey(b, uses)
	}
	c.scalarCode, c.everyLane = sync.OnceValue(c.newScalarCode), make([]int, plan.Lanes)
	for lane := range c.everyLane {
		c.everyLane[lane] = lane
	}
	c.registers, c.slots = g.count, max(g.allocator.slots, 1)
	if c.slots > maxSlots {
		return nil, fmt.Errorf("a work-group is over the limit of %d values at once", maxSlots)
	}
	return c, nil
}

func (g *generator) register(v *ir.Value) register {
	r := g.of(v)
	if v.Op <= ir.Variable && !g.listed[v] {
		g.listed[v] = true
		if v.Invariant() {
			g.leaves = append(g.leaves, leaf{v, r})
		} else {
			g.groupIDs = append(g.groupIDs, leaf{v, r})
		}
	}
	return r
}

func (g *generator) site(place *ir.Place) check.Site {
	if place != nil && g.sites[place] == 0 && len(g.places) < math.MaxUint16 {
		g.places = append(g.places, place)
		g.sites[place] = check.Site(len(g.places))
	}
	return g.sites[place]
}

func (g *generator) block(b *ir.Block) {
	out := &g.blocks[b.Index]
	*out = block{index: b.Index, steps: 1, gate: ir.Active, site: g.site(b.Place)}
	if len(b.Code) > 0 && !g.Lockstep && g.Lanes > 1 {
		out.gate = b.Code[0].Gate()
	}
	if len(b.Code) > 0 && b.Code[0].IsRootBarrier() {
		out.gate, out.root = ir.WorkGroup, true
	}
	for _, v := range b.Code {
		if v.IsResult() {
			call := &out.code[len(out.code)-1]
			call.results = append(call.results, leaf{v, g.register(v)})
			continue
		}
		out.code = append(out.code, g.meters(v)...)
		out.code, out.steps = append(out.code, g.instruction(v)), out.steps+stepsOf(v)
	}
	if b.Cond != nil {
		out.cond, out.condValue = g.register(b.Cond), b.Cond
	}
	for _, next := range b.Succs {
		back := next.Index <= b.Index
		e := edge{to: &g.blocks[next.Index], index: 2*b.Index + len(out.edges), polls: back && next.Loop.Polls}
		i := slices.Index(next.Preds, b)
		for _, phi := range next.Phis {
			from := phi.Args[i]
			if from == phi {
				continue
			}
			// A move that no other path would notice is part of the block, where it can join the
			// calculation of its value.
			move := instruction{form: other, op: ir.Phi, value: phi, from: from, back: back, d: g.register(phi), x: g.register(from)}
			if len(b.Succs) == 1 || back && !next.Loop.Irreducible && !g.outlive[phi.ID] {
				out.code = append(out.code, move)
			} else {
				e.moves = append(e.moves, move)
			}
			out.steps++
		}
		out.edges = append(out.edges, e)
	}
}

func outliveTheirLoops(f *ir.Func) []bool {
	outlive := make([]bool, f.NumValues)
	use := func(v *ir.Value, in *ir.Block) {
		if v.Op == ir.Phi && v.Block.Loop != nil && !v.Block.Loop.Contains(in) {
			outlive[v.ID] = true
		}
	}
	for v := range f.Values {
		for _, arg := range v.Args {
			use(arg, v.Block)
		}
	}
	for _, b := range f.Blocks {
		if b.Cond != nil {
			outlive[b.Cond.ID] = true
		}
	}
	return outlive
}

// stepsOf weighs an instruction by roughly how long it takes, so that the step budget runs out
// after a similar time whatever a kernel does.
func stepsOf(v *ir.Value) uint64 {
	switch {
	case v.Op == ir.Call:
		return 128
	case v.Is(alu.Call):
		return 16
	case v.Op >= ir.Load:
		return 6
	}
	return 1
}

func (g *generator) instruction(v *ir.Value) instruction {
	in := instruction{form: other, op: v.Op, value: v, access: v.Access()}
	if v.Bits != 0 {
		in.d = g.register(v)
	}
	for _, arg := range v.Args {
		if arg.Bits != 0 {
			in.args = append(in.args, g.register(arg))
		}
	}
	if n := len(in.args); n > 0 {
		in.x, in.y, in.z = in.args[0], in.args[min(1, n-1)], in.args[min(2, n-1)]
	}
	if v.Op >= ir.Load {
		in.site = g.site(v.Place)
	}
	switch v.Op {
	case ir.Calc:
		in.Routine, in.hazard = v.Calc.Routine(), v.Hazard()
		switch {
		case in.Binary != nil && v.Varying:
			in.form = binaryRows
		case in.Binary != nil:
			in.form = binaryOnce
		case v.Varying:
			in.form = ternaryRows
		default:
			in.form = ternaryOnce
		}
	case ir.Load:
		in.form = loading
	case ir.Store:
		in.form = storing
	case ir.Atomic:
		in.Routine = in.access.Combine.Routine()
		g.noteRelaxed(&in)
	case ir.Fence:
		g.noteFence(&in)
	case ir.Collective:
		collective, _ := v.Detail.(*ir.CollectiveOp)
		in.Routine, g.shuffles = collective.Combine.Routine(), g.shuffles || collective.Scope == ir.Active
	}
	if in.access != nil {
		in.cache, in.word = g.accesses, check.Word{Size: in.access.Size, Align: in.access.Align, Site: in.site, Unrecorded: in.access.MaybeUnused || g.raceFree[v]}
		g.accesses++
	}
	g.noteTargets(v)
	return in
}

func (c *code) name() string { return kernelname.Short(c.kernel.info.Name) }
