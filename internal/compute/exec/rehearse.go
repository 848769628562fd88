package exec

import (
	"slices"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/compute/check"
	"github.com/urmock/urmock/internal/compute/ir"
	"github.com/urmock/urmock/internal/compute/spirv"
	"github.com/urmock/urmock/internal/device/launch"
)

// Rehearsal is a kernel compiled for launches that change no memory and can be repeated, which
// is what a debugger looks at. The real launch runs afterwards, as it would have without one.
type Rehearsal struct {
	code  *code
	shape shape
}

// Observer follows a rehearsal. A method that returns false ends it.
type Observer interface {
	// Reached is called when the active lanes reach an [ir.Pause].
	Reached(b Batch, mark any) bool
	// Writes is called before the active lanes write to memory, and again with done set.
	Writes(b Batch, w Write, done bool) bool
	// Found is called in the middle of a lane's fault.
	Found(b Batch, lane int, f finding.Finding) bool
}

// Entry returns the entry point of a SPIR-V kernel and its module, and nil for any other kernel.
func Entry(of launch.Kernel) (*spirv.Kernel, *spirv.Module) {
	if k, ok := of.(*kernel); ok {
		return k.entry, k.program.module
	}
	return nil, nil
}

// NewRehearsal compiles a kernel that has an [Entry] for a launch. If instrumenter is nil, it runs
// as machine code, and tells its observer only of findings.
func NewRehearsal(of launch.Kernel, l *launch.Launch, instrumenter ir.Instrumenter) (*Rehearsal, error) {
	k := of.(*kernel)
	// A program of its own keeps the rehearsal out of the kernel's counts.
	p := &Program{Debug: k.program.Debug, module: k.program.module, addresses: k.program.addresses}
	if instrumenter != nil {
		p.Debug.Instrumenter, p.Debug.MachineCode = instrumenter, ir.Never
	}
	twin := &kernel{program: p, entry: k.entry, info: k.info, rules: k.rules, variables: k.variables, err: k.err}
	c, err := twin.compile(l)
	if err != nil {
		return nil, err
	}
	for i := 0; instrumenter != nil && i < len(c.blocks); i++ {
		c.blocks[i].watchWrites()
	}
	return &Rehearsal{c, shapeOf(l, batchLanes)}, nil
}

// Suits reports whether another launch of the same kernel can use the rehearsal.
func (h *Rehearsal) Suits(l *launch.Launch) bool {
	return l.Items() <= launch.MaxItems && shapeOf(l, batchLanes) == h.shape
}

// watchWrites puts a pause on each side of each write, and takes the observers out of the steps
// that count towards a hang.
func (b *block) watchWrites() {
	var code []instruction
	for _, in := range b.code {
		if in.op != ir.Phi && in.value.Observes() {
			b.steps -= stepsOf(in.value)
		}
		if in.op != ir.Store && in.op != ir.Atomic && in.op != ir.Copy {
			code = append(code, in)
			continue
		}
		pause := func(done bool) instruction {
			return instruction{form: other, op: ir.Call, value: &ir.Value{Op: ir.Call, Detail: ir.Pause{Mark: writeMark{&in, done}}}}
		}
		code = append(code, pause(false), in, pause(true))
	}
	b.code = code
}

type writeMark struct {
	in   *instruction
	done bool
}

// Run rehearses a launch. The observer may be nil.
func (h *Rehearsal) Run(original *launch.Launch, observer Observer) (out launch.Outcome) {
	l := *original
	l.HostCanAct, l.Output, l.ITT, l.Ended = nil, nil, nil, nil
	r := h.code.newRun(&l, &out)
	r.observer = observer
	r.checker.Rehearse(r.found)
	defer check.Abandon([]*check.Checker{&r.checker})
	r.execute()
	return out
}

func (r *run) found(f finding.Finding, group, lane uint64) {
	if m := r.running; r.observer != nil && !r.observer.Found(Batch{m}, int((group-m.first)*r.launch.GroupSize()+lane), f) {
		r.failed = true
	}
}

func (m *machine) pause(p ir.Pause) {
	var goOn bool
	if w, isWrite := p.Mark.(writeMark); isWrite {
		goOn = m.r.observer.Writes(Batch{m}, Write{m, w.in}, w.done)
	} else {
		goOn = m.r.observer.Reached(Batch{m}, p.Mark)
	}
	m.r.failed = m.r.failed || !goOn
}

// Batch is the work-groups that a rehearsal is running, while it waits for its observer.
type Batch struct{ m *machine }

// First returns the place in the launch of the batch's first work-group.
func (b Batch) First() uint64 { return b.m.first }

// Lanes returns the number of work-items.
func (b Batch) Lanes() int { return b.m.lanes }

// Active returns the lanes that are running, in order. The caller must not keep the slice.
func (b Batch) Active() []int { return b.m.activeLanes() }

// AtGate reports whether a lane waits for others at a barrier or a collective.
func (b Batch) AtGate(lane int) bool {
	return slices.ContainsFunc(slices.Concat(b.m.parked, b.m.ready), func(w waiting) bool { return w.block.gate != ir.Active && w.lanes.Has(lane) })
}

// Group returns the state of the work-groups' memory.
func (b Batch) Group() *check.Group { return &b.m.group }

// Addresses returns the addresses of the local and private variables.
func (b Batch) Addresses() map[*ir.Storage]uint64 {
	addresses := map[*ir.Storage]uint64{}
	for v, variable := range b.m.r.variables {
		addresses[v.Storage()] = variable.Address
	}
	return addresses
}

// Write is a store, an atomic or a copy.
type Write struct {
	m  *machine
	in *instruction
}

// Target returns the bytes that an active lane writes.
func (w Write) Target(lane int) (address, size uint64) {
	if w.in.op == ir.Copy {
		return w.m.get(w.in.x, lane), w.m.get(w.in.z, lane)
	}
	return w.m.address(w.in, lane), w.in.access.Size
}
